#include "scene.h"

#include <math.h>
#include <vigil/harness.h>

constexpr VigilTime FRAME = VIGIL_SECOND / 25;

typedef struct {
    VigilHarness *harness;
    VigilBlob *zones;
    VigilTime time, period;
    const VigilTuple *last; /* that came out */
    VigilTime looked[200];
    int frames, looks, moving;
} Rig;

static int set_up(void **state) {
    Rig *rig = *state = g_new0(Rig, 1);
    rig->period = VIGIL_SECOND / 10;
    assert_ok(vigil_harness_new_named("motion", nullptr, "frame blob, still bool, zones blob",
                                      &rig->harness));
    return 0;
}

static int tear_down(void **state) {
    Rig *rig = *state;
    vigil_harness_free(rig->harness);
    vigil_blob_unref(rig->zones);
    g_free(rig);
    return 0;
}

static void collect(Rig *rig) {
    for (const VigilTuple *out; (out = vigil_harness_pull(rig->harness, nullptr));
         rig->last = out) {
        VigilTime time = vigil_harness_get(out, "time")->time;
        assert_true(!rig->last || time > vigil_harness_get(rig->last, "time")->time);
        rig->frames++;
        rig->moving += vigil_harness_get(out, "motion")->number > 0;
        if (vigil_harness_get(out, "look")->boolean)
            rig->looked[rig->looks++] = time;
    }
}

/* Takes `frame`. */
static VigilError *push(Rig *rig, VigilBlob *frame, bool still) {
    VigilTuple *in = vigil_harness_tuple(rig->harness, rig->time);
    vigil_tuple_set_blob(in, vigil_harness_field(rig->harness, "frame"), frame);
    vigil_tuple_set_blob(in, vigil_harness_field(rig->harness, "zones"), rig->zones);
    vigil_tuple_set_bool(in, vigil_harness_field(rig->harness, "still"), still);
    vigil_blob_unref(frame);
    VigilError *error = vigil_harness_push(rig->harness, in);
    assert_ok(vigil_harness_tick(rig->harness, rig->time));
    rig->time += rig->period;
    collect(rig);
    return error;
}

static void show(Rig *rig, Scene scene, int frames) {
    for (int i = 0; i < frames; i++) {
        scene.seed = rig->time / 1000;
        assert_ok(push(rig, scene_draw(scene), false));
    }
}

static void recount(Rig *rig) {
    rig->frames = rig->looks = rig->moving = 0;
}

static VigilBox car_at(double x) {
    return (VigilBox){x, 0.55, 0.2, 0.25};
}

static void assert_looks_at(const Rig *rig, VigilBox car, int width, int height) {
    assert_true(vigil_harness_get(rig->last, "motion")->number > 0);
    assert_true(vigil_harness_get(rig->last, "look")->boolean);
    VigilBox pixels = {car.x * width, car.y * height, car.width * width, car.height * height};
    VigilBox box = vigil_harness_get(rig->last, "look_box")->box;
    assert_float_equal(vigil_box_area(vigil_box_intersection(box, pixels)), vigil_box_area(pixels),
                       1);
}

static void a_quiet_street_is_looked_at_first_and_then_seldom(void **state) {
    Rig *rig = *state;
    show(rig, (Scene){.noise = 8}, 2);
    assert_int_equal(rig->looks, 2);
    assert_int_equal(vigil_harness_get(rig->last, "look_box")->type, VIGIL_TYPE_NULL);
    rig->period = VIGIL_SECOND / 2;
    show(rig, (Scene){.noise = 8}, 50);
    assert_int_equal(rig->looks, 4);
    assert_int_equal(rig->moving, 0);
}

static void a_car_gives_its_amount_and_place(void **state) {
    Rig *rig = *state;
    show(rig, (Scene){}, 5);
    show(rig, (Scene){.car = car_at(0.3)}, 1);
    assert_float_equal(vigil_harness_get(rig->last, "motion")->number, 0.06, 0.02);
    VigilBox box = vigil_harness_get(rig->last, "motion_box")->box;
    assert_true(vigil_box_overlap(box, (VigilBox){192, 198, 128, 90}) > 0.65);
    assert_looks_at(rig, car_at(0.3), 640, 360);
    assert_true(vigil_box_area(vigil_harness_get(rig->last, "look_box")->box) < 640 * 360 / 5.0);
}

