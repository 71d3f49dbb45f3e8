/* Values to and from the text that people read and type. */
#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <vigil/value.h>

static const char *const type_names[] = {
    [VIGIL_TYPE_NULL] = "null",     [VIGIL_TYPE_BOOL] = "bool", [VIGIL_TYPE_INT] = "int",
    [VIGIL_TYPE_DOUBLE] = "double", [VIGIL_TYPE_TEXT] = "text", [VIGIL_TYPE_TIME] = "time",
    [VIGIL_TYPE_BOX] = "box",       [VIGIL_TYPE_BLOB] = "blob", [VIGIL_TYPE_ANY] = "any",
};

const char *vigil_type_name(VigilType type) {
    return (size_t)type < G_N_ELEMENTS(type_names) ? type_names[type] : "unknown";
}

VigilError *vigil_type_parse(const char *name, VigilType *type) {
    for (*type = VIGIL_TYPE_BOOL; *type <= VIGIL_TYPE_BLOB; (*type)++)
        if (g_ascii_strcasecmp(name, type_names[*type]) == 0)
            return nullptr;
    return vigil_error_new("no type '%s'; there are bool, int, double, text, time, box and blob",
                           name);
}

static VigilError *parse_bool(const char *text, bool *value) {
    g_autofree char *word = g_ascii_strdown(text, -1);
    *value = g_strv_contains((const char *[]){"true", "yes", "on", "1", nullptr}, word);
    if (*value || g_strv_contains((const char *[]){"false", "no", "off", "0", nullptr}, word))
        return nullptr;
    return vigil_error_new("'%s' is neither true nor false", text);
}

static bool take_double(const char **at, double *number) {
    const char *start = *at;
    *number = g_ascii_strtod(start, (char **)at);
    return *at != start && isfinite(*number);
}

static VigilError *parse_double(const char *text, double *number) {
    const char *at = text;
    if (take_double(&at, number) && !*at)
        return nullptr;
    return vigil_error_new("'%s' is not a number%s", text,
                           *at == ',' ? "; write it with a decimal point and no commas" : "");
}

static VigilError *parse_box(const char *text, VigilBox *box) {
    double *parts[] = {&box->x, &box->y, &box->width, &box->height};
    const char *at = text + (*text == '[');
    size_t found = 0;
    for (; found < G_N_ELEMENTS(parts) && take_double(&at, parts[found]); found++)
        at += strspn(at, ", ");
    if (found < G_N_ELEMENTS(parts) || at[*at == ']'] || box->width < 0 || box->height < 0)
        return vigil_error_new("'%s' is not a box; write it as [x, y, width, height]", text);
    return nullptr;
}

VigilError *vigil_value_parse(const char *text, VigilType type, VigilValue *value) {
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    *value = (VigilValue){.type = type};
    switch (type) {
    case VIGIL_TYPE_BOOL:
        return parse_bool(trimmed, &value->boolean);
    case VIGIL_TYPE_INT:
        if (!g_ascii_string_to_signed(trimmed, 10, INT64_MIN, INT64_MAX, &value->integer, nullptr))
            return vigil_error_new("'%s' is not a whole number", text);
        return nullptr;
    case VIGIL_TYPE_DOUBLE:
        return parse_double(trimmed, &value->number);
    case VIGIL_TYPE_TEXT:
        value->text = text;
        return nullptr;
    case VIGIL_TYPE_TIME:
        return vigil_time_parse(text, nullptr, &value->time);
    case VIGIL_TYPE_BOX:
        return parse_box(trimmed, &value->box);
    default:
        return vigil_error_new("a %s can't be written as text", vigil_type_name(type));
    }
}

/* Fifteen digits are all that a double always holds, so 0.1 stays 0.1. */
static const char *format_double(double number, char text[G_ASCII_DTOSTR_BUF_SIZE]) {
    return g_ascii_formatd(text, G_ASCII_DTOSTR_BUF_SIZE, "%.15g", number);
}

char *vigil_value_format(const VigilValue *value) {
    char text[4][G_ASCII_DTOSTR_BUF_SIZE];
    switch (value->type) {
    case VIGIL_TYPE_BOOL:
        return g_strdup(value->boolean ? "true" : "false");
    case VIGIL_TYPE_INT:
        return g_strdup_printf("%" PRId64, value->integer);
    case VIGIL_TYPE_DOUBLE:
        return g_strdup(format_double(value->number, text[0]));
    case VIGIL_TYPE_TEXT:
        return g_strdup(value->text);
    case VIGIL_TYPE_TIME:
        return g_strdup(vigil_time_format(value->time, text[0]));
    case VIGIL_TYPE_BOX:
        return g_strdup_printf("[%s, %s, %s, %s]", format_double(value->box.x, text[0]),
                               format_double(value->box.y, text[1]),
                               format_double(value->box.width, text[2]),
                               format_double(value->box.height, text[3]));
    case VIGIL_TYPE_BLOB:
        return g_strdup_printf("<%s, %" PRIu64 " bytes>", vigil_blob_media_type(value->blob),
                               vigil_blob_length(value->blob));
    default:
        return g_strdup("");
    }
}
