#include "template.h"

#include <string.h>

constexpr size_t JSON_FLAGS = JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15);

typedef struct {
    const char *start, *end; /* with its braces */
    char *field, *key, *filter;
} Placeholder;

static void placeholder_clear(Placeholder *placeholder) {
    g_free(placeholder->field);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Placeholder, placeholder_clear)

/* Ends `text` at `separator`, and returns what followed that, or nullptr. */
static char *split_off(char *text, char separator) {
    char *rest = strchr(text, separator);
    if (!rest)
        return nullptr;
    *rest = '\0';
    return g_strstrip(rest + 1);
}

static bool find_placeholder(const char *text, Placeholder *placeholder) {
    g_clear_pointer(&placeholder->field, g_free);
    const char *start = strstr(text, "{{"), *close = start ? strstr(start, "}}") : nullptr;
    if (!close)
        return false;
    char *field = g_strndup(start + 2, close - start - 2);
    char *filter = split_off(field, '|'), *key = split_off(field, '.');
    *placeholder = (Placeholder){start, close + 2, g_strstrip(field), key, filter};
    return true;
}

/* Owned, or nullptr. */
static json_t *look_up(const json_t *event, const Placeholder *placeholder) {
    json_t *value = json_object_get(event, placeholder->field);
    if (!placeholder->key)
        return json_incref(value);
    json_auto_t *object =
        json_is_string(value) ? json_loads(json_string_value(value), 0, nullptr) : nullptr;
    const char *key;
    json_object_foreach(object, key, value) {
        if (!g_ascii_strcasecmp(key, placeholder->key))
            return json_incref(value);
    }
    return nullptr;
}

char *template_value_text(const json_t *value) {
    if (!value || json_is_null(value))
        return g_strdup("");
    return json_is_string(value) ? g_strdup(json_string_value(value))
                                 : json_dumps(value, JSON_FLAGS);
}

/* Owned: what Slack and Telegram want escaped, and no more, since they show other entities raw. */
static char *escape_for_chat(const char *text) {
    GString *escaped = g_string_new(text);
    g_string_replace(escaped, "&", "&amp;", 0);
    g_string_replace(escaped, "<", "&lt;", 0);
    g_string_replace(escaped, ">", "&gt;", 0);
    return g_string_free(escaped, false);
}

static void append_text(GString *out, const char *text, Escaping escaping) {
    if (escaping == ESCAPE_JSON) {
        json_auto_t *string = json_string(text);
        g_autofree char *quoted = json_dumps(string, JSON_FLAGS);
        g_string_append_len(out, quoted + 1, (gssize)strlen(quoted) - 2);
    } else if (escaping == ESCAPE_URL) {
        g_string_append_uri_escaped(out, text, nullptr, false);
    } else if (escaping == ESCAPE_MARKUP) {
        g_autofree char *escaped = g_markup_escape_text(text, -1);
        g_string_append(out, escaped);
    } else {
        for (; *text; text++)
            g_string_append_c(out,
                              escaping == ESCAPE_HEADER && g_ascii_iscntrl(*text) ? ' ' : *text);
    }
}

static void append_value(GString *out, const json_t *event, const Placeholder *placeholder,
                         Escaping escaping, bool quoted) {
    json_auto_t *value = look_up(event, placeholder);
    g_autofree char *text = template_value_text(value);
    g_autofree char *filtered = placeholder->filter ? escape_for_chat(text) : nullptr;
    bool whole_value = escaping == ESCAPE_JSON && !quoted;
    if (whole_value && !json_is_string(value)) {
        g_string_append(out, *text ? text : "null");
        return;
    }
    g_string_append(out, whole_value ? "\"" : "");
    append_text(out, filtered ? filtered : text, escaping);
    g_string_append(out, whole_value ? "\"" : "");
}

char *template_render(const char *template, Escaping escaping, const json_t *event) {
    GString *out = g_string_new(nullptr);
    g_auto(Placeholder) placeholder = {};
    bool quoted = false;
    for (; find_placeholder(template, &placeholder); template = placeholder.end) {
        for (const char *at = template; at < placeholder.start; at += 1 + (*at == '\\'))
            quoted ^= *at == '"';
        g_string_append_len(out, template, placeholder.start - template);
        append_value(out, event, &placeholder, escaping, quoted);
    }
    return g_string_free(g_string_append(out, template), false);
}

static VigilError *check_placeholder(const Placeholder *placeholder, const VigilSchema *schema,
                                     bool with_picture) {
    if (placeholder->filter && strcmp(placeholder->filter, "chat") != 0)
        return vigil_error_new("there is no filter '%s', only 'chat'", placeholder->filter);
    if (!strcmp(placeholder->field, "picture"))
        return with_picture
                   ? nullptr
                   : vigil_error_new("{{picture}} goes in a body, with the option `picture`");
    VigilField field;
    VIGIL_TRY(vigil_schema_require(schema, placeholder->field, VIGIL_TYPE_ANY, &field));
    if (strcmp(vigil_schema_name(schema, field), placeholder->field) != 0)
        return vigil_error_new("write '%s' as '%s'", placeholder->field,
                               vigil_schema_name(schema, field));
    if (vigil_schema_type(schema, field) == VIGIL_TYPE_BLOB)
        return vigil_error_new("to send '%s', set `picture: %s` and write {{picture}}",
                               placeholder->field, placeholder->field);
    return nullptr;
}

VigilError *template_check(const char *template, Escaping escaping, const VigilSchema *schema,
                           bool with_picture) {
    g_auto(Placeholder) placeholder = {};
    const char *rest = template;
    for (; find_placeholder(rest, &placeholder); rest = placeholder.end)
        VIGIL_TRY(check_placeholder(&placeholder, schema, with_picture));
    if (strstr(rest, "{{"))
        return vigil_error_new("a {{ has no }}");
    if (escaping != ESCAPE_JSON)
        return nullptr;
    g_autofree char *sample = template_render(template, escaping, nullptr);
    json_error_t failure;
    json_auto_t *parsed = json_loads(sample, JSON_DECODE_ANY, &failure);
    return parsed ? nullptr
                  : vigil_error_new("the body is not JSON (see its line %d); if it is plain text, "
                                    "set `content_type: text/plain`",
                                    failure.line);
}
