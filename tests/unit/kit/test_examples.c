#include "support.h"

#include <vigil/harness.h>

typedef enum { BLANK, ACROSS, DOWN } Scene;

/* Takes the planes' memory. */
static void push(VigilHarness *harness, int second, VigilPlanes planes) {
    VigilBlob *frame = nullptr;
    assert_ok(vigil_frame_wrap(&planes, g_free, (void *)planes.data[0], &frame));
    VigilTuple *tuple = vigil_harness_tuple(harness, second * VIGIL_SECOND);
    vigil_tuple_set_blob(tuple, vigil_harness_field(harness, "frame"), frame);
    vigil_blob_unref(frame);
    assert_ok(vigil_harness_push(harness, tuple));
}

/* One frame a second, from `*second` on. */
static void show(VigilHarness *harness, int *second, int seconds, Scene scene, uint8_t light) {
    for (int i = 0; i < seconds; i++) {
        const uint8_t pixels[][4] = {[ACROSS] = {0, light, 0, light},
                                     [DOWN] = {0, 0, light, light}};
        push(harness, (*second)++,
             (VigilPlanes){VIGIL_PLANES_GREY, 2, 2, {g_memdup2(pixels[scene], 4)}, {2}});
        assert_non_null(vigil_harness_pull(harness, "frames"));
    }
}

static void expect_event(VigilHarness *harness, const char *name, int since) {
    const VigilTuple *event = vigil_harness_pull(harness, "events");
    assert_non_null(event);
    assert_string_equal(vigil_harness_get(event, "event")->text, name);
    assert_int_equal(vigil_harness_get(event, "since")->time, since * VIGIL_SECOND);
    assert_null(vigil_harness_pull(harness, "events"));
}

static void only_a_lasting_change_of_view_is_tampering(void **state) {
    VigilHarness *harness = nullptr;
    assert_ok(vigil_harness_new_named("tampering", "after: 3s", "frame blob", &harness));
    int second = 0;
    show(harness, &second, 4, ACROSS, 200);
    show(harness, &second, 2, DOWN, 200);
    show(harness, &second, 4, ACROSS, 40);
    assert_null(vigil_harness_pull(harness, "events"));
    show(harness, &second, 10, BLANK, 0);
    expect_event(harness, "covered", 10);
    show(harness, &second, 10, ACROSS, 200);
    expect_event(harness, "uncovered", 20);
    show(harness, &second, 20, DOWN, 200);
    expect_event(harness, "moved", 30);
    vigil_harness_free(harness);
}

static void a_grey_frame_is_infrared(void **state) {
    VigilHarness *harness = nullptr;
    assert_ok(vigil_harness_new_named("infrared", nullptr, "frame blob", &harness));
    for (int red = 0; red <= 40; red += 40) {
        const uint8_t rgb[] = {90 + red, 90, 90};
        push(harness, red, (VigilPlanes){VIGIL_PLANES_RGB, 1, 1, {g_memdup2(rgb, 3)}, {3}});
        const VigilTuple *result = vigil_harness_pull(harness, nullptr);
        assert_int_equal(vigil_harness_get(result, "infrared")->boolean, red == 0);
    }
    vigil_harness_free(harness);
}

static void expect_masked(const char *options, const char *plate, const char *expected) {
    VigilHarness *harness = nullptr;
    assert_ok(vigil_harness_new_named("map", options, "plate text", &harness));
    VigilTuple *tuple = vigil_harness_tuple(harness, 0);
    vigil_tuple_set_text(tuple, vigil_harness_field(harness, "plate"), plate);
    assert_ok(vigil_harness_push(harness, tuple));
    assert_string_equal(vigil_harness_get(vigil_harness_pull(harness, nullptr), "m")->text,
                        expected);
    vigil_harness_free(harness);
}

static void masking_counts_characters(void **state) {
    expect_masked("fields: {m text: masked(plate)}", "AB12CDE", "*****DE");
    expect_masked("fields: {m text: masked(plate)}", "MÜ1Ö", "**1Ö");
    expect_masked("fields: {m text: 'masked(plate, 0)'}", "AB1", "***");
    expect_masked("fields: {m text: 'masked(plate, 9)'}", "AB1", "AB1");
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_lasting_change_of_view_is_tampering),
        cmocka_unit_test(a_grey_frame_is_infrared),
        cmocka_unit_test(masking_counts_characters),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
