#include <vigil/harness.h>

#include "support.h"

static VigilHarness *start(const char *name, const char *options) {
    VigilHarness *harness;
    assert_ok(vigil_harness_new_named(name, options, "n int", &harness));
    return harness;
}

static VigilError *push(VigilHarness *harness, int n, int milliseconds) {
    VigilTuple *tuple = vigil_harness_tuple(harness, milliseconds * INT64_C(1000));
    vigil_tuple_set_int(tuple, vigil_harness_field(harness, "n"), n);
    return vigil_harness_push(harness, tuple);
}

/* Pushes 0, 1, 2, ... at this spacing. */
static void count_to(VigilHarness *harness, int end, int milliseconds) {
    for (int n = 0; n < end; n++)
        assert_ok(push(harness, n, n * milliseconds));
}

static void assert_emitted(VigilHarness *harness, const char *output, const char *expected) {
    g_autoptr(GString) seen = g_string_new(nullptr);
    for (const VigilTuple *tuple; (tuple = vigil_harness_pull(harness, output));)
        g_string_append_printf(seen, "%d ", (int)vigil_harness_get(tuple, "n")->integer);
    assert_string_equal(g_strchomp(seen->str), expected);
}

static void filter_splits(void **state) {
    VigilHarness *harness = start("filter", "where: nullif(n, 3) > 1");
    VigilHarness *unused;
    count_to(harness, 5, 1);
    assert_emitted(harness, nullptr, "2 4");
    assert_emitted(harness, "rejected", "0 1 3");
    vigil_harness_free(harness);
    assert_fails(vigil_harness_new_named("filter", nullptr, nullptr, &unused), "where");
}

static void map_sees_earlier_fields_and_replaces_old_ones(void **state) {
    VigilHarness *harness =
        start("map", "fields:\n  half double: n / 2.0\n  n: n + 1\n  label text: half || '/' || n");
    assert_ok(push(harness, 3, 0));
    assert_string_equal(vigil_harness_get(vigil_harness_pull(harness, nullptr), "label")->text,
                        "1.5/4");
    vigil_harness_free(harness);
}

static void map_fails_only_the_bad_tuple(void **state) {
    VigilHarness *harness = start("map", "fields: {n: n / 2.0}");
    assert_fails(push(harness, 3, 0), "1.5 is not an int");
    assert_ok(push(harness, 4, 1));
    assert_emitted(harness, nullptr, "2");
    vigil_harness_free(harness);
}

static void route_takes_the_first_match_or_all(void **state) {
    VigilHarness *harness = start("route", "routes: {even: n % 2 = 0, big: n > 2}");
    count_to(harness, 5, 1);
    assert_emitted(harness, "even", "0 2 4");
    assert_emitted(harness, "big", "3");
    assert_emitted(harness, "other", "1");
    vigil_harness_free(harness);
    harness = start("route", "{all: true, routes: {even: n % 2 = 0, big: n > 2}}");
    count_to(harness, 5, 1);
    assert_emitted(harness, "big", "3 4");
    vigil_harness_free(harness);
}

static void sample_by_count_and_by_time_without_drift(void **state) {
    VigilHarness *harness = start("sample", "every: 3");
    count_to(harness, 8, 1);
    assert_emitted(harness, nullptr, "0 3 6");
    assert_string_equal(vigil_harness_reason(harness), "it is number 2 in a run of 3");
    vigil_harness_free(harness);
    harness = start("sample", "interval: 100ms");
    count_to(harness, 11, 40);
    assert_emitted(harness, nullptr, "0 3 5 8 10");
    assert_ok(push(harness, 11, 5090));
    assert_ok(push(harness, 12, 5130));
    assert_emitted(harness, nullptr, "11");
    vigil_harness_free(harness);
}

static void once_forgets_by_time_and_by_count(void **state) {
    VigilHarness *harness = start("once", "{key: n % 2, within: 3s}");
    count_to(harness, 8, 1000);
    assert_emitted(harness, nullptr, "0 1 4 5");
    assert_string_equal(vigil_harness_reason(harness), "'1' passed 2 s before");
    vigil_harness_free(harness);
    harness = start("once", "{key: n, remember: 2}");
    const int keys[] = {1, 2, 1, 3, 2, 1};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        assert_ok(push(harness, keys[i], 0));
    assert_emitted(harness, nullptr, "1 2 3 1");
    vigil_harness_free(harness);
}

static void bad_options_say_what_would_fit(void **state) {
    static const char *const cases[][3] = {
        {"map", "fields: {x: n}", "`x double:`"},
        {"map", "fields: {x float: n}", "no type 'float'"},
        {"map", "fields: {x blob: n}", "needs a blob"},
        {"map", "fields: {time: n}", "order the stream"},
        {"map", "fields: {x int: y, y int: n}", "no field 'y'"},
        {"map", "fields: [n]", "NAME TYPE: SQL"},
        {"route", "routes: {a: [n]}", "route a: needs an SQL expression"},
        {"sample", "{every: 2, interval: 1s}", "either"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        VigilHarness *harness;
        assert_fails(vigil_harness_new_named(cases[i][0], cases[i][1], "n int", &harness),
                     cases[i][2]);
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(filter_splits),
        cmocka_unit_test(map_sees_earlier_fields_and_replaces_old_ones),
        cmocka_unit_test(map_fails_only_the_bad_tuple),
        cmocka_unit_test(route_takes_the_first_match_or_all),
        cmocka_unit_test(sample_by_count_and_by_time_without_drift),
        cmocka_unit_test(once_forgets_by_time_and_by_count),
        cmocka_unit_test(bad_options_say_what_would_fit),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
