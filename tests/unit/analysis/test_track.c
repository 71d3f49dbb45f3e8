/* Vehicles that pass. */
#include "script.h"

#define A "AB12CDE:0.98"
#define B "XY98ZZW:0.98"

static void a_pass_is_told_at_once_and_ends_after_it_leaves(void **state) {
    Script *script = *state;
    play(script, 2, {A, 100, 100, .dy = 12});
    assert_said(script, "+AB12CDE");
    play(script, 18, {A, 100, 124, .dy = 12});
    play_nothing(script, 5);
    assert_said(script, "");
    script_wait(script, 2);
    assert_said(script, "-AB12CDE");

    const VigilTuple *visit = script->visit;
    assert_int_equal(vigil_harness_get(visit, "frames")->integer, 20);
    assert_int_equal(vigil_harness_get(visit, "first_seen")->time, 0);
    assert_int_equal(vigil_harness_get(visit, "last_seen")->time, 1900000);
    assert_string_equal(vigil_harness_get(visit, "direction")->text, "unknown");
    const char *id = vigil_harness_get(visit, "id")->text;
    assert_string_equal(vigil_harness_get(script->sighting, "visit")->text, id);
    assert_string_not_equal(vigil_harness_get(script->sighting, "id")->text, id);
}

static void the_same_car_twice_is_two_visits(void **state) {
    Script *script = *state;
    const char *ids[2];
    for (int i = 0; i < 2; i++) {
        play(script, 20, {A, 100, 100, .dy = 12});
        play_nothing(script, 25);
        assert_said(script, "+AB12CDE -AB12CDE");
        ids[i] = vigil_harness_get(script->visit, "id")->text;
    }
    assert_string_not_equal(ids[0], ids[1]);
}

/* A followed folder's time moves on while it is silent, and then a batch of older frames comes. */
static void a_pass_that_is_uploaded_late_is_one_visit(void **state) {
    Script *script = *state;
    play_nothing(script, 1);
    script_wait(script, 60);
    script->time -= 50 * VIGIL_SECOND;
    play(script, 50, {A, 100, 50, .dy = 5});
    play_nothing(script, 5);
    assert_said(script, "+AB12CDE");
    script_wait(script, 120);
    assert_said(script, "-AB12CDE");
    assert_int_equal(vigil_harness_get(script->visit, "frames")->integer, 50);
}

static char *id_of_a_pass(Scene scene) {
    void *state;
    script_set_up(&state);
    script_show(state, scene);
    play(state, 3, {A, 100, 100, .dy = 12});
    char *id = g_strdup(vigil_harness_get(((Script *)state)->sighting, "id")->text);
    script_tear_down(&state);
    return id;
}

static void ids_repeat_on_replay_and_differ_between_clips(void **state) {
    g_autofree char *first = id_of_a_pass((Scene){}), *again = id_of_a_pass((Scene){});
    g_autofree char *other = id_of_a_pass((Scene){.pan = 50});
    assert_string_equal(first, again);
    assert_string_not_equal(first, other);
}

static void plates_that_cross_keep_their_own_visits(void **state) {
    Script *script = *state;
    play(script, 20, {A, 50, 200, .dx = 25}, {B, 500, 205, .dx = -24});
    script_end(script);
    assert_said(script, "+AB12CDE +XY98ZZW -AB12CDE -XY98ZZW");
    assert_int_equal(vigil_harness_get(script->visit, "frames")->integer, 20);
}

static void a_fleet_of_neighbouring_plates_is_kept_apart(void **state) {
    Script *script = *state;
    play(script, 10, {"FL33T01:0.98", 100, 60, .dy = 15}, {"FL33T02:0.98", 300, 60, .dy = 15});
    play(script, 10, {"FL33T03:0.98", 100, 60, .dy = 15});
    script_end(script);
    assert_said(script, "+FL33T01 +FL33T02 +FL33T03 -FL33T01 -FL33T02 -FL33T03");
}

static void a_scene_cut_does_not_join_two_cars(void **state) {
    Script *script = *state;
    play(script, 5, {A, 100, 100, .dy = 10});
    play(script, 5, {B, 100, 150, .dy = 10});
    script_end(script);
    assert_said(script, "+AB12CDE +XY98ZZW -AB12CDE -XY98ZZW");
}

static void a_plate_behind_a_pole_stays_one_visit(void **state) {
    Script *script = *state;
    play(script, 8, {A, 50, 200, .dx = 8});
    play(script, 4, {"AB12:0.97", 114, 200, 45});
    play_nothing(script, 30);
    play(script, 4, {"2CDE:0.97", 400, 200, 45});
    play(script, 8, {A, 390, 200, .dx = 8});
    script_end(script);
    assert_said(script, "+AB12CDE -AB12CDE");
}

static void a_plate_cut_by_the_edge_gives_no_wrong_visit(void **state) {
    Script *script = *state;
    play(script, 30, {"12CDE:0.99", 0, 200, 55});
    assert_said(script, "");
    play(script, 5, {A, 10, 200, .dx = 20});
    play(script, 30, {"XY98Z:0.99", 585, 100, 55});
    script->look_box = (VigilBox){340, 0, 300, 360};
    play(script, 5, {"77KLM:0.99", 300, 300, 55});
    script_end(script);
    assert_said(script, "+AB12CDE -AB12CDE");
}

