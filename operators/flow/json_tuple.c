#include "json_tuple.h"

#include <glib.h>
#include <math.h>

constexpr double MAX_EPOCH_SECONDS = 253402300799.0; /* the end of the year 9999 */

/* Owned: a string's content, or any other JSON as it is written. */
static char *as_text(const json_t *json) {
    if (json_is_string(json))
        return g_strdup(json_string_value(json));
    return json_dumps(json, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
}

VigilError *time_from_json(const json_t *json, const JsonContext *context, VigilTime *time) {
    if (!json_is_number(json)) {
        g_autofree char *text = as_text(json);
        return vigil_time_parse(text, context->time_zone, time);
    }
    double seconds = json_number_value(json);
    if (seconds < 0 || seconds > MAX_EPOCH_SECONDS)
        return vigil_error_new("%.0f is not a time in seconds since 1970", seconds);
    *time = llround(seconds * VIGIL_SECOND);
    return nullptr;
}

/* GLib skips what is not base64, which would hide a damaged line. */
static VigilError *blob_from_base64(const char *text, const char *type, VigilBlob **blob) {
    static const char alphabet[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+/-_";
    g_autoptr(GString) clean = g_string_sized_new(strlen(text) + 3);
    const char *at = text;
    for (size_t run; *at && *at != '='; at += run + strspn(at + run, " \r\n")) {
        run = strspn(at, alphabet);
        if (!run && !strchr(" \r\n", *at))
            break;
        g_string_append_len(clean, at, (gssize)run);
    }
    if (at[strspn(at, "= \r\n")] || clean->len % 4 == 1)
        return vigil_error_new("this is not base64");
    g_strdelimit(g_strdelimit(clean->str, "-", '+'), "_", '/');
    g_string_append_len(clean, "==", (gssize)(-clean->len % 4));
    gsize length;
    guchar *bytes = g_base64_decode(clean->str, &length);
    bool is_jpeg = length > 2 && memcmp(bytes, "\xff\xd8\xff", 3) == 0;
    const char *guess = is_jpeg ? VIGIL_MEDIA_JPEG : VIGIL_MEDIA_BINARY;
    *blob = vigil_blob_wrap(type ? type : guess, bytes, length, g_free, bytes);
    return nullptr;
}

static VigilError *blob_from_json(const json_t *json, const JsonContext *context,
                                  VigilBlob **blob) {
    const char *type = json_string_value(json_object_get(json, "type"));
    const json_t *text = json_is_string(json) ? json : json_object_get(json, "text");
    const char *base64 = json_string_value(json_object_get(json, "base64"));
    const char *path = json_string_value(json_object_get(json, "path"));
    if (json_is_string(text) + (base64 != nullptr) + (path != nullptr) != 1)
        return vigil_error_new("write a blob as \"text\", {\"base64\": \"...\"} or "
                               "{\"path\": \"...\"}");
    if (base64)
        return blob_from_base64(base64, type, blob);
    if (path) {
        g_autofree char *whole = g_path_is_absolute(path)
                                     ? g_strdup(path)
                                     : g_build_filename(context->folder, path, nullptr);
        return vigil_blob_open(whole, type, blob);
    }
    *blob = vigil_blob_new(type ? type : VIGIL_MEDIA_TEXT, json_string_value(text),
                           json_string_length(text));
    return nullptr;
}

VigilError *field_from_json(VigilTuple *tuple, VigilField field, const json_t *json,
                            const JsonContext *context) {
    if (json_is_null(json))
        return nullptr;
    VigilValue value = {.type = vigil_schema_type(vigil_tuple_schema(tuple), field)};
    g_autofree char *text = nullptr;
    if (value.type == VIGIL_TYPE_BLOB) {
        VIGIL_TRY(blob_from_json(json, context, &value.blob));
        vigil_tuple_set(tuple, field, &value);
        vigil_blob_unref(value.blob);
        return nullptr;
    }
    double number = json_number_value(json);
    if (value.type == VIGIL_TYPE_TIME) {
        VIGIL_TRY(time_from_json(json, context, &value.time));
    } else if (value.type == VIGIL_TYPE_DOUBLE && json_is_number(json)) {
        value.number = number;
    } else if (value.type == VIGIL_TYPE_INT && json_is_real(json) && number == trunc(number) &&
               fabs(number) < 0x1p53) {
        value.integer = (int64_t)number;
    } else {
        text = as_text(json);
        if (value.type == VIGIL_TYPE_BOX)
            g_strdelimit(text, "\"", ' '); /* its numbers may be quoted, as any other may */
        VIGIL_TRY(vigil_value_parse(text, value.type, &value));
    }
    vigil_tuple_set(tuple, field, &value);
    return nullptr;
}
