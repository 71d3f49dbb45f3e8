#include "core/error.h"

#include <glib.h>
#include <string.h>
#include <vigil/log.h>

struct VigilError {
    GString *message;
    size_t place_length; /* of the leading "FILE:LINE: ", if there is one */
};

/* Messages quote their input, and the cause may stand before or after it. */
static void cut_the_middle(char *text) {
    enum { KEPT_AT_EACH_END = 1000 };
    glong length = g_utf8_strlen(text, -1);
    if (length > 2 * KEPT_AT_EACH_END + 10) {
        const char *tail = g_utf8_offset_to_pointer(text, length - KEPT_AT_EACH_END);
        memmove(g_stpcpy(g_utf8_offset_to_pointer(text, KEPT_AT_EACH_END), "…"), tail,
                strlen(tail) + 1);
    }
}

/* Takes `text`. Returns how many bytes it added. */
static size_t insert(VigilError *error, char *text) {
    g_autofree char *scrubbed = vigil_secret_scrub(text);
    cut_the_middle(scrubbed);
    g_string_insert(error->message, (gssize)error->place_length, scrubbed);
    g_free(text);
    return strlen(scrubbed);
}

VigilError *vigil_error_new(const char *format, ...) {
    VigilError *error = g_new0(VigilError, 1);
    error->message = g_string_new(nullptr);
    va_list values;
    va_start(values, format);
    insert(error, g_strdup_vprintf(format, values));
    va_end(values);
    return error;
}

VigilError *vigil_error_prefix(VigilError *error, const char *format, ...) {
    if (!error)
        return nullptr;
    insert(error, g_strdup(": "));
    va_list values;
    va_start(values, format);
    insert(error, g_strdup_vprintf(format, values));
    va_end(values);
    return error;
}

VigilError *error_locate(VigilError *error, const char *file, int line) {
    if (error && *file && !error->place_length)
        error->place_length = insert(error, g_strdup_printf("%s:%d: ", file, line));
    return error;
}

const char *vigil_error_message(const VigilError *error) {
    return error->message->str;
}

void vigil_error_free(VigilError *error) {
    if (!error)
        return;
    g_string_free(error->message, true);
    g_free(error);
}
