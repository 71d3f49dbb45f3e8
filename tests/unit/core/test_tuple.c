#include "support.h"

#include <math.h>
#include <vigil/tuple.h>

static VigilField add(VigilSchema *schema, const char *name, VigilType type) {
    VigilField field;
    assert_ok(vigil_schema_add(schema, name, type, &field));
    return field;
}

static void a_schema_says_what_would_fit(void **unused) {
    VigilSchema *schema = vigil_schema_new();
    VigilField frame = add(schema, "frame", VIGIL_TYPE_BLOB), found;
    assert_int_equal(add(schema, "FRAME", VIGIL_TYPE_BLOB), frame);
    assert_fails(vigil_schema_add(schema, "frame", VIGIL_TYPE_INT, nullptr), "already blob");
    assert_fails(vigil_schema_add(schema, "a b", VIGIL_TYPE_INT, nullptr), "can't name a field");
    assert_fails(vigil_schema_require(schema, "frame", VIGIL_TYPE_INT, &found), "must be int");
    assert_fails(vigil_schema_require(schema, "fram", VIGIL_TYPE_ANY, &found), "mean 'frame'");
    assert_fails(vigil_schema_require(schema, "picture", VIGIL_TYPE_ANY, &found),
                 "upstream provides: camera, time,");
    while (vigil_schema_count(schema) < VIGIL_MAX_FIELDS) {
        g_autofree char *name = g_strdup_printf("f%d", vigil_schema_count(schema));
        add(schema, name, VIGIL_TYPE_INT);
    }
    assert_fails(vigil_schema_add(schema, "more", VIGIL_TYPE_INT, nullptr), "at most 1000 fields");
    vigil_schema_unref(schema);
}

static void a_derived_tuple_shares_values_and_leaves_its_parent_alone(void **unused) {
    VigilSchema *narrow = vigil_schema_new();
    VigilField note = add(narrow, "note", VIGIL_TYPE_TEXT),
               kept = add(narrow, "kept", VIGIL_TYPE_TEXT);
    VigilSchema *wide = vigil_schema_copy(narrow);
    VigilField added = add(wide, "added", VIGIL_TYPE_INT);
    VigilTuple *parent = vigil_tuple_new(narrow);
    vigil_tuple_set_text(parent, note, "old");
    vigil_tuple_set_text(parent, kept, "kept");
    VigilTuple *child = vigil_tuple_derive(parent, wide);
    vigil_schema_unref(narrow);
    vigil_schema_unref(wide);

    vigil_tuple_set_text(child, note, "new");
    vigil_tuple_set(child, note, vigil_tuple_value(child, note));
    assert_string_equal(vigil_tuple_text(parent, note), "old");
    assert_ptr_equal(vigil_tuple_text(child, kept), vigil_tuple_text(parent, kept));
    vigil_tuple_unref(parent);
    assert_string_equal(vigil_tuple_text(child, note), "new");
    assert_string_equal(vigil_tuple_text(child, kept), "kept");
    assert_true(vigil_tuple_is_null(child, added));
    assert_true(vigil_tuple_is_null(child, VIGIL_FIELD_NONE));
    vigil_tuple_unref(child);
}

static void json_has_nulls_but_no_absent_fields_or_blobs(void **unused) {
    VigilSchema *schema = vigil_schema_new();
    VigilField box = add(schema, "box", VIGIL_TYPE_BOX),
               score = add(schema, "score", VIGIL_TYPE_DOUBLE);
    VigilField event = add(schema, "event", VIGIL_TYPE_TEXT);
    add(schema, "frame", VIGIL_TYPE_BLOB);
    VigilTuple *tuple = vigil_tuple_new(schema);
    for (VigilField field = VIGIL_FIELD_TIME_ZONE; field < VIGIL_BASE_FIELDS; field++)
        vigil_tuple_set_absent(tuple, field);
    vigil_tuple_set_time(tuple, VIGIL_FIELD_TIME, -1);
    vigil_tuple_set_box(tuple, box, (VigilBox){1, 2, 30, 0.1});
    vigil_tuple_set_double(tuple, score, NAN);
    vigil_tuple_set_text(tuple, event, "\"\n\xff");
    g_autofree char *json = vigil_tuple_json(tuple, nullptr, 0);
    assert_string_equal(json, "{\"event\":\"\\\"\\n\uFFFD\",\"camera\":null,"
                              "\"time\":\"1969-12-31T23:59:59.999999Z\","
                              "\"box\":[1,2,30,0.1],\"score\":null}");
    vigil_tuple_unref(tuple);
    vigil_schema_unref(schema);
}

static void boxes_overlap_by_shared_over_combined_area(void **unused) {
    VigilBox a = {0, 0, 2, 2}, b = {1, 0, 2, 2}, far = {5, 5, 1, 1};
    assert_float_equal(vigil_box_overlap(a, b), 1.0 / 3, 1e-6);
    assert_float_equal(vigil_box_overlap(a, far), 0, 0);
    assert_float_equal(vigil_box_area(vigil_box_union(a, far)), 36, 0);
    assert_true(vigil_box_intersects(a, (VigilBox){2, 2, 0, 0}));
    assert_false(vigil_box_intersects(a, far));
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_schema_says_what_would_fit),
        cmocka_unit_test(a_derived_tuple_shares_values_and_leaves_its_parent_alone),
        cmocka_unit_test(json_has_nulls_but_no_absent_fields_or_blobs),
        cmocka_unit_test(boxes_overlap_by_shared_over_combined_area),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
