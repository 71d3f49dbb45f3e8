/* A program with Vigil inside: it pushes frames from its own memory and prints the bright ones.
 *
 *   cc -std=c23 embed.c $(pkg-config --cflags --libs vigil) -o embed */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vigil/app.h>

enum { WIDTH = 320, HEIGHT = 180 };

static const char yaml[] = "stages:\n"
                           "  app:\n"
                           "    fields: {frame: blob, lane: int}\n"
                           "  quality:\n"
                           "  filter:\n"
                           "    where: brightness > 100\n";

static void check(VigilError *error) {
    if (error) {
        fprintf(stderr, "%s\n", vigil_error_message(error));
        exit(1);
    }
}

static void print_result(void *data, const VigilTuple *tuple) {
    char *json = vigil_tuple_json(tuple, nullptr, 0);
    puts(json);
    free(json);
}

static void push_frame(VigilApp *app, int number) {
    uint8_t *pixels = malloc(WIDTH * HEIGHT);
    if (!pixels)
        abort();
    memset(pixels, 60 * number, WIDTH * HEIGHT);

    /* The pixels are not copied. Vigil calls free(pixels) once no stage needs them. */
    VigilPlanes planes = {VIGIL_PLANES_GREY, WIDTH, HEIGHT, {pixels}, {WIDTH}};
    VigilBlob *frame = nullptr;
    check(vigil_frame_wrap(&planes, free, pixels, &frame));

    VigilTuple *tuple = nullptr;
    check(vigil_app_tuple(app, "gate", number * VIGIL_SECOND, &tuple));
    vigil_tuple_set_blob(tuple, vigil_app_field(app, "frame"), frame);
    vigil_tuple_set_int(tuple, vigil_app_field(app, "lane"), 2);
    vigil_blob_unref(frame);
    check(vigil_app_push(app, tuple));
}

int main() {
    VigilRegistry *registry = nullptr;
    VigilNode *config = nullptr;
    VigilPipeline *pipeline = nullptr;
    VigilApp *app = nullptr;
    check(vigil_registry_new(&registry));
    check(vigil_node_parse("embedded", yaml, nullptr, &config));
    check(vigil_pipeline_new(registry, config, nullptr, &pipeline));
    check(vigil_app_find(pipeline, "app", &app));
    check(vigil_pipeline_listen(pipeline, "filter", print_result, nullptr));
    check(vigil_pipeline_start(pipeline));

    for (int number = 0; number < 4; number++)
        push_frame(app, number);

    vigil_app_end(app);
    vigil_pipeline_wait(pipeline, -1);
    vigil_pipeline_free(pipeline);
    vigil_registry_free(registry);
    return 0;
}
