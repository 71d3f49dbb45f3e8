#include <glib.h>
#include <string.h>
#include <vigil/autoptr.h>
#include <vigil/harness.h>

#include "lists.h"

#define FIELDS "plate text, readings text, visit text, zone text, direction text"
#define MONDAY "2027-01-04 "

typedef struct {
    const char *plate, *visit, *time, *readings, *zone, *direction, *time_zone;
} Seen;

/* `$` in the options stands for the folder of `wanted.csv` and `residents.csv`. */
static VigilError *try_options(const char *options, VigilHarness **harness) {
    g_free(scratch_file("wanted.csv", "plate,note,owner\nAB12CD,stolen,Bo\nXY*,fleet,\n"
                                      "ab12cd,armed,\n"));
    g_free(scratch_file("residents.csv", "plate,from,until\nEF34GH\nIJ56KL,2020-01-01,2999-01-01\n"
                                         "MN78OP,,2020-01-01\n"));
    g_autofree char *folder = scratch_path("");
    g_autoptr(GString) yaml = g_string_new(options);
    g_string_replace(yaml, "$", folder, 0);
    return vigil_harness_new_named("watchlist", yaml->str, FIELDS, harness);
}

static VigilHarness *start(const char *options) {
    VigilHarness *harness;
    assert_ok(try_options(options, &harness));
    return harness;
}

/* Borrowed: the first alert, or nullptr. */
static const VigilTuple *see(VigilHarness *harness, Seen seen) {
    static int visits;
    g_autofree char *fresh_visit = g_strdup_printf("v%d", visits++);
    VigilTime time;
    assert_ok(vigil_time_parse(seen.time ? seen.time : MONDAY "12:00", nullptr, &time));
    VigilTuple *tuple = vigil_harness_tuple(harness, time);
    const char *values[][2] = {
        {"plate", seen.plate},         {"readings", seen.readings},
        {"zone", seen.zone},           {"direction", seen.direction},
        {"time_zone", seen.time_zone}, {"visit", seen.visit ? seen.visit : fresh_visit}};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        vigil_tuple_set_text(tuple, vigil_harness_field(harness, values[i][0]), values[i][1]);
    assert_ok(vigil_harness_push(harness, tuple));
    return vigil_harness_pull(harness, nullptr);
}

static const char *text(const VigilTuple *alert, const char *field) {
    assert_non_null(alert);
    return vigil_harness_get(alert, field)->text;
}

static void an_alert_carries_its_entry(void **state) {
    g_autoptr(VigilHarness) harness = start("lists: $/wanted.csv");
    const VigilTuple *alert = see(harness, (Seen){"AB12CD"});
    const char *expected[][2] = {{"event", "alert"},        {"list", "wanted"},
                                 {"entry", "AB12CD"},       {"match", "exact"},
                                 {"note", "stolen; armed"}, {"details", "{\"owner\":\"Bo\"}"}};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        assert_string_equal(text(alert, expected[i][0]), expected[i][1]);
    assert_null(vigil_harness_pull(harness, nullptr));
    assert_null(see(harness, (Seen){"AB12CE"}));
    assert_string_equal(vigil_harness_reason(harness), "AB12CE: it is on no list that applies");
    assert_null(see(harness, (Seen){nullptr}));
}

static void the_raw_reading_is_kept(void **state) {
    g_autoptr(VigilHarness) harness = start("lists: $/wanted.csv");
    assert_string_equal(text(see(harness, (Seen){"ABI2CD"}), "plate"), "ABI2CD");
}

static void a_visit_alerts_once_and_the_next_visit_again(void **state) {
    g_autoptr(VigilHarness) harness = start("lists: $/wanted.csv");
    Seen blurred = {"A812CD", "one", .readings = "A812CD:0.7 AB12CD:0.3"};
    const VigilTuple *first = see(harness, blurred);
    assert_string_equal(text(first, "match"), "possible");
    assert_null(see(harness, (Seen){"AB12CD", "one", "2027-02-01"}));
    assert_string_not_equal(text(see(harness, (Seen){"AB12CD", "two"}), "id"), text(first, "id"));
    g_autoptr(VigilHarness) replay = start("lists: $/wanted.csv");
    assert_string_equal(text(see(replay, blurred), "id"), text(first, "id"));
}

static void a_cool_down_quiets_one_plate(void **state) {
    g_autoptr(VigilHarness) harness = start("{lists: $/wanted.csv, cool_down: 5 min}");
    assert_non_null(see(harness, (Seen){"XY1", .time = MONDAY "12:00"}));
    assert_null(see(harness, (Seen){"XY1", .time = MONDAY "12:04"}));
    assert_non_null(see(harness, (Seen){"XY2", .time = MONDAY "12:04"}));
    assert_non_null(see(harness, (Seen){"XY1", .time = MONDAY "12:05"}));
}

