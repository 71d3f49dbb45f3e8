#include "detections.h"
#include "support.h"

constexpr int SIDE = 64;

/* Each pixel is x + 2y, so any point's value is known. */
static int make_ramp(void **state) {
    static uint8_t pixels[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++)
        pixels[i] = (uint8_t)(i % SIDE + 2 * (i / SIDE));
    const VigilPlanes planes = {VIGIL_PLANES_GREY, SIDE, SIDE, {pixels}, {SIDE}};
    assert_ok(vigil_frame_wrap(&planes, nullptr, nullptr, (VigilBlob **)state));
    return 0;
}

static int free_ramp(void **state) {
    vigil_blob_unref(*state);
    return 0;
}

static void a_tilted_quad_comes_out_straight(void **state) {
    const Quad quad = {{{10, 20}, {40, 8}, {46, 22}, {14, 36}}};
    uint8_t pixels[16][32];
    assert_ok(quad_straighten(*state, quad, OUTSIDE_EDGE, pixels[0], 32, 16));
    for (int y = 0; y < 16; y++) {
        for (int x = 0; x < 32; x++) {
            const Point at = quad_point(quad, (x + 0.5) / 32, (y + 0.5) / 16);
            assert_float_equal(pixels[y][x], (at.x - 0.5 + 2 * (at.y - 0.5)), 0.6);
        }
    }
}

static void beyond_the_frame_is_grey_or_its_edge(void **state) {
    const Quad quad = quad_of_box((VigilBox){SIDE - 4, SIDE - 4, 8, 8});
    uint8_t pixels[8][8];
    assert_ok(quad_straighten(*state, quad, OUTSIDE_GREY, pixels[0], 8, 8));
    assert_int_equal(pixels[3][3], 3 * (SIDE - 1));
    assert_int_equal(pixels[7][7], NEUTRAL_GREY);
    assert_ok(quad_straighten(*state, quad, OUTSIDE_EDGE, pixels[0], 8, 8));
    assert_int_equal(pixels[7][7], 3 * (SIDE - 1));
}

static void corners_survive_being_text(void **state) {
    char text[QUAD_TEXT_SIZE];
    Quad quad;
    assert_true(quad_parse("-1.5,2 30,2.26 30,12 0,12", &quad));
    assert_string_equal(quad_format(quad, text), "-1.5,2.0 30.0,2.3 30.0,12.0 0.0,12.0");
    const char *const malformed[] = {nullptr, "", "1,2 3,4", "1,2 3,4 5,6 7,nan",
                                     "1,2 3,4 5,6 7,8 9"};
    for (size_t i = 0; i < G_N_ELEMENTS(malformed); i++)
        assert_false(quad_parse(malformed[i], &quad));
}

static void a_full_list_keeps_the_best(void **state) {
    Detections list = {};
    for (int i = 0; i < 2 * MAX_DETECTIONS; i++)
        detections_add(&list, (Detection){.score = i * 7 % (2 * MAX_DETECTIONS)});
    assert_int_equal(list.count, MAX_DETECTIONS);
    for (int i = 0; i < MAX_DETECTIONS; i++)
        assert_int_equal(list.items[i].score, 2 * MAX_DETECTIONS - 1 - i);
}

static void a_part_of_a_better_plate_is_dropped(void **state) {
    Detections list = {};
    detections_add(&list, (Detection){quad_of_box((VigilBox){5, 5, 30, 20}), 0.6});
    detections_add(&list, (Detection){quad_of_box((VigilBox){0, 0, 120, 30}), 0.9});
    detections_add(&list, (Detection){quad_of_box((VigilBox){110, 0, 120, 30}), 0.5});
    detections_suppress(&list, box_containment, SAME_PLATE);
    assert_int_equal(list.count, 2);
    assert_float_equal(list.items[1].score, 0.5, 1e-6);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tilted_quad_comes_out_straight),
        cmocka_unit_test(beyond_the_frame_is_grey_or_its_edge),
        cmocka_unit_test(corners_survive_being_text),
        cmocka_unit_test(a_full_list_keeps_the_best),
        cmocka_unit_test(a_part_of_a_better_plate_is_dropped),
    };
    return cmocka_run_group_tests(tests, make_ramp, free_ramp);
}
