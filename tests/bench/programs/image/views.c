/* Prints the CPU time of the usual sequences of views: "WORK<tab>MILLISECONDS", for a JPEG and for
 * a frame of video of the same size. */
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <vigil/frame.h>

enum {
    ROUNDS = 60,
    PLANES = 24 /* so that, as after a decoder, a frame is not already in the nearest caches */
};

typedef struct {
    const char *name;
    struct {
        VigilBox region; /* in fractions of the frame */
        int divisor;
        VigilPixelFormat format;
    } views[5];
} Work;

static const Work works[] = {
    {"motion (1/12)", {{{}, 12}}},
    {"half size", {{{}, 2}}},
    {"third size", {{{}, 3}}},
    {"half size, then two plates", {{{}, 2}, {{.2, .7, .1, .05}, 1}, {{.6, .8, .1, .05}, 1}}},
    {"one plate alone", {{{.6, .8, .1, .05}, 1}}},
    {"motion, a moving quarter, its plate",
     {{{}, 12}, {{.3, .3, .5, .5}, 2}, {{.5, .6, .1, .05}, 1}}},
    {"full colour", {{{}, 1, VIGIL_RGB}}},
};

static void check(VigilError *error) {
    if (error) {
        fprintf(stderr, "%s\n", vigil_error_message(error));
        exit(1);
    }
}

static double cpu_milliseconds() {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

/* Takes `frame`. */
static void look(VigilBlob *frame, const Work *work) {
    int width, height;
    check(vigil_frame_size(frame, &width, &height));
    for (int i = 0; work->views[i].divisor; i++) {
        VigilBox part = work->views[i].region;
        VigilView view = {
            work->views[i].format,
            {part.x * width, part.y * height, part.width * width, part.height * height},
            (int)((part.width > 0 ? part.width : 1) * width / work->views[i].divisor),
        };
        VigilImage image;
        check(vigil_frame_view(frame, &view, &image));
    }
    vigil_blob_unref(frame);
}

static void time_jpeg(VigilBlob *file, const Work *work) {
    const uint8_t *bytes;
    check(vigil_blob_bytes(file, &bytes));
    double start = cpu_milliseconds();
    for (int i = 0; i < ROUNDS; i++)
        look(vigil_blob_wrap(VIGIL_MEDIA_JPEG, bytes, vigil_blob_length(file), nullptr, nullptr),
             work);
    printf("JPEG: %s\t%f\n", work->name, (cpu_milliseconds() - start) / ROUNDS);
}

static void time_video(const uint8_t *memory, int width, int height, const Work *work) {
    double start = cpu_milliseconds();
    for (int i = 0; i < ROUNDS; i++) {
        const uint8_t *plane = memory + (size_t)(i % PLANES) * width * height;
        VigilPlanes planes = {VIGIL_PLANES_I420,     width, height, {plane, plane, plane},
                              {width, width, width}, true};
        VigilBlob *frame;
        check(vigil_frame_wrap(&planes, nullptr, nullptr, &frame));
        look(frame, work);
    }
    printf("video: %s\t%f\n", work->name, (cpu_milliseconds() - start) / ROUNDS);
}

int main(int argc, char **argv) {
    if (argc != 2)
        check(vigil_error_new("usage: bench_views JPEG"));
    VigilBlob *file;
    int width, height;
    check(vigil_blob_open(argv[1], VIGIL_MEDIA_JPEG, &file));
    check(vigil_frame_size(file, &width, &height));
    size_t size = (size_t)PLANES * width * height;
    g_autofree uint8_t *memory = memset(g_malloc(size), 128, size);
    for (size_t i = 0; i < G_N_ELEMENTS(works); i++)
        time_jpeg(file, &works[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(works); i++)
        time_video(memory, width, height, &works[i]);
    vigil_blob_unref(file);
    return 0;
}
