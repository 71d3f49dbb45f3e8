/* What many frames of one plate add up to. */
#include "script.h"

#include <vigil/plate.h>

static double confidence_of(const VigilTuple *event) {
    return vigil_harness_get(event, "confidence")->number;
}

static void one_frame_keeps_the_readers_probabilities(void **state) {
    Script *script = *state;
    script->still = true;
    play(script, 1, {"AB12CDE:0.7 A812CDE:0.2", 100, 100});
    VigilReading readings[VIGIL_MAX_READINGS];
    const char *text = vigil_harness_get(script->visit, "readings")->text;
    assert_int_equal(vigil_readings_parse(text, readings), 2);
    assert_float_equal(readings[0].probability, 0.7, 1e-3);
    assert_float_equal(readings[1].probability, 0.2, 1e-3);
}

static void a_plate_that_no_frame_has_right_is_found(void **state) {
    Script *script = *state;
    play(script, 1, {"A812CDE:0.55 AB12CDE:0.4", 100, 100});
    play(script, 1, {"AB12C0E:0.55 AB12CDE:0.4", 100, 120});
    play(script, 1, {"AB1ZCDE:0.55 AB12CDE:0.4", 100, 140});
    play(script, 1, {"AB12CDF:0.55 AB12CDE:0.4", 100, 160});
    script_end(script);
    assert_said(script, "+AB12CDE -AB12CDE");
}

static void better_frames_bring_a_correction(void **state) {
    Script *script = *state;
    play(script, 2, {"A812CDE:0.93 AB12CDE:0.05", 100, 100, 45, .dy = 10});
    assert_said(script, "+A812CDE");
    play(script, 8, {"AB12CDE:0.99", 90, 120, 70, .dy = 10});
    assert_said(script, "~AB12CDE");
    script_end(script);
    assert_said(script, "-AB12CDE");
}

static void repeating_a_doubt_does_not_remove_it(void **state) {
    Script *script = *state;
    play(script, 100, {"AB12CDE:0.55 A812CDE:0.44", 100, 100});
    script_end(script);
    assert_said(script, "+AB12CDE -AB12CDE");
    assert_true(confidence_of(script->visit) < 0.75);
}

static void agreement_adds_little_to_the_best_read(void **state) {
    Script *script = *state;
    play(script, 20, {"AB12CDE:0.7 A812CDE:0.02", 100, 100, .dy = 10});
    script_end(script);
    assert_float_equal(confidence_of(script->visit), 0.85, 0.02);
}

static void o_and_zero_are_one_reading(void **state) {
    Script *script = *state;
    for (int i = 0; i < 6; i++)
        play(script, 1,
             {i % 2 ? "AB0ICDE:0.6 ABO1CDE:0.39" : "ABO1CDE:0.9 AB01CDE:0.09", 100, 100 + 10 * i});
    script_end(script);
    assert_said(script, "+ABO1CDE -ABO1CDE");
    assert_true(confidence_of(script->visit) > 0.95);
}

static void an_unreadable_plate_is_not_guessed(void **state) {
    Script *script = *state;
    const char *guesses[] = {"HH11MMM:0.2", "", "NH71MWM:0.25 HH11MMM:0.1", "MH11NM:0.1"};
    for (int i = 0; i < 12; i++)
        play(script, 1, {guesses[i % 4], 100, 100 + 15 * i});
    script_end(script);
    assert_said(script, "-?");
}

static void a_sign_that_is_sometimes_half_read_gives_no_visit(void **state) {
    Script *script = *state;
    for (int i = 0; i < 10; i++) {
        play(script, 1, {"EXIT24H:0.55 EX1T24N:0.3", 300, 100});
        play_nothing(script, 4);
    }
    script_end(script);
    assert_said(script, "");
}

/* A simulated reader: one character is in doubt, and it is calibrated about which. */
static char *doubtful_read(GRand *random, bool *right, double *confidence) {
    char wrong[] = "AB12CDE";
    wrong[g_rand_int_range(random, 0, 7)] = 'X';
    *confidence = g_rand_double_range(random, 0.5, 0.8);
    *right = g_rand_double(random) < *confidence;
    int percent = *confidence * 100;
    return g_strdup_printf("%s:0.%d %s:0.%d", *right ? "AB12CDE" : wrong, percent,
                           *right ? wrong : "AB12CDE", 99 - percent);
}

static void visits_are_right_more_often_than_their_best_frames(void **state) {
    Script *script = *state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int visits_right = 0, frames_right = 0;
    for (int pass = 0; pass < 100; pass++) {
        double best = 0, confidence;
        bool best_right = false, right;
        for (int i = 0; i < 6; i++) {
            g_autofree char *readings = doubtful_read(random, &right, &confidence);
            play(script, 1, {readings, 100, 100 + 30 * i});
            best_right = confidence > best ? right : best_right;
            best = MAX(best, confidence);
        }
        script->visit = nullptr;
        script_wait(script, 10);
        visits_right += g_str_equal(vigil_harness_get(script->visit, "plate")->text, "AB12CDE");
        frames_right += best_right;
    }
    assert_in_range(frames_right, 60, 88);
    assert_in_range(visits_right, 97, 100);
}

int main() {
    const struct CMUnitTest tests[] = {
        SCRIPT_TEST(one_frame_keeps_the_readers_probabilities),
        SCRIPT_TEST(a_plate_that_no_frame_has_right_is_found),
        SCRIPT_TEST(better_frames_bring_a_correction),
        SCRIPT_TEST(repeating_a_doubt_does_not_remove_it),
        SCRIPT_TEST(agreement_adds_little_to_the_best_read),
        SCRIPT_TEST(o_and_zero_are_one_reading),
        SCRIPT_TEST(an_unreadable_plate_is_not_guessed),
        SCRIPT_TEST(a_sign_that_is_sometimes_half_read_gives_no_visit),
        SCRIPT_TEST(visits_are_right_more_often_than_their_best_frames),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
