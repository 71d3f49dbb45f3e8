#include "scene.h"

#include <math.h>
#include <vigil/harness.h>

int frames_alive;

/* From 0 to 1, and the same for the same arguments. */
static double speckle(int x, int y, uint32_t seed) {
    uint32_t hash = (uint32_t)x * 0x9E3779B1U ^ (uint32_t)y * 0x85EBCA77U ^ seed * 0xC2B2AE3DU;
    hash = (hash ^ hash >> 15) * 0x2C1B3C6DU;
    return ((hash ^ hash >> 13) & 0xFFFF) / 65535.0;
}

static double street(const Scene *scene, double x, double y) {
    bool tree = y < 120;
    x += 1000 + scene->pan + (tree ? scene->sway : 0);
    double luma = tree ? 60 + 70 * speckle(x / 9, y / 9, 1) : 90 + 25 * speckle(x / 14, y / 14, 2);
    luma += 70 * speckle(x / 160, y / 120, 3);
    return scene->infrared ? luma * (0.6 + 0.6 * speckle(x / 160, y / 120, 4)) : luma;
}

static bool covers(VigilBox box, double x, double y) {
    return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
}

/* `x` and `y` are fractions. */
static double subject(const Scene *scene, double x, double y) {
    if (covers(scene->lorry, x, y))
        return 200 + 20 * speckle((x - scene->lorry.x) * 20, y * 10, 5);
    if (covers(scene->car, x, y))
        return 10 + 150 * speckle((x - scene->car.x) * 60, (y - scene->car.y) * 50, 6);
    return street(scene, x * 640, y * 360);
}

static void add_rain(const Scene *scene, uint8_t *pixels) {
    for (int drop = 0; drop < scene->raindrops; drop++) {
        int x = speckle(drop, 0, scene->seed) * (scene->width - 1);
        int y = speckle(drop, 1, scene->seed) * (scene->height - 12);
        for (int i = 0; i < 12; i++) {
            uint8_t *pixel = &pixels[(y + i) * scene->width + x];
            *pixel = MIN(*pixel + 45, 255);
        }
    }
}

static void release(void *pixels) {
    frames_alive--;
    g_free(pixels);
}

VigilBlob *scene_draw(Scene scene) {
    if (!scene.width) {
        scene.width = 640;
        scene.height = 360;
    }
    double tone[256];
    for (int i = 0; i < 256; i++)
        tone[i] =
            (scene.gain ? scene.gain : 1) * 255 * pow(i / 255.0, scene.gamma ? scene.gamma : 1);
    uint8_t *pixels = g_malloc((size_t)scene.width * scene.height);
    /* In squares of two, since drawing is most of these tests' time. */
    for (int y = 0; y < scene.height; y += 2)
        for (int x = 0; x < scene.width; x += 2) {
            double luma =
                tone[(int)subject(&scene, (double)x / scene.width, (double)y / scene.height)];
            luma += scene.noise * 2 * (speckle(x, y, scene.seed) - 0.5);
            uint8_t *pixel = &pixels[y * scene.width + x];
            pixel[0] = pixel[1] = pixel[scene.width] = pixel[scene.width + 1] = CLAMP(luma, 0, 255);
        }
    add_rain(&scene, pixels);
    VigilPlanes planes = {VIGIL_PLANES_GREY, scene.width, scene.height, {pixels}, {scene.width}};
    VigilBlob *frame, *jpeg;
    frames_alive++;
    assert_ok(vigil_frame_wrap(&planes, release, pixels, &frame));
    if (!scene.jpeg)
        return frame;
    assert_ok(vigil_frame_jpeg(frame, &jpeg));
    vigil_blob_unref(frame);
    return jpeg;
}

VigilBlob *zones_blob(const char *options) {
    VigilHarness *harness;
    assert_ok(vigil_harness_new_named("zones", options, nullptr, &harness));
    assert_ok(vigil_harness_push(harness, vigil_harness_tuple(harness, 0)));
    VigilBlob *zones =
        vigil_blob_ref(vigil_harness_get(vigil_harness_pull(harness, nullptr), "zones")->blob);
    vigil_harness_free(harness);
    return zones;
}
