#include "lists.h"

static VigilWatchlist *parse_dated(const char *rows, VigilDateOrder order) {
    g_autofree char *text = g_strconcat("plate;valid from;valid until\n", rows, nullptr);
    return parse_list(text, &(VigilListFormat){.dates = order});
}

static void expect_until(const VigilWatchlist *list, const char *expected) {
    g_autoptr(VigilListEntry) entry = vigil_watchlist_entry(list, 0);
    assert_string_equal(entry->valid_until, expected);
}

static void reads_every_clear_spelling(void **state) {
    const char *cases[][2] = {
        {"2027-01-31", "2027-01-31"},
        {"2027/1/31", "2027-01-31"},
        {"20270131", "2027-01-31"},
        {"31/01/2027", "2027-01-31"},
        {"1/31/27", "2027-01-31"},
        {"01.02.2027", "2027-02-01"},
        {"02/02/2027", "2027-02-02"},
        {"1-Feb-27", "2027-02-01"},
        {"Monday, February 1st, 2027", "2027-02-01"},
        {"4th Sept 2027", "2027-09-04"},
        {"46418", "2027-01-31"},
        {"1801440000", "2027-02-01 00:00:00Z"},
        {"2027-01-31 00:00:00", "2027-01-31"},
        {"1/31/2027 6:30 PM", "2027-01-31 18:30:00"},
        {"2027-01-31T18:30:00.5+01:00", "2027-01-31 17:30:00Z"},
        {"never", ""},
        {"", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *row = g_strconcat("AB12CD;;", cases[i][0], nullptr);
        g_autoptr(VigilWatchlist) list = parse_dated(row, VIGIL_DATES_AUTO);
        expect_until(list, cases[i][1]);
    }
}

static void leaves_out_a_row_whose_date_is_none(void **state) {
    const char *cases[] = {"2027-02-30",       "soon",    "2027", "31/31/2027",
                           "2027-01-31 25:00", "Jan 2027"};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *rows = g_strconcat("EF34GH;;\nAB12CD;;", cases[i], nullptr);
        g_autoptr(VigilWatchlist) list = parse_dated(rows, VIGIL_DATES_AUTO);
        assert_false(is_listed(list, "AB12CD", nullptr));
        assert_int_equal(vigil_watchlist_info(list)->problems[0].line, 3);
    }
}

static void never_guesses_day_or_month(void **state) {
    VigilWatchlist *list;
    assert_fails(
        vigil_watchlist_parse("a.csv", "plate,expires\nAB12CD,01/02/2027\n", nullptr, &list),
        "a.csv:2: in '01/02/2027' the day or the month could come first");
    const char *both = "plate,until\nA1,01/02/2027\nA2,13/01/2027\nA3,01/13/2027\n";
    assert_fails(vigil_watchlist_parse("a.csv", both, nullptr, &list), "could come first");
}

static void takes_the_order_from_the_file_or_the_option(void **state) {
    g_autoptr(VigilWatchlist) by_row =
        parse_dated("A1;;01/02/2027\nA2;12/25/2026;", VIGIL_DATES_AUTO);
    expect_until(by_row, "2027-01-02");
    g_autoptr(VigilWatchlist) by_option = parse_dated("A1;;01/02/2027", VIGIL_DATES_DAY_FIRST);
    expect_until(by_option, "2027-02-01");
    g_autoptr(VigilWatchlist) by_heading =
        parse_list("plate,Until (MM/DD/YYYY)\nA1,1/2/2027", nullptr);
    expect_until(by_heading, "2027-01-02");
}

static void both_days_count_on_the_cameras_clock(void **state) {
    g_autoptr(VigilWatchlist) list = parse_dated("AB12CD;2027-01-10;2027-01-20", VIGIL_DATES_AUTO);
    assert_false(is_listed(list, "AB12CD", "2027-01-09 23:59:59"));
    assert_true(is_listed(list, "AB12CD", "2027-01-10"));
    assert_true(is_listed(list, "AB12CD", "2027-01-20 23:59:59"));
    assert_false(is_listed(list, "AB12CD", "2027-01-21"));
    VigilListQuery query = {.time_zone = "America/New_York"};
    assert_ok(vigil_time_parse("2027-01-21 04:00", nullptr, &query.time));
    g_autofree char *matches = describe_matches(list, "AB12CD:1", query);
    assert_string_equal(matches, "AB12CD:exact");
}

static void a_later_row_may_renew_an_entry(void **state) {
    g_autoptr(VigilWatchlist) list =
        parse_dated("AB12CD;;2026-12-31\nAB12CD;2027-02-01;", VIGIL_DATES_AUTO);
    assert_false(is_listed(list, "AB12CD", "2027-01-15"));
    assert_true(is_listed(list, "AB12CD", "2027-02-15"));
}

static void other_dates_and_origins_limit_nothing(void **state) {
    g_autoptr(VigilWatchlist) list = parse_list(
        "plate,Insurance expiry,From,Date\nAB12CD,2020-01-01,Police,1/2/2020\n", nullptr);
    assert_true(is_listed(list, "AB12CD", "2027-01-15"));
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_every_clear_spelling),
        cmocka_unit_test(leaves_out_a_row_whose_date_is_none),
        cmocka_unit_test(never_guesses_day_or_month),
        cmocka_unit_test(takes_the_order_from_the_file_or_the_option),
        cmocka_unit_test(both_days_count_on_the_cameras_clock),
        cmocka_unit_test(a_later_row_may_renew_an_entry),
        cmocka_unit_test(other_dates_and_origins_limit_nothing),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
