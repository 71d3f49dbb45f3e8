#include "lists.h"

static void expect(const char *text, const char *readings, bool exact, const char *expected) {
    g_autoptr(VigilWatchlist) list = parse_list(text, nullptr);
    g_autofree char *matches = describe_matches(list, readings, (VigilListQuery){.exact = exact});
    assert_string_equal(matches, expected);
}

static void a_blurred_character_matches_and_a_clear_neighbour_does_not(void **state) {
    expect("AB12CD", "AB12CD:0.9", false, "AB12CD:exact");
    expect("AB12CD", "AB12CD:0.4 A812CD:0.3", false, "AB12CD:probable");
    expect("AB12CD", "A812CD:0.7 AB12CD:0.25", false, "AB12CD:possible");
    expect("AB12CD", "A812CD:0.99 AB12CD:0.004", false, "");
    expect("AB12CD\nA812CD", "A812CD:0.7 AB12CD:0.25", false, "A812CD:exact");
}

static void exact_mode_wants_a_likely_best_reading(void **state) {
    expect("AB12CD", "AB12CD:0.9", true, "AB12CD:exact");
    expect("AB12CD", "AB12CD:0.4", true, "");
    expect("AB12CD", "A812CD:0.55 AB12CD:0.45", true, "");
}

static void o_and_zero_and_i_and_one_are_the_same(void **state) {
    expect("BOI 101", "B01IOI:0.9", true, "BOI 101:exact");
    expect("AO12CD", "A012CD:0.45 AO12CD:0.45", true, "AO12CD:exact");
    expect("12345.0", "12345:1", true, "12345.0:exact");
}

static void the_bar_rises_with_the_size_of_the_list(void **state) {
    g_autoptr(GString) text = g_string_new("AB12CD\n");
    const char *readings = "A812CD:0.9 AB12CD:0.06";
    expect(text->str, readings, false, "AB12CD:possible");
    for (int i = 0; i < 100000; i++)
        g_string_append_printf(text, "X%06d\n", i);
    g_autoptr(VigilWatchlist) list = parse_list(text->str, nullptr);
    g_autofree char *matches = describe_matches(list, readings, (VigilListQuery){});
    assert_string_equal(matches, "");
    assert_true(is_listed(list, "X099999", nullptr) && is_listed(list, "AB12CD", nullptr));
    assert_false(is_listed(list, "X100000", nullptr));
}

static void patterns_fit_the_whole_best_reading(void **state) {
    expect("ab-12*", "AB12CD:1", false, "ab-12*:pattern");
    expect("AB?2CD\n*CD\nAB12CD", "AB12CD:1", false, "AB12CD:exact AB?2CD:pattern *CD:pattern");
    expect("AB?2", "AB12CD:1", false, "");
    expect("AB12*", "A812CD:0.7 AB12CD:0.3", false, "");
    expect("POL*", "P0L123:1", false, "POL*:pattern");
    expect("/POL-\\d{3}/", "P0LI23:1", false, "/POL-\\d{3}/:pattern");
    expect("/[a-z]{3} ?\\d+/", "POL123:1", false, "/[a-z]{3} ?\\d+/:pattern");
    expect("*A*A*A*A*A*A*A*2", "AAAAAAAAAA2:1", false, "*A*A*A*A*A*A*A*2:pattern");
    expect("/((A*)*)*((A*)*)*\\d/", "AAAAAAAAAAAAAAB:1", false, "");
    expect("/AB|CD/", "ABCD:1", false, "");
    expect("/AB\\d{1,2}/\n/X|Y/", "AB12:1", false, "/AB\\d{1,2}/:pattern");
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_blurred_character_matches_and_a_clear_neighbour_does_not),
        cmocka_unit_test(exact_mode_wants_a_likely_best_reading),
        cmocka_unit_test(o_and_zero_and_i_and_one_are_the_same),
        cmocka_unit_test(the_bar_rises_with_the_size_of_the_list),
        cmocka_unit_test(patterns_fit_the_whole_best_reading),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
