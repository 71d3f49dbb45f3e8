#include "probes.h"

#define SOURCE "stages:\n  numbers: {cameras: a}\n"

static void each_mistake_gives_its_place_and_what_would_fit(void **unused) {
    static const char *const cases[][2] = {
        {"", "test.yaml:1: the option 'stages' is missing"},
        {"stage:\n  x:\n", "test.yaml:1: no option 'stage'; did you mean 'stages'?"},
        {"stages:\n  - work\n", "test.yaml:2: under `stages`"},
        {"stages:\n\tx:\n", "test.yaml:2: not valid YAML"},
        {"stages:\n  numbers:\n", "test.yaml:2: numbers: the option 'cameras' is missing"},
        {"stages:\n  work:\n", "test.yaml:2: work: nothing above to read"},
        {SOURCE "  wark:\n", "test.yaml:3: wark: no operator 'wark'; did you mean 'work'?"},
        {SOURCE "  numbers:\n", "test.yaml:3: 'numbers' is given twice"},
        {SOURCE "  work:\n    drop: 1\n    Drop: 2\n", "test.yaml:5: work: 'Drop' is given twice"},
        {SOURCE "  work:\n    speed: 2\n",
         "test.yaml:4: work: no option 'speed'; the options are: drop,"},
        {SOURCE "  work:\n    drop: two\n", "test.yaml:4: work: drop: 'two' is not a whole number"},
        {SOURCE "  work:\n    drop: [2]\n", "work: drop: expected one value, not a list"},
        {SOURCE "  work: fast\n", "test.yaml:3: work: expected lines of 'option: value'"},
        {SOURCE "  work:\n    from: later\n", "test.yaml:4: work: no stage 'later' above"},
        {SOURCE "  work:\n    from: numbers.left\n", "no output 'left'; it has: out, errors"},
        {SOURCE "  work:\n    from: [numbers, numbers.out]\n", "twice"},
        {SOURCE "  work:\n    from: numbers.errors\n", "no field 'n'; upstream provides: camera,"},
        {SOURCE "  record:\n  work: {from: record}\n", "'record' is a sink"},
        {SOURCE "  work:\n    drop: ${unset_in_tests}\n",
         "test.yaml:4: ${unset_in_tests} has no value"},
        {SOURCE "  work: {drop: ${x}}\n", "put quotes around ${...}"},
        {SOURCE "---\n" SOURCE, "a second document"},
        {"stages:\n  numbers: {cameras: a, bytes: 1}\n", "bytes: 1 is less than 8"},
        {"threads: 9999\n" SOURCE, "9999 is not between 1 and 256"},
        {"aliases: {short: no_such}\n" SOURCE, "test.yaml:1: no function 'no_such'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Rig rig;
        assert_fails(rig_new(&rig, cases[i][0], 1), cases[i][1]);
    }
}

static void case_line_ends_and_anchors_do_not_change_the_meaning(void **unused) {
    rig_run("Stages:\r\n"
            "  first: &usual {Operator: Numbers, CAMERAS: a, count: '2', live: No}\r\n\r\n"
            "  second: {<<: *usual, CAMERAS: [b]}\r\n"
            "  record:\r\n",
            1);
    assert_log("record/a", "1 2");
    assert_log("record/b", "1 2");
}

static void a_setting_is_only_ever_text(void **unused) {
    g_setenv("VIGIL_TEST_SETTING", "from the environment", true);
    const char *const settings[] = {"x=first", "x=a: [b] # ${c}", nullptr};
    VigilNode *node;
    assert_ok(vigil_node_parse("test.yaml",
                               "- ${x}\n- ${VIGIL_TEST_SETTING:-no}\n- ${unset_in_tests:-yes}\n"
                               "- $${x} pa$$word ${0xff}\n",
                               settings, &node));
    static const char *const expected[] = {"a: [b] # ${c}", "from the environment", "yes",
                                           "${x} pa$$word \xff"};
    for (int i = 0; i < 4; i++)
        assert_string_equal(vigil_node_text(vigil_node_at(node, i)), expected[i]);
    vigil_node_free(node);
}

static void a_path_is_relative_to_where_it_was_written(void **unused) {
    g_autofree char *path = scratch_file("paths.yaml", "- list.csv\n- ${x}\n- rtsp://host/a\n");
    g_autofree char *beside = scratch_path("list.csv");
    VigilNode *node;
    assert_ok(vigil_node_load(path, (const char *[]){"x=here.csv", nullptr}, &node));
    assert_string_equal(vigil_node_path(vigil_node_at(node, 0)), beside);
    assert_string_equal(vigil_node_path(vigil_node_at(node, 1)), "here.csv");
    assert_string_equal(vigil_node_path(vigil_node_at(node, 2)), "rtsp://host/a");
    vigil_node_free(node);
}

static void nesting_and_expansion_are_limited(void **unused) {
    VigilNode *node;
    g_autofree char *deep = g_strnfill(1000000, '[');
    assert_fails(vigil_node_parse("test.yaml", deep, nullptr, &node), "nested more than 32 deep");
    g_autoptr(GString) doubling = g_string_new("a0: &a0 [x, x]\n");
    for (int i = 1; i < 60; i++)
        g_string_append_printf(doubling, "a%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
    assert_fails(vigil_node_parse("test.yaml", doubling->str, nullptr, &node), "more than 1000000");
}

static void a_name_is_taken_only_once(void **unused) {
    Rig rig;
    assert_ok(rig_new(&rig, SOURCE, 1));
    assert_fails(vigil_registry_add(rig.registry, &probes), "'numbers' is already taken");
    VigilPlugin newer = probes;
    newer.abi.minor++;
    assert_fails(vigil_registry_add(rig.registry, &newer), "ABI version 1.1");
    rig_free(&rig);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_mistake_gives_its_place_and_what_would_fit),
        cmocka_unit_test(case_line_ends_and_anchors_do_not_change_the_meaning),
        cmocka_unit_test(a_setting_is_only_ever_text),
        cmocka_unit_test(a_path_is_relative_to_where_it_was_written),
        cmocka_unit_test(nesting_and_expansion_are_limited),
        cmocka_unit_test(a_name_is_taken_only_once),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
