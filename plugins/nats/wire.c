#include "wire.h"

#include <glib.h>

json_t *wire_text(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}

json_t *wire_value(const VigilValue *value) {
    char time[VIGIL_TIME_TEXT_SIZE];
    json_t *json = nullptr; /* stays so for a number that is not finite */
    switch (value->type) {
    case VIGIL_TYPE_BOOL:
        return json_boolean(value->boolean);
    case VIGIL_TYPE_INT:
        return json_integer(value->integer);
    case VIGIL_TYPE_TEXT:
        return wire_text(value->text);
    case VIGIL_TYPE_TIME:
        return json_string(vigil_time_format(value->time, time));
    case VIGIL_TYPE_BLOB:
        return json_integer((json_int_t)vigil_blob_length(value->blob));
    case VIGIL_TYPE_DOUBLE:
        json = json_real(value->number);
        break;
    case VIGIL_TYPE_BOX:
        json = json_pack("[ffff]", value->box.x, value->box.y, value->box.width, value->box.height);
        break;
    default:
        break;
    }
    return json ? json : json_null();
}

VigilError *unwire_value(const json_t *json, VigilType type, VigilValue *value) {
    *value = (VigilValue){json_is_null(json) ? VIGIL_TYPE_NULL : type};
    VigilBox *box = &value->box;
    if (type == VIGIL_TYPE_BOOL && json_is_boolean(json))
        value->boolean = json_is_true(json);
    else if (type == VIGIL_TYPE_INT && json_is_integer(json))
        value->integer = json_integer_value(json);
    else if (type == VIGIL_TYPE_DOUBLE && json_is_number(json))
        value->number = json_number_value(json);
    else if (type == VIGIL_TYPE_TEXT && json_is_string(json))
        value->text = json_string_value(json);
    else if (type == VIGIL_TYPE_TIME && json_is_string(json))
        return vigil_time_parse(json_string_value(json), nullptr, &value->time);
    else if (!json_is_null(json) &&
             (type != VIGIL_TYPE_BOX || json_unpack((json_t *)json, "[FFFF!]", &box->x, &box->y,
                                                    &box->width, &box->height) != 0))
        return vigil_error_new("the value is not %s", vigil_type_name(type));
    return nullptr;
}
