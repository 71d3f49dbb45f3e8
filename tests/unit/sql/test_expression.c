#include <vigil/expression.h>
#include <vigil/registry.h>

#include "support.h"

static VigilRegistry *registry;
static VigilSchema *schema;
static VigilTuple *tuple;

static void add(const char *name, VigilType type) {
    assert_ok(vigil_schema_add(schema, name, type, nullptr));
}

static void set(const char *name, const char *text) {
    VigilField field = vigil_schema_find(schema, name);
    VigilValue value;
    assert_ok(vigil_value_parse(text, vigil_schema_type(schema, field), &value));
    vigil_tuple_set(tuple, field, &value);
}

static void set_blob(VigilTuple *target, const char *name, VigilBlob *blob) {
    vigil_tuple_set_blob(target, vigil_schema_find(schema, name), blob);
    vigil_blob_unref(blob);
}

static int set_up(void **state) {
    assert_ok(vigil_registry_new(&registry));
    schema = vigil_schema_new();
    add("motion", VIGIL_TYPE_DOUBLE);
    add("look", VIGIL_TYPE_BOOL);
    add("plate", VIGIL_TYPE_TEXT);
    add("missing", VIGIL_TYPE_TEXT);
    add("box", VIGIL_TYPE_BOX);
    add("data", VIGIL_TYPE_BLOB);
    add("frame", VIGIL_TYPE_BLOB);
    tuple = vigil_tuple_new(schema);
    set("time", "2027-01-02T22:30:05Z"); /* a Saturday */
    set("time_zone", "Asia/Tokyo");
    set("motion", "0.25");
    set("look", "false");
    set("plate", "AB12CDE");
    set("box", "[10, 20, 30.5, 40]");
    set_blob(tuple, "data", vigil_blob_new(VIGIL_MEDIA_TEXT, "hello world", 11));
    g_autofree char *path = source_path("testdata/stills/near.jpg");
    VigilBlob *frame;
    assert_ok(vigil_blob_open(path, nullptr, &frame));
    set_blob(tuple, "frame", frame);
    return 0;
}

static int tear_down(void **state) {
    vigil_tuple_unref(tuple);
    vigil_schema_unref(schema);
    vigil_registry_free(registry);
    return 0;
}

static VigilError *compile(const char *sql, VigilType type, VigilExpression **expression) {
    return vigil_expression_new(vigil_registry_functions(registry), schema, sql, type, expression);
}

static VigilError *evaluate(const char *sql, VigilType type, char **shown) {
    VigilExpression *expression;
    VIGIL_TRY(compile(sql, type, &expression));
    VigilValue value;
    VigilError *error = vigil_expression_evaluate(expression, tuple, &value);
    if (!error && shown)
        *shown = vigil_value_json(&value);
    vigil_expression_free(expression);
    return error;
}

static bool holds_for(const VigilTuple *subject, const char *sql) {
    VigilExpression *expression;
    bool holds = false;
    assert_ok(compile(sql, VIGIL_TYPE_BOOL, &expression));
    assert_ok(vigil_expression_holds(expression, subject, &holds));
    vigil_expression_free(expression);
    return holds;
}

static void assert_all_hold(const char *const *conditions) {
    for (; *conditions; conditions++) {
        if (!holds_for(tuple, *conditions))
            fail_msg("not true: %s", *conditions);
    }
}

#define ALL_HOLD(...) assert_all_hold((const char *const[]){__VA_ARGS__, nullptr})

static void assert_gives(const char *sql, VigilType type, const char *json) {
    g_autofree char *shown = nullptr;
    assert_ok(evaluate(sql, type, &shown));
    assert_string_equal(shown, json);
}

static void gives_every_type(void **state) {
    assert_gives("motion > 0.1 and not look", VIGIL_TYPE_BOOL, "true");
    assert_gives("missing = 'x'", VIGIL_TYPE_BOOL, "null");
    assert_gives("motion * 8", VIGIL_TYPE_INT, "2");
    assert_gives("substr(plate, 3, 2)", VIGIL_TYPE_INT, "12");
    assert_gives("box ->> 2", VIGIL_TYPE_DOUBLE, "30.5");
    assert_gives("lower(PLATE) -- a comment", VIGIL_TYPE_TEXT, "\"ab12cde\"");
    assert_gives("datetime(time, '+1 hour')", VIGIL_TYPE_TIME, "\"2027-01-02T23:30:05.000000Z\"");
    assert_gives("box", VIGIL_TYPE_BOX, "[10,20,30.5,40]");
    assert_gives("iif(look, frame, data)", VIGIL_TYPE_BLOB,
                 "{\"type\":\"text/plain\",\"length\":11}");
    assert_fails(evaluate("motion", VIGIL_TYPE_INT, nullptr), "0.25 is not an int");
    assert_false(holds_for(tuple, "missing = 'x'"));
}

