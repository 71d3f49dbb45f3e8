#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <vigil/harness.h>

static void check(VigilError *error) {
    if (error)
        fail_msg("%s", vigil_error_message(error));
}

static void a_dim_frame_is_dark(void **state) {
    VigilHarness *harness = nullptr;
    check(vigil_harness_new(vigil_plugin.operators[0], "below: 50", "frame blob", &harness));

    static const uint8_t pixels[] = {45, 45, 45, 45};
    VigilPlanes planes = {VIGIL_PLANES_GREY, .width = 2, .height = 2, {pixels}, {2}};
    VigilBlob *frame = nullptr;
    check(vigil_frame_wrap(&planes, nullptr, nullptr, &frame));
    VigilTuple *tuple = vigil_harness_tuple(harness, 0);
    vigil_tuple_set_blob(tuple, vigil_harness_field(harness, "frame"), frame);
    vigil_blob_unref(frame);
    check(vigil_harness_push(harness, tuple));

    const VigilTuple *result = vigil_harness_pull(harness, nullptr);
    assert_float_equal(vigil_harness_get(result, "light")->number, 45, 0.01);
    assert_true(vigil_harness_get(result, "dark")->boolean);
    vigil_harness_free(harness);
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_dim_frame_is_dark)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
