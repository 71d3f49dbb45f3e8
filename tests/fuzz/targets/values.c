/* Single values as people type them. What Vigil writes, it must read back. */
#include "fuzz.h"

#include <vigil/archive.h>
#include <vigil/log.h>
#include <vigil/plate.h>
#include <vigil/text.h>

static void check_value(const char *text, VigilType type) {
    VigilValue value, again;
    if (!succeeds(vigil_value_parse(text, type, &value)))
        return;
    g_autofree char *json = vigil_value_json(&value), *written = vigil_value_format(&value);
    check_json(json);
    must(vigil_value_parse(written, type, &again));
}

static void check_units(const char *text) {
    double seconds;
    int64_t size;
    if (succeeds(vigil_duration_parse(text, &seconds)))
        g_assert_true(seconds >= 0 && seconds <= G_MAXDOUBLE);
    if (succeeds(vigil_size_parse(text, &size)))
        g_assert_cmpint(size, >=, 0);
    VigilTime time;
    succeeds(vigil_time_parse(text, "Europe/Madrid", &time));
}

static void check_plates(const char *text) {
    char plate[VIGIL_PLATE_SIZE], again[VIGIL_PLATE_SIZE];
    if (vigil_plate_normalise(text, plate)) {
        g_assert_true(vigil_plate_normalise(plate, again));
        g_assert_cmpstr(plate, ==, again);
    }
    VigilReading readings[VIGIL_MAX_READINGS];
    char written[VIGIL_READINGS_TEXT_SIZE];
    int count = vigil_readings_parse(text, readings);
    vigil_readings_format(readings, count, written);
    g_assert_cmpint(vigil_readings_parse(written, readings), ==, count);
    VigilPlateSearch search;
    succeeds(vigil_archive_plate_search("visits", text, false, &search));
}

void fuzz_values(const uint8_t *bytes, size_t length) {
    /* Not only UTF-8: a command line holds any bytes. */
    g_autofree char *text = g_strndup(length ? (const char *)bytes : "", length);
    for (VigilType type = VIGIL_TYPE_BOOL; type < VIGIL_TYPE_BLOB; type++)
        check_value(text, type);
    check_units(text);
    check_plates(text);
    g_free(vigil_secret_scrub(text));
    g_free(vigil_text_csv_cell(text));
    g_autofree char *printable = vigil_text_printable(text);
    g_assert_null(strpbrk(printable, "\n\r\033"));
}