static void a_gate_opens_only_for_a_car_that_comes_in(void **state) {
    g_autoptr(VigilHarness) harness =
        start("{lists: $/residents.csv, match: exact, zones: drive, directions: in}");
    assert_null(see(harness, (Seen){"EF34GH", .zone = "street", .direction = "in"}));
    assert_null(see(harness, (Seen){"EF34GH", .zone = "drive", .direction = "out"}));
    assert_null(see(harness, (Seen){"EF34GN", .readings = "EF34GN:0.6 EF34GH:0.4", .zone = "drive",
                                    .direction = "in"}));
    assert_null(see(harness, (Seen){"EF34GH", "one", .zone = "drive", .direction = "unknown"}));
    assert_non_null(see(harness, (Seen){"EF34GH", "one", .zone = "drive", .direction = "in"}));
}

static void each_list_has_its_name_and_rules(void **state) {
    g_autoptr(VigilHarness) harness =
        start("lists: [{file: $/wanted.csv, name: far, cameras: [north]},"
              "        {file: $/wanted.csv, name: near, cameras: test, directions: unknown}]");
    assert_string_equal(text(see(harness, (Seen){"AB12CD"}), "list"), "near");
    assert_null(vigil_harness_pull(harness, nullptr));
}

static void hours_follow_the_cameras_clock(void **state) {
    g_autoptr(VigilHarness) harness =
        start("{lists: $/wanted.csv, hours: ['Mon-Fri 22:00-06:00', Sunday]}");
    const struct {
        const char *time, *time_zone;
        bool alerts;
    } cases[] = {
        {MONDAY "21:59", nullptr, false},       {MONDAY "22:00", nullptr, true},
        {MONDAY "05:00", nullptr, false},       {"2027-01-09 05:59", nullptr, true},
        {"2027-01-09 22:00", nullptr, false},   {"2027-01-10 12:00", nullptr, true},
        {MONDAY "21:00", "Europe/Paris", true}, {"2027-07-05 20:00", "Europe/Paris", true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Seen seen = {"AB12CD", .time = cases[i].time, .time_zone = cases[i].time_zone};
        assert_int_equal(see(harness, seen) != nullptr, cases[i].alerts);
    }
}

static void alerts_on_plates_that_are_not_listed(void **state) {
    g_autoptr(VigilHarness) harness =
        start("{unlisted: true, lists: [$/residents.csv, {file: $/wanted.csv, alert: true}]}");
    assert_null(see(harness, (Seen){"EF34GH"}));
    assert_null(see(harness, (Seen){"EF34GN", .readings = "EF34GN:0.6 EF34GH:0.4"}));
    assert_string_equal(text(see(harness, (Seen){"AB12CD"}), "match"), "exact");
    assert_string_equal(text(see(harness, (Seen){"MN78OP"}), "match"), "unlisted");
    assert_string_equal(text(see(harness, (Seen){"ZZ99ZZ", "one"}), "match"), "unlisted");
    assert_null(see(harness, (Seen){"ZZ99Z2", "one"}));
}

static void an_export_with_blocked_plates_lets_nobody_in(void **state) {
    g_free(
        scratch_file("export.csv", "Plate,Group(0 BlockList 1 AllowList)\nAB12CD,0\nEF34GH,1\n"));
    g_autoptr(VigilHarness) harness = nullptr;
    assert_fails(try_options("{lists: $/export.csv, match: exact}", &harness), "would be let in");
    assert_fails(try_options("{lists: $/export.csv, unlisted: true}", &harness), "would be let in");
    harness = start("{lists: {file: $/export.csv, only: {Group: 1}}, match: exact}");
    assert_null(see(harness, (Seen){"AB12CD"}));
    assert_non_null(see(harness, (Seen){"EF34GH"}));
}

static void footage_with_no_date_counts_as_todays(void **state) {
    g_autoptr(VigilHarness) harness = start("lists: $/residents.csv");
    assert_non_null(see(harness, (Seen){"IJ56KL", .time = "1970-01-01 00:00:05"}));
    assert_null(see(harness, (Seen){"MN78OP", .time = "1970-01-01 00:00:06"}));
}

static void wrong_options_fail_before_the_first_frame(void **state) {
    const char *cases[][2] = {
        {"lists: $/missing.csv", "missing.csv: No such file"},
        {"lists: {file: $/wanted.csv, colum: x}", "colum"},
        {"lists: {file: $/wanted.csv, only: red}", "only: {Group: 1}"},
        {"lists: {file: $/wanted.csv, only: {colour: red}}", "only 'plate', 'note', 'owner'"},
        {"hours: 8am to 6pm", "'8am to 6pm' is not a period"},
    };
    VigilHarness *harness;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_fails(try_options(cases[i][0], &harness), cases[i][1]);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_alert_carries_its_entry),
        cmocka_unit_test(the_raw_reading_is_kept),
        cmocka_unit_test(a_visit_alerts_once_and_the_next_visit_again),
        cmocka_unit_test(a_cool_down_quiets_one_plate),
        cmocka_unit_test(a_gate_opens_only_for_a_car_that_comes_in),
        cmocka_unit_test(each_list_has_its_name_and_rules),
        cmocka_unit_test(hours_follow_the_cameras_clock),
        cmocka_unit_test(alerts_on_plates_that_are_not_listed),
        cmocka_unit_test(an_export_with_blocked_plates_lets_nobody_in),
        cmocka_unit_test(footage_with_no_date_counts_as_todays),
        cmocka_unit_test(wrong_options_fail_before_the_first_frame),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
