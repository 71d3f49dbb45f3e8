#include "request.h"

const char *request_parameter(const Request *request, const char *name) {
    const char *value = request->query ? g_hash_table_lookup(request->query, name) : nullptr;
    return value && *value ? value : nullptr;
}

VigilError *request_number(const Request *request, const char *name, int min, int max,
                           int *number) {
    const char *text = request_parameter(request, name);
    gint64 value = *number;
    if (text && !g_ascii_string_to_signed(text, 10, min, max, &value, nullptr))
        return vigil_error_new("%s: give a whole number from %d to %d", name, min, max);
    *number = (int)value;
    return nullptr;
}

const char *request_header(const Request *request, const char *name) {
    return soup_message_headers_get_one(soup_server_message_get_request_headers(request->message),
                                        name);
}

VigilError *request_read_json(Request *request) {
    json_error_t problem;
    request->json = json_loadb(request->body->str, request->body->len, 0, &problem);
    if (!json_is_object(request->json))
        return vigil_error_new("the body must be a JSON object%s%s", request->json ? "" : ": ",
                               request->json ? "" : problem.text);
    return nullptr;
}

VigilError *request_fail(Request *request, unsigned status, VigilError *error) {
    if (error)
        request->status = status;
    return error;
}

void reply_header(Request *request, const char *name, const char *value) {
    soup_message_headers_replace(soup_server_message_get_response_headers(request->message), name,
                                 value);
}

bool reply_is_unchanged(Request *request, const char *tag) {
    g_autofree char *quoted = g_strdup_printf("\"%s\"", tag);
    reply_header(request, "ETag", quoted);
    if (g_strcmp0(request_header(request, "If-None-Match"), quoted) != 0)
        return false;
    request->status = SOUP_STATUS_NOT_MODIFIED;
    return true;
}

VigilError *reply_bytes(Request *request, const char *type, GBytes *content) {
    reply_header(request, "Content-Type", type);
    g_bytes_unref(request->content);
    request->content = content;
    return nullptr;
}

VigilError *reply_json(Request *request, json_t *json) {
    char *text = json_dumps(json, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(json);
    return reply_bytes(request, "application/json", g_bytes_new_take(text, strlen(text)));
}

VigilError *reply_stream(Request *request, const char *type, Producer producer) {
    reply_header(request, "Content-Type", type);
    request->producer = producer;
    return nullptr;
}

json_t *json_text(const char *text) {
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}
