/* Values and tuples as JSON. */
#include <glib.h>
#include <jansson.h>
#include <math.h>
#include <vigil/tuple.h>

/* Fifteen digits are all that a double always holds, so 0.1 stays 0.1. */
constexpr size_t DUMP_FLAGS = JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15);

static json_t *text_to_json(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1); /* a file's name can be any bytes */
    return json_string_nocheck(valid);
}

static json_t *number_to_json(double number) {
    return isfinite(number) ? json_real(number) : json_null();
}

static json_t *coordinate_to_json(double number) {
    bool whole = fabs(number) < 1e15 && number == floor(number);
    return whole ? json_integer((json_int_t)number) : number_to_json(number);
}

static json_t *to_json(const VigilValue *value) {
    char time[VIGIL_TIME_TEXT_SIZE];
    switch (value->type) {
    case VIGIL_TYPE_BOOL:
        return json_boolean(value->boolean);
    case VIGIL_TYPE_INT:
        return json_integer(value->integer);
    case VIGIL_TYPE_DOUBLE:
        return number_to_json(value->number);
    case VIGIL_TYPE_TEXT:
        return text_to_json(value->text);
    case VIGIL_TYPE_TIME:
        return json_string_nocheck(vigil_time_format(value->time, time));
    case VIGIL_TYPE_BOX:
        return json_pack("[oooo]", coordinate_to_json(value->box.x),
                         coordinate_to_json(value->box.y), coordinate_to_json(value->box.width),
                         coordinate_to_json(value->box.height));
    case VIGIL_TYPE_BLOB:
        return json_pack("{sosI}", "type", text_to_json(vigil_blob_media_type(value->blob)),
                         "length", (json_int_t)vigil_blob_length(value->blob));
    default:
        return json_null();
    }
}

/* Takes `json`. */
static char *dump(json_t *json) {
    char *text = json_dumps(json, DUMP_FLAGS);
    json_decref(json);
    return text;
}

char *vigil_value_json(const VigilValue *value) {
    return dump(to_json(value));
}

/* A key that is set again keeps its first place. */
static void put_field(json_t *object, const VigilTuple *tuple, VigilField field) {
    if (vigil_tuple_has(tuple, field))
        json_object_set_new_nocheck(object, vigil_schema_name(vigil_tuple_schema(tuple), field),
                                    to_json(vigil_tuple_value(tuple, field)));
}

char *vigil_tuple_json(const VigilTuple *tuple, const VigilField *fields, int count) {
    json_t *object = json_object();
    if (fields) {
        for (int i = 0; i < count; i++)
            put_field(object, tuple, fields[i]);
        return dump(object);
    }
    const VigilSchema *schema = vigil_tuple_schema(tuple);
    put_field(object, tuple, vigil_schema_find(schema, "event"));
    put_field(object, tuple, vigil_schema_find(schema, "id"));
    for (VigilField field = 0; field < vigil_schema_count(schema); field++)
        if (vigil_schema_type(schema, field) != VIGIL_TYPE_BLOB)
            put_field(object, tuple, field);
    return dump(object);
}
