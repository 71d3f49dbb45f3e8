/* Vehicles that stand. */
#include "script.h"

#define A "AB12CDE:0.98"
#define B "XY98ZZW:0.98"

static const VigilBox car = {0.3, 0.4, 0.35, 0.4}; /* around a plate at 260, 220 */

static void park(Script *script) {
    play_nothing(script, 2);
    script_show(script, (Scene){.car = car});
    play(script, 10, {A, 260, 120, .dy = 10});
    play(script, 15, {A, 260, 220});
    assert_said(script, "+AB12CDE");
}

static void assert_still_parked(Script *script) {
    script_show(script, (Scene){.car = car});
    play(script, 5, {A, 260, 220});
    assert_said(script, "");
    script_end(script);
    assert_said(script, "-AB12CDE");
}

static void it_stays_while_nobody_looks_and_through_a_reconnect(void **state) {
    Script *script = *state;
    park(script);
    script->look_box = (VigilBox){0, 0, 200, 360};
    play_nothing(script, 600);
    script->look_box = (VigilBox){};
    script_wait(script, 3600);
    assert_still_parked(script);
}

static void it_stays_behind_a_lorry(void **state) {
    Script *script = *state;
    park(script);
    play(script, 5, {"AB12:0.95", 260, 220, 40});
    script_show(script, (Scene){.car = car, .lorry = {0.1, 0.3, 0.8, 0.6}});
    play_nothing(script, 200);
    play(script, 5, {"2CDE:0.95", 300, 220, 40});
    assert_still_parked(script);
}

static void it_stays_through_a_dark_night(void **state) {
    Script *script = *state;
    park(script);
    script->period = 100 * VIGIL_SECOND;
    play(script, 36, {A, 260, 220});
    script_show(script, (Scene){.car = car, .gain = 0.05});
    play_nothing(script, 36 * 9);
    assert_still_parked(script);
    assert_string_equal(vigil_blob_media_type(vigil_harness_get(script->visit, "frame")->blob),
                        VIGIL_MEDIA_JPEG);
}

static void it_stays_through_rain_that_spoils_reads_and_boxes(void **state) {
    Script *script = *state;
    park(script);
    const char *reads[] = {A, "A812CDE:0.7 AB12CDE:0.2", "", "AB12CD:0.92", "HH11MM:0.2"};
    for (int i = 0; i < 200; i++) {
        play(script, 1, {reads[i % 5], 257 + i % 7, 218 + i % 4, i % 11 ? 80 : 105});
        play_nothing(script, i % 3);
    }
    assert_still_parked(script);
}

static void it_stays_when_the_picture_changes_size(void **state) {
    Script *script = *state;
    park(script);
    script_show(script, (Scene){960, 540, .car = car});
    play_nothing(script, 100);
    play(script, 20, {A, 390, 335, 120});
    assert_still_parked(script);
}

static void its_plate_is_not_given_to_a_passing_car(void **state) {
    Script *script = *state;
    park(script);
    play(script, 5, {A, 260, 220}, {B, 20, 222, .dx = 40});
    play(script, 3, {B, 220, 222, .dx = 40});
    play(script, 6, {A, 260, 220}, {B, 340, 222, .dx = 40});
    play(script, 30, {A, 260, 220});
    assert_said(script, "+XY98ZZW -XY98ZZW");
    assert_int_equal(vigil_harness_get(script->visit, "frames")->integer, 14);
    assert_still_parked(script);
}

static void it_ends_when_it_drives_off(void **state) {
    Script *script = *state;
    park(script);
    script_wait(script, 600);
    play(script, 12, {A, 260, 220, .dy = 10});
    play_nothing(script, 25);
    assert_said(script, "-AB12CDE");
}