static void compares_text_with_numbers_once_it_is_made_one(void **state) {
    ALL_HOLD("50 > read_blob(data) + 0", "0 + read_blob(data) < 50", "'1 < read_blob(data)' != ''",
             "(select n < 50 from (select cast(read_blob(data) as real) as n))");
}

static void compares_times_as_people_type_them(void **state) {
    ALL_HOLD("time = '2027-01-02T22:30:05Z'", "time >= '2027-01-02T22:30:05Z'",
             "time < '2027-01-02 22:31'", "'2027-01-02 22:31' > time", "time > '2027-1-2'",
             "time = '2027-01-03T07:30:05+09:00'", "time between '2027-01' and '2028'",
             "time in ('2027-01-01', '2027/01/02 22:30:05')", "time like '2027-01-02%'",
             "max(time, time) > '2027-01-02'", "max(time, time) < to_time('2027-01-02 23:00')",
             "time < datetime(time, '+1 second')",
             "time = to_time('2027-01-03 07:30:05', time_zone)");
}

static void refuses_mistakes_before_the_first_tuple(void **state) {
    static const char *const cases[][2] = {
        {"moton > 1", "did you mean 'motion'"},
        {"speed > 1", "plate, missing, box"},
        {"plate = \"XY99\"", "single quotes"},
        {"blob_size(data)", "blob_length"},
        {"crop(frame)", "crop(frame blob, box box [, margin double])"},
        {"look and blob_length(plate) > 1", "needs a blob, not text"},
        {"box_area(motion) > 1", "needs a box, not a number"},
        {"plate", "gives text"},
        {"data", "not a blob"},
        {"time > '08:00'", "time_between"},
        {"time > '01/02/2027'", "which is not one"},
        {"time > 1700000000", "which is not one"},
        {"look or not (READ_BLOB(data, length(')')) >= 50)", "cast(READ_BLOB(...) as real)"},
        {"look and 50 < read_blob(data)", "cast(read_blob(...) as real)"},
        {"(select n > 50 from (select read_blob(data) as N))", "cast(read_blob(...) as real)"},
        {"'2027-01-02 08:00' < max(time, time)", "to_time('2027-01-02 08:00')"},
        {"max(time, time) > '2027-01-02 08:00'", "to_time('2027-01-02 08:00')"},
        {"random() > 0", "on replay"},
        {"time > date('now')", "on replay"},
        {"time > current_timestamp", "on replay"},
        {"count(*) > 1", "one tuple at a time"},
        {"motion >", "incomplete"},
        {"look && look", "and, or, not"},
        {"plate = 'AB", "not closed"},
        {"motion > :limit", "${name}"},
        {"1); select (1", "one statement"},
        {"(with recursive n(i) as (select 1 union all select i from n) select count(*) from n)",
         "steps"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        VigilExpression *expression;
        assert_fails(compile(cases[i][0], VIGIL_TYPE_BOOL, &expression), cases[i][1]);
    }
}

static void a_false_term_guards_the_rest(void **state) {
    assert_false(holds_for(tuple, "look and frame_width(data) > 0"));
    assert_fails(evaluate("frame_width(data)", VIGIL_TYPE_INT, nullptr), "frame_width()");
}

static void explains_by_the_fields_that_it_reads(void **state) {
    VigilExpression *expression;
    assert_ok(compile("look or plate = missing or motion > 1", VIGIL_TYPE_BOOL, &expression));
    g_autofree char *text = vigil_expression_explain(expression, tuple);
    assert_string_equal(text, "motion = 0.25, look = false, plate = 'AB12CDE', missing = null");
    vigil_expression_free(expression);
}

static void blob_functions(void **state) {
    ALL_HOLD("data is not null", "blob_length(data) = 11", "blob_type(frame) = 'image/jpeg'",
             "read_blob(data) = 'hello world'", "read_blob(data, 6) = 'world'",
             "read_blob(data, 6, 99) = 'world'", "read_blob(data, 99) = ''",
             "hex(read_blob(frame, 0, 3)) = 'FFD8FF'", "blob_length(null) is null",
             "length(read_blob(data)) > 5", "plate != 'read_blob(data) > 5'",
             "read_blob(to_blob(data, 1, 4), 1) = 'llo'", "blob_length(to_blob('é')) = 2",
             "blob_length(to_blob(x'0001')) = 2", "blob_length(to_blob('')) = 0",
             "blob_contains(data, 'o w')", "not blob_contains(data, 'O W')",
             "blob_contains(frame, x'FFD9')", "blob_hash(data) = blob_hash(to_blob('hello world'))",
             "blob_hash(to_blob('')) = '99aa06d3014798d86001c324468d497f'");
    assert_fails(evaluate("read_blob(data, -1)", VIGIL_TYPE_TEXT, nullptr), "negative");
}

static void blob_contains_finds_a_part_across_any_seam(void **state) {
    enum { SIZE = 1 << 19 };
    for (int at = SIZE / 2 - 7; at <= SIZE / 2 + 1; at++) {
        char *bytes = g_malloc0(SIZE);
        g_strlcpy(bytes + at, "needle", 7);
        VigilTuple *subject = vigil_tuple_new(schema);
        set_blob(subject, "data", vigil_blob_wrap(VIGIL_MEDIA_BINARY, bytes, SIZE, g_free, bytes));
        assert_true(holds_for(subject, "blob_contains(data, 'needle') and "
                                       "not blob_contains(data, 'needles')"));
        vigil_tuple_unref(subject);
    }
}

static void note_release(void *released) {
    *(bool *)released = true;
}

static void an_idle_expression_holds_no_blob(void **state) {
    bool released = false;
    VigilTuple *subject = vigil_tuple_new(schema);
    set_blob(subject, "data", vigil_blob_wrap(VIGIL_MEDIA_TEXT, "abc", 3, note_release, &released));
    VigilExpression *expression;
    assert_ok(compile("to_blob(data, 1)", VIGIL_TYPE_BLOB, &expression));
    VigilValue value;
    assert_ok(vigil_expression_evaluate(expression, subject, &value));
    vigil_tuple_unref(subject);
    assert_false(released);
    vigil_expression_forget(expression);
    assert_true(released);
    vigil_expression_free(expression);
}

static void picture_and_box_functions(void **state) {
    ALL_HOLD("frame_width(crop(frame, box_make(8, 8, 64, 32))) = 64",
             "frame_height(crop(frame, box_make(8, 8, 64, 32), 16)) = 56",
             "crop(frame, box_make(-50, -50, 10, 10)) is null",
             "blob_type(crop(frame, box)) = 'image/jpeg'", "frame_width(thumbnail(frame)) = 320",
             "frame_width(thumbnail(frame, 99999)) = frame_width(frame)", "box_area(box) = 1220",
             "box_width(box) = 30.5", "box_height(box) = 40",
             "box_intersects(box, '[0, 0, 10, 20]')", "not box_intersects(box, '[0, 0, 9, 9]')",
             "box_contains('[0, 0, 99, 99]', box)", "not box_contains(box, '[0, 0, 99, 99]')",
             "box_overlap(box_make(0, 0, 2, 2), box_make(0, 0, 2, 1)) = 0.5");
    assert_fails(evaluate("box_make(0, 0, -1, 1)", VIGIL_TYPE_BOX, nullptr), "negative");
}

static void time_place_and_text_functions(void **state) {
    ALL_HOLD("local_time(time, time_zone) = '2027-01-03 07:30:05'", "time_of_day(time) = '22:30'",
             "time_of_day('2027-07-01 12:00', 'Europe/Paris') = '14:00'", "weekday(time) = 6",
             "weekday(time, time_zone) = 7", "time_between(time, '22:00', '6:00')",
             "not time_between(time, '22:00', '6:00', time_zone)",
             "time_between(time, '10pm', '24:00', missing)",
             "not time_between(time, '12am', '22.30')",
             "seconds_between('2027-01-02 22:30', time) = 5",
             /* Greenwich at midsummer noon: 90 - latitude + the Earth's tilt. */
             "abs(sun_elevation('2027-06-21 12:02', 51.48, 0) - 61.96) < 0.1",
             "abs(sun_elevation('2027-03-20 12:07', 0, 90)) < 0.5",
             "abs(distance(0, 0, 0, 1) - 111195) < 1", "plate regexp '^[A-Z]{2}\\d\\d'",
             "not plate regexp '^\\d'", "plate_key('ab-io 1') = 'AB101'");
    assert_fails(evaluate("weekday(time, 'Mars')", VIGIL_TYPE_INT, nullptr), "no time zone 'Mars'");
    assert_fails(evaluate("time_between(time, '830', '9')", VIGIL_TYPE_BOOL, nullptr),
                 "time of day");
    assert_fails(evaluate("plate regexp '('", VIGIL_TYPE_BOOL, nullptr), "regexp()");
}

static void aliases_are_callable(void **state) {
    assert_ok(vigil_registry_alias(registry, "size", "blob_length"));
    ALL_HOLD("SIZE(data) = 11");
    assert_fails(vigil_registry_alias(registry, "Size", "blob_type"), "already");
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_every_type),
        cmocka_unit_test(compares_text_with_numbers_once_it_is_made_one),
        cmocka_unit_test(compares_times_as_people_type_them),
        cmocka_unit_test(refuses_mistakes_before_the_first_tuple),
        cmocka_unit_test(a_false_term_guards_the_rest),
        cmocka_unit_test(explains_by_the_fields_that_it_reads),
        cmocka_unit_test(blob_functions),
        cmocka_unit_test(blob_contains_finds_a_part_across_any_seam),
        cmocka_unit_test(an_idle_expression_holds_no_blob),
        cmocka_unit_test(picture_and_box_functions),
        cmocka_unit_test(time_place_and_text_functions),
        cmocka_unit_test(aliases_are_callable),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