static void a_car_that_parks_becomes_background(void **state) {
    Rig *rig = *state;
    show(rig, (Scene){}, 5);
    show(rig, (Scene){.car = car_at(0.3), .noise = 6}, 10);
    assert_in_range(rig->moving, 3, 6);
    recount(rig);
    show(rig, (Scene){.car = car_at(0.3), .noise = 6}, 30);
    assert_int_equal(rig->looks, 0);
    show(rig, (Scene){.car = car_at(0.31)}, 1);
    assert_looks_at(rig, car_at(0.31), 640, 360);
}

static void exposure_and_infrared_are_not_motion_and_blind_nothing(void **state) {
    Rig *rig = *state;
    show(rig, (Scene){}, 5);
    const Scene lights[] = {{.gain = 1.3}, {.gain = 0.4}, {.gamma = 0.6}, {.gamma = 1.8}, {}};
    for (size_t i = 0; i < G_N_ELEMENTS(lights); i++)
        show(rig, lights[i], 3);
    show(rig, (Scene){.infrared = true}, 3);
    assert_int_equal(rig->moving, 0);
    show(rig, (Scene){.gain = 0.3, .car = car_at(0.6)}, 1);
    assert_looks_at(rig, car_at(0.6), 640, 360);
}

static void rain_and_trees_are_learned_and_hide_no_car(void **state) {
    Rig *rig = *state;
    Scene storm = {.raindrops = 300, .noise = 10};
    for (int i = 0; i < 80; i++) {
        if (i == 30)
            recount(rig);
        storm.sway = 2 * sin(i * 0.9);
        show(rig, storm, 1);
    }
    assert_in_range(rig->moving, 0, 2);
    storm.car = car_at(0.4);
    show(rig, storm, 1);
    assert_looks_at(rig, storm.car, 640, 360);
}

static void endless_traffic_is_never_learned(void **state) {
    Rig *rig = *state;
    for (int i = 0; i < 90; i++)
        show(rig, (Scene){.car = car_at(0.3 + 0.023 * (i % 9))}, 1);
    assert_int_equal(rig->looks, 90);
}

static void a_moving_camera_is_looked_at_within_the_rate(void **state) {
    Rig *rig = *state;
    rig->period = FRAME;
    for (int i = 0; i < 100; i++)
        show(rig, (Scene){.pan = i * 5}, 1);
    assert_in_range(rig->looks, 38, 60);
}

static void traffic_in_the_dark_is_looked_at_more(void **state) {
    Rig *rig = *state;
    rig->period = FRAME;
    for (int i = 0; i < 100; i++)
        show(rig, (Scene){.gain = 0.3, .pan = i * 5}, 1);
    assert_in_range(rig->looks, 95, 100);
}

static void a_new_size_is_looked_at_in_full_and_then_measured(void **state) {
    Rig *rig = *state;
    const int sizes[][2] = {{640, 360}, {960, 540}, {322, 242}, {2, 2}, {200, 1400}, {960, 540}};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        recount(rig);
        show(rig, (Scene){sizes[i][0], sizes[i][1]}, 3);
        assert_int_equal(rig->looks, 2);
        assert_int_equal(rig->moving, 0);
    }
    show(rig, (Scene){960, 540, .car = car_at(0.7)}, 1);
    assert_looks_at(rig, car_at(0.7), 960, 540);
}

static void masks_and_zones_limit_motion(void **state) {
    Rig *rig = *state;
    rig->zones = zones_blob("{zones: {a: [[0.3, 0], [1, 0], [1, 1], [0.3, 1]]},"
                            " masks: {b: [[0.7, 0], [1, 0], [1, 1], [0.7, 1]]}}");
    show(rig, (Scene){}, 3);
    show(rig, (Scene){.car = car_at(0.05)}, 1);
    show(rig, (Scene){.car = car_at(0.75)}, 1);
    assert_int_equal(rig->moving, 0);
    show(rig, (Scene){.car = car_at(0.4)}, 1);
    assert_looks_at(rig, car_at(0.4), 640, 360);
}