static void it_ends_when_it_creeps_out_of_the_picture(void **state) {
    Script *script = *state;
    play(script, 100, {A, 555, 220});
    play(script, 3, {"AB12C:0.9", 560, 220});
    play(script, 3, {"AB12:0.9", 580, 220, 60});
    play_nothing(script, 25);
    assert_said(script, "+AB12CDE -AB12CDE");
}

static void a_doubtful_plate_is_told_soon_after_it_stops(void **state) {
    Script *script = *state;
    play(script, 10, {"AB12CDE:0.55 A812CDE:0.4", 260, 120, .dy = 10});
    play(script, 4, {"AB12CDE:0.55 A812CDE:0.4", 260, 220});
    assert_said(script, "");
    script_wait(script, 0.5);
    assert_said(script, "+AB12CDE");
}

static void it_ends_when_its_place_is_seen_empty(void **state) {
    Script *script = *state;
    park(script);
    script_wait(script, 600);
    script_show(script, (Scene){.noise = 5});
    play_nothing(script, 25);
    assert_said(script, "-AB12CDE");
    park(script);
}

static void having_left_unseen_it_arrives_as_a_new_visit(void **state) {
    Script *script = *state;
    park(script);
    script_wait(script, 600);
    script_show(script, (Scene){.gain = 0.5});
    play_nothing(script, 100);
    play(script, 10, {A, 260, 60, .dy = 16});
    assert_said(script, "+AB12CDE -AB12CDE");
}

static void it_ends_when_another_parks_in_its_place(void **state) {
    Script *script = *state;
    park(script);
    script_wait(script, 600);
    play(script, 60, {B, 262, 221});
    assert_said(script, "+XY98ZZW -AB12CDE");
}

static void a_neighbour_that_takes_its_place_between_snapshots_is_another_visit(void **state) {
    Script *script = *state;
    script->period = script->frame_period = 10 * VIGIL_SECOND;
    play(script, 20, {A, 260, 220});
    assert_said(script, "+AB12CDE");
    play(script, 1, {"AB12CXY:0.98", 260, 220});
    assert_said(script, "+AB12CXY");
}

static void a_flood_of_plates_is_bounded(void **state) {
    Script *script = *state;
    script_show(script, (Scene){.jpeg = true});
    script->period = script->frame_period = VIGIL_SECOND / 1000;
    for (int i = 0; i < 300; i++) {
        g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_MD5, (void *)&i, sizeof i);
        g_autofree char *upper = g_ascii_strup(digest, 12),
                        *read = g_strconcat(upper, ":0.99", nullptr);
        play(script, 2, {read, 20 + i % 6 * 100, 40 + i / 6 % 7 * 40});
    }
    assert_non_null(script->visit);
    assert_int_equal(vigil_harness_get(script->visit, "first_seen")->time, (300 - 257) * 2000);
}

int main() {
    const struct CMUnitTest tests[] = {
        SCRIPT_TEST(it_stays_while_nobody_looks_and_through_a_reconnect),
        SCRIPT_TEST(it_stays_behind_a_lorry),
        SCRIPT_TEST(it_stays_through_a_dark_night),
        SCRIPT_TEST(it_stays_through_rain_that_spoils_reads_and_boxes),
        SCRIPT_TEST(it_stays_when_the_picture_changes_size),
        SCRIPT_TEST(its_plate_is_not_given_to_a_passing_car),
        SCRIPT_TEST(it_ends_when_it_drives_off),
        SCRIPT_TEST(it_ends_when_it_creeps_out_of_the_picture),
        SCRIPT_TEST(a_doubtful_plate_is_told_soon_after_it_stops),
        SCRIPT_TEST(it_ends_when_its_place_is_seen_empty),
        SCRIPT_TEST(having_left_unseen_it_arrives_as_a_new_visit),
        SCRIPT_TEST(it_ends_when_another_parks_in_its_place),
        SCRIPT_TEST(a_neighbour_that_takes_its_place_between_snapshots_is_another_visit),
        SCRIPT_TEST(a_flood_of_plates_is_bounded),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
