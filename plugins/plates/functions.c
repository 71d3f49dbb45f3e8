/* read_plate() and read_plates(): the shipped models from SQL, for stored frames. */
#include "finder.h"
#include "recogniser.h"
#include "region.h"

#include <vigil/function.h>

/* Loaded at the first call, and kept for the life of the process. */
static Finder finder = {.min_width = FINDER_MIN_WIDTH, .threshold = FINDER_THRESHOLD};
static Recogniser recogniser;

static void *load_models(void *unused) {
    VIGIL_TRY(finder_open(&finder, nullptr, "cpu"));
    return recogniser_open(&recogniser, nullptr, nullptr, "cpu");
}

/* Adds the best reading of each readable plate to `plates`, surest first. */
static VigilError *read_frame(const VigilValue *arguments, GArray *plates) {
    static GOnce once = G_ONCE_INIT;
    const VigilError *failure = g_once(&once, load_models, nullptr);
    if (failure)
        return vigil_error_new("%s", vigil_error_message(failure));
    VigilBlob *frame = arguments[0].blob;
    g_autoptr(GRegex) format = nullptr;
    VIGIL_TRY(
        region_format(arguments[1].type == VIGIL_TYPE_TEXT ? arguments[1].text : nullptr, &format));
    Scope scope;
    Detections found;
    VIGIL_TRY(scope_of(frame, (VigilBox){}, nullptr, &scope));
    VIGIL_TRY(finder_find(&finder, frame, &scope, &found));
    for (const Detection *plate = found.items; plate < found.items + found.count; plate++) {
        Readings readings;
        VIGIL_TRY(recogniser_read(&recogniser, frame, scope_box(&scope, plate), &plate->quad,
                                  format, &readings));
        if (readings_convince(&readings, RECOGNISER_MIN_CONFIDENCE, plate->score))
            g_array_append_val(plates, readings.items[0]);
    }
    g_array_sort(plates, reading_order);
    return nullptr;
}

static VigilError *read_plate(const VigilValue *arguments, VigilResult *result) {
    g_autoptr(GArray) plates = g_array_new(FALSE, FALSE, sizeof(VigilReading));
    VIGIL_TRY(read_frame(arguments, plates));
    if (plates->len)
        vigil_result_set(result, (VigilValue){VIGIL_TYPE_TEXT,
                                              .text = g_array_index(plates, VigilReading, 0).text});
    return nullptr;
}

static VigilError *read_plates(const VigilValue *arguments, VigilResult *result) {
    g_autoptr(GArray) plates = g_array_new(FALSE, FALSE, sizeof(VigilReading));
    VIGIL_TRY(read_frame(arguments, plates));
    g_autoptr(GString) json = g_string_new("[");
    for (unsigned i = 0; i < plates->len; i++) /* a reading has only letters and digits */
        g_string_append_printf(json, "%s\"%s\"", i ? "," : "",
                               g_array_index(plates, VigilReading, i).text);
    g_string_append_c(json, ']');
    vigil_result_set(result, (VigilValue){VIGIL_TYPE_TEXT, .text = json->str});
    return nullptr;
}

const VigilFunction vigil_function_read_plate = {
    .name = "read_plate",
    .summary = "The most confidently read plate in a picture, or null",
    .arguments = {{"frame", VIGIL_TYPE_BLOB}, {"region", VIGIL_TYPE_TEXT, .optional = true}},
    .result = VIGIL_TYPE_TEXT,
    .call = read_plate,
};

const VigilFunction vigil_function_read_plates = {
    .name = "read_plates",
    .summary = "Every readable plate in a picture, as a JSON array for json_each()",
    .arguments = {{"frame", VIGIL_TYPE_BLOB}, {"region", VIGIL_TYPE_TEXT, .optional = true}},
    .result = VIGIL_TYPE_TEXT,
    .call = read_plates,
};