static void a_zone_thinner_than_a_cell_sees_motion(void **state) {
    Rig *rig = *state;
    rig->zones = zones_blob("zones: {line: [[0, 0.65], [1, 0.65], [1, 0.68], [0, 0.68]]}");
    show(rig, (Scene){}, 3);
    show(rig, (Scene){.car = car_at(0.4)}, 1);
    assert_int_equal(rig->moving, 1);
}

/* Wherever it falls between the frames that are measured. */
static void check_fast_passes(Rig *rig, bool jpeg) {
    rig->period = FRAME;
    for (int phase = 0; phase < 5; phase++) {
        VigilBlob *empty = scene_draw((Scene){.jpeg = jpeg});
        for (int i = 0; i < 75 + phase; i++)
            assert_ok(push(rig, vigil_blob_ref(empty), false));
        vigil_blob_unref(empty);
        recount(rig);
        VigilTime start = rig->time;
        for (int i = 0; i < 7; i++)
            show(rig, (Scene){.car = car_at(i * 0.13), .jpeg = jpeg}, 1);
        assert_in_range(rig->looks, 5, 7);
        assert_in_range(rig->looked[0], start, start + 2 * FRAME);
    }
}

static void a_fast_pass_gets_most_of_its_frames_looked_at(void **state) {
    check_fast_passes(*state, false);
}

static void skipped_jpegs_are_gone_back_over(void **state) {
    check_fast_passes(*state, true);
}

static void held_frames_come_out_when_the_camera_falls_silent(void **state) {
    Rig *rig = *state;
    rig->period = FRAME;
    show(rig, (Scene){.jpeg = true}, 26);
    show(rig, (Scene){.jpeg = true, .car = car_at(0.5)}, 2);
    assert_int_equal(rig->frames, 26);
    assert_ok(vigil_harness_tick(rig->harness, rig->time + VIGIL_SECOND));
    collect(rig);
    assert_int_equal(rig->frames, 28);
    assert_looks_at(rig, car_at(0.5), 640, 360);
}

static void a_corrupt_frame_costs_only_itself(void **state) {
    Rig *rig = *state;
    show(rig, (Scene){.jpeg = true}, 4);
    assert_fails(push(rig, vigil_blob_new(VIGIL_MEDIA_JPEG, "not a picture", 13), false), "JPEG");
    show(rig, (Scene){.jpeg = true, .car = car_at(0.5)}, 1);
    assert_int_equal(rig->frames, 5);
    assert_looks_at(rig, car_at(0.5), 640, 360);
}

static void stills_and_the_first_frames_after_an_outage_are_looked_at(void **state) {
    Rig *rig = *state;
    show(rig, (Scene){}, 4);
    recount(rig);
    rig->time += 6 * VIGIL_SECOND;
    show(rig, (Scene){}, 4);
    assert_int_equal(rig->looks, 2);
    for (int i = 0; i < 3; i++)
        assert_ok(push(rig, scene_draw((Scene){}), true));
    assert_int_equal(rig->looks, 5);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main() {
    const struct CMUnitTest tests[] = {
        TEST(a_quiet_street_is_looked_at_first_and_then_seldom),
        TEST(a_car_gives_its_amount_and_place),
        TEST(a_car_that_parks_becomes_background),
        TEST(exposure_and_infrared_are_not_motion_and_blind_nothing),
        TEST(rain_and_trees_are_learned_and_hide_no_car),
        TEST(endless_traffic_is_never_learned),
        TEST(a_moving_camera_is_looked_at_within_the_rate),
        TEST(traffic_in_the_dark_is_looked_at_more),
        TEST(a_new_size_is_looked_at_in_full_and_then_measured),
        TEST(masks_and_zones_limit_motion),
        TEST(a_zone_thinner_than_a_cell_sees_motion),
        TEST(a_fast_pass_gets_most_of_its_frames_looked_at),
        TEST(skipped_jpegs_are_gone_back_over),
        TEST(held_frames_come_out_when_the_camera_falls_silent),
        TEST(a_corrupt_frame_costs_only_itself),
        TEST(stills_and_the_first_frames_after_an_outage_are_looked_at),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
