#include "archive/plates.h"
#include "archive/index.h"

#include <string.h>
#include <vigil/plate.h>

constexpr double LIKELY_READING = 0.02;
#define WILDCARDS "*?"

enum { PATTERN_SIZE = 2 * VIGIL_PLATE_SIZE };

static void to_shape(char *text) {
    static const char letters[] = "OQDIZSGB", digits[] = "00012568";
    for (; *text; text++) {
        const char *letter = strchr(letters, *text);
        if (letter)
            *text = digits[letter - letters];
    }
}

static void add_shape(GString *shapes, const char *plate) {
    char shape[VIGIL_PLATE_SIZE], quoted[VIGIL_PLATE_SIZE + 2];
    if (!plate || !vigil_plate_normalise(plate, shape))
        return;
    to_shape(shape);
    g_snprintf(quoted, sizeof quoted, "\"%s\"", shape);
    if (!strstr(shapes->str, quoted))
        g_string_append(g_string_append(shapes, shapes->len > 1 ? "," : ""), quoted);
}

static void call_shapes(sqlite3_context *context, int count, sqlite3_value **arguments) {
    GString *shapes = g_string_new("[");
    add_shape(shapes, (const char *)sqlite3_value_text(arguments[0]));
    VigilReading readings[VIGIL_MAX_READINGS];
    int found = vigil_readings_parse((const char *)sqlite3_value_text(arguments[1]), readings);
    for (int i = 0; i < found; i++)
        if (readings[i].probability >= LIKELY_READING)
            add_shape(shapes, readings[i].text);
    sqlite3_result_text(context, g_string_free(g_string_append_c(shapes, ']'), false), -1, g_free);
}

static void call_folded(sqlite3_context *context, int count, sqlite3_value **arguments) {
    const char *text = (const char *)sqlite3_value_text(arguments[0]);
    char plate[VIGIL_PLATE_SIZE];
    if (!text || !vigil_plate_normalise(text, plate))
        return;
    vigil_plate_fold(plate);
    sqlite3_result_text(context, plate, -1, SQLITE_TRANSIENT);
}

void plates_install(sqlite3 *db) {
    int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS;
    sqlite3_create_function(db, "plate_shapes", 2, flags, nullptr, call_shapes, nullptr, nullptr);
    sqlite3_create_function(db, "plate_folded", 1, flags, nullptr, call_folded, nullptr, nullptr);
}

/* Normalises what lies between the wildcards, and counts it. */
static bool normalise_pattern(const char *typed, GString *pattern, size_t *characters) {
    for (const char *at = typed; *at;) {
        size_t length = strcspn(at, WILDCARDS);
        /* The extra letter lets a part that is all punctuation come out empty, and not fail. */
        g_autofree char *part = g_strdup_printf("A%.*s", (int)length, at);
        char plate[VIGIL_PLATE_SIZE];
        if (!vigil_plate_normalise(part, plate))
            return false;
        g_string_append(pattern, plate + 1);
        *characters += strlen(plate + 1);
        at += length;
        if (*at)
            g_string_append_c(pattern, *at++);
    }
    return pattern->len > 0 && pattern->len < PATTERN_SIZE;
}

VigilError *vigil_archive_plate_search(const char *table, const char *pattern, bool exact,
                                       VigilPlateSearch *search) {
    VIGIL_TRY(vigil_archive_check_table_name(table));
    g_autoptr(GString) wanted = g_string_new(nullptr);
    size_t characters = 0;
    if (!normalise_pattern(pattern, wanted, &characters))
        return vigil_error_new("'%s' is not a plate; use up to 14 letters and digits, with * for "
                               "any characters and ? for any one",
                               pattern);
    vigil_plate_fold(wanted->str);
    g_autofree char *fits = sql_format("plate_folded(\"%w\".plate) GLOB %Q", table, wanted->str);
    g_snprintf(search->match, sizeof search->match, "iif(%s, 'exact', 'possible')", fits);

    /* So loose a pattern fits so many rows that walking the table finds a page of them sooner. */
    if (characters < 2 && strchr(wanted->str, '*')) {
        g_strlcpy(search->condition, fits, sizeof search->condition);
        return nullptr;
    }
    to_shape(wanted->str);
    sqlite3_snprintf(sizeof search->condition, search->condition,
                     "(\"%w\"._rowid_ IN (SELECT id FROM \"%w" PLATE_SHAPES
                     "\" WHERE shape GLOB %Q) AND %s)",
                     table, table, wanted->str, exact ? fits : "1");
    return nullptr;
}
