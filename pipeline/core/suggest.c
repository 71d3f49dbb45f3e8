#include "core/suggest.h"

#include <stdint.h>
#include <string.h>

enum { LONGEST_NAME = 64 };

static size_t edit_distance(const char *a, const char *b) {
    size_t length = strlen(b);
    if (length > LONGEST_NAME)
        return SIZE_MAX;
    size_t row[LONGEST_NAME + 1];
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replace = diagonal + (g_ascii_tolower(*a) != g_ascii_tolower(b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replace, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

char *suggest(const char *wrong, const GPtrArray *names, const char *lead) {
    const char *nearest = nullptr;
    size_t too_far = strlen(wrong) < 5 ? 2 : 3;
    for (guint i = 0; i < names->len; i++) {
        size_t distance = edit_distance(wrong, names->pdata[i]);
        if (distance < too_far) {
            too_far = distance;
            nearest = names->pdata[i];
        }
    }
    if (nearest)
        return g_strdup_printf("did you mean '%s'?", nearest);

    GString *list = g_string_new(lead);
    for (guint i = 0; i < names->len; i++)
        g_string_append_printf(list, "%s %s", i ? "," : ":", (const char *)names->pdata[i]);
    if (!names->len)
        g_string_append(list, ": none");
    return g_string_free(list, false);
}