static void a_fluke_in_one_frame_gives_no_visit(void **state) {
    Script *script = *state;
    play_nothing(script, 3);
    play(script, 1, {"FLUKE12:0.9", 100, 100});
    play_nothing(script, 3);
    script->period = script->frame_period;
    play(script, 1, {B, 400, 200});
    play_nothing(script, 3);
    script_end(script);
    assert_said(script, "");
}

static void a_caption_gives_no_visit_but_a_car_that_drives_off_from_there_does(void **state) {
    Script *script = *state;
    play(script, 30, {"14B02819T:0.99", 500, 4}, {"080435:0.99", 200, 4}, {A, 100, 332});
    assert_said(script, "");
    play(script, 6, {"14B02819T:0.99", 500, 4}, {"080438:0.99", 200, 4}, {A, 100, 332, .dy = -8});
    script_end(script);
    assert_said(script, "+AB12CDE -AB12CDE");
}

static void one_sure_frame_is_enough_for_a_still(void **state) {
    Script *script = *state;
    script->still = true;
    play(script, 1, {A, 100, 100}, {"SMUDGE1:0.3", 300, 200});
    assert_said(script, "+AB12CDE -AB12CDE");
    play(script, 1, {A, 100, 100});
    assert_said(script, "+AB12CDE -AB12CDE");
}

static void one_sure_frame_is_enough_at_one_frame_a_second(void **state) {
    Script *script = *state;
    script->period = script->frame_period = VIGIL_SECOND;
    play_nothing(script, 2);
    play(script, 1, {A, 100, 60});
    assert_said(script, "+AB12CDE");
    play(script, 1, {A, 450, 300});
    play_nothing(script, 7);
    assert_said(script, "-AB12CDE");
}

static void zone_and_direction_are_told_when_they_become_known(void **state) {
    Script *script = *state;
    script->zones = zones_blob("{zones: {drive: [[0, 0.2], [1, 0.2], [1, 1], [0, 1]]},"
                               " masks: {sign: [[0.6, 0], [1, 0], [1, 1], [0.6, 1]]},"
                               " directions: {in: down, out: up}}");
    play(script, 3, {A, 100, 100, .dy = 2}, {B, 450, 100, .dy = 2}, {"STREET1:0.99", 100, 35});
    assert_said(script, "+AB12CDE");
    assert_string_equal(vigil_harness_get(script->sighting, "zone")->text, "drive");
    assert_string_equal(vigil_harness_get(script->sighting, "direction")->text, "unknown");
    play(script, 10, {A, 100, 110, .dy = 10});
    assert_said(script, "~AB12CDE");
    assert_string_equal(vigil_harness_get(script->sighting, "direction")->text, "in");
}

static void the_best_picture_is_a_copy(void **state) {
    Script *script = *state;
    play(script, 3, {A, 100, 100, 50, .dy = 10});
    script_show(script, (Scene){});
    play(script, 1, {A, 90, 130, 90});
    script_show(script, (Scene){});
    play(script, 3, {"AB12CDE:0.4", 90, 140, 90, .dy = 10});
    assert_int_equal(frames_alive, 1);
    script_end(script);
    assert_float_equal(vigil_harness_get(script->visit, "box")->box.y, 130, 0);
    int width, height;
    assert_ok(vigil_frame_size(vigil_harness_get(script->visit, "frame")->blob, &width, &height));
    assert_int_equal(width, 640);
    assert_ok(vigil_frame_size(vigil_harness_get(script->visit, "crop")->blob, &width, &height));
    assert_in_range(width, 90, 120);
}

int main() {
    const struct CMUnitTest tests[] = {
        SCRIPT_TEST(a_pass_is_told_at_once_and_ends_after_it_leaves),
        SCRIPT_TEST(the_same_car_twice_is_two_visits),
        SCRIPT_TEST(a_pass_that_is_uploaded_late_is_one_visit),
        cmocka_unit_test(ids_repeat_on_replay_and_differ_between_clips),
        SCRIPT_TEST(plates_that_cross_keep_their_own_visits),
        SCRIPT_TEST(a_fleet_of_neighbouring_plates_is_kept_apart),
        SCRIPT_TEST(a_scene_cut_does_not_join_two_cars),
        SCRIPT_TEST(a_plate_behind_a_pole_stays_one_visit),
        SCRIPT_TEST(a_plate_cut_by_the_edge_gives_no_wrong_visit),
        SCRIPT_TEST(a_fluke_in_one_frame_gives_no_visit),
        SCRIPT_TEST(a_caption_gives_no_visit_but_a_car_that_drives_off_from_there_does),
        SCRIPT_TEST(one_sure_frame_is_enough_for_a_still),
        SCRIPT_TEST(one_sure_frame_is_enough_at_one_frame_a_second),
        SCRIPT_TEST(zone_and_direction_are_told_when_they_become_known),
        SCRIPT_TEST(the_best_picture_is_a_copy),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
