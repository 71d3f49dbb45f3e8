#include "scene.h"

#include <vigil/harness.h>

enum { SIDE = 64 };

typedef struct {
    double brightness, contrast, sharpness;
} Quality;

/* Of upright stripes. */
static Quality measure(int dark, int light, int stripe_width) {
    static uint8_t pixels[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++)
        pixels[i] = i / stripe_width % 2 ? light : dark;
    VigilBlob *frame;
    VigilPlanes planes = {VIGIL_PLANES_GREY, SIDE, SIDE, {pixels}, {SIDE}};
    assert_ok(vigil_frame_wrap(&planes, nullptr, nullptr, &frame));
    VigilHarness *harness;
    assert_ok(vigil_harness_new_named("quality", nullptr, "frame blob", &harness));
    VigilTuple *in = vigil_harness_tuple(harness, 0);
    vigil_tuple_set_blob(in, vigil_harness_field(harness, "frame"), frame);
    assert_ok(vigil_harness_push(harness, in));
    const VigilTuple *out = vigil_harness_pull(harness, nullptr);
    Quality quality = {vigil_harness_get(out, "brightness")->number,
                       vigil_harness_get(out, "contrast")->number,
                       vigil_harness_get(out, "sharpness")->number};
    vigil_harness_free(harness);
    vigil_blob_unref(frame);
    return quality;
}

static void a_covered_lens_has_no_contrast_or_detail(void **state) {
    Quality quality = measure(7, 7, 1);
    assert_float_equal(quality.brightness, 7, 1e-9);
    assert_float_equal(quality.contrast, 0, 1e-9);
    assert_float_equal(quality.sharpness, 0, 1e-9);
}

static void sharpness_follows_detail_and_not_exposure(void **state) {
    Quality fine = measure(40, 200, 2), dim = measure(10, 50, 2), coarse = measure(40, 200, 32);
    assert_float_equal(fine.brightness, 120, 1e-9);
    assert_float_equal(fine.contrast, 80, 1e-9);
    assert_float_equal(dim.sharpness, fine.sharpness, 1e-6);
    assert_true(fine.sharpness > 4 * coarse.sharpness);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_covered_lens_has_no_contrast_or_detail),
        cmocka_unit_test(sharpness_follows_detail_and_not_exposure),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
