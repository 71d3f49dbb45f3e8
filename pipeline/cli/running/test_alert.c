/* `--test-alert`: proves a set-up without waiting for a car. */
#include "running/report.h"

enum { PICTURE_WIDTH = 320, PICTURE_HEIGHT = 180 };

typedef struct {
    char *id;
    VigilBlob *picture;
    int sent;
} TestAlert;

static VigilError *make_picture(VigilBlob **picture) {
    uint8_t *pixels = g_malloc(PICTURE_WIDTH * PICTURE_HEIGHT);
    for (int i = 0; i < PICTURE_WIDTH * PICTURE_HEIGHT; i++)
        pixels[i] = i % PICTURE_WIDTH / 40 * 36; /* grey bars */
    VigilPlanes planes = {
        VIGIL_PLANES_GREY, PICTURE_WIDTH, PICTURE_HEIGHT, {pixels}, {PICTURE_WIDTH}};
    return vigil_frame_wrap(&planes, g_free, pixels, picture);
}

static bool fill(void *data, const char *stage, VigilTuple *tuple) {
    TestAlert *alert = data;
    const VigilSchema *schema = vigil_tuple_schema(tuple);
    if (vigil_schema_find(schema, "entry") == VIGIL_FIELD_NONE)
        return false;
    const struct {
        const char *name;
        VigilValue value;
    } fields[] = {
        {"event", {VIGIL_TYPE_TEXT, .text = "alert"}},
        {"id", {VIGIL_TYPE_TEXT, .text = alert->id}},
        {"plate", {VIGIL_TYPE_TEXT, .text = "TEST123"}},
        {"confidence", {VIGIL_TYPE_DOUBLE, .number = 1}},
        {"box", {VIGIL_TYPE_BOX, .box = {0, 0, PICTURE_WIDTH, PICTURE_HEIGHT}}},
        {"list", {VIGIL_TYPE_TEXT, .text = "test"}},
        {"entry", {VIGIL_TYPE_TEXT, .text = "TEST123"}},
        {"match", {VIGIL_TYPE_TEXT, .text = "exact"}},
        {"note", {VIGIL_TYPE_TEXT, .text = "A test alert from Vigil"}},
        {"details", {VIGIL_TYPE_TEXT, .text = "{}"}},
        {"direction", {VIGIL_TYPE_TEXT, .text = "unknown"}},
        {"frame", {VIGIL_TYPE_BLOB, .blob = alert->picture}},
        {"crop", {VIGIL_TYPE_BLOB, .blob = alert->picture}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        VigilField field = vigil_schema_find(schema, fields[i].name);
        if (vigil_schema_type(schema, field) == fields[i].value.type)
            vigil_tuple_set(tuple, field, &fields[i].value);
    }
    vigil_log(VIGIL_LOG_INFO, "sending a test alert to %s", stage);
    alert->sent++;
    return true;
}

int send_test_alert(VigilPipeline *pipeline) {
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *id = g_strconcat("test-", unique, nullptr);
    TestAlert alert = {id};
    VigilError *error = make_picture(&alert.picture);
    if (error)
        return cli_fail(error, EXIT_FAILED);
    vigil_pipeline_try_sinks(pipeline, fill, &alert);
    vigil_blob_unref(alert.picture);
    if (!alert.sent)
        return cli_fail(vigil_error_new("no sink reads a watchlist's alerts"), EXIT_USAGE);
    VigilStatus *status = vigil_pipeline_status(pipeline);
    bool failed = status->failed;
    vigil_status_free(status);
    return failed ? EXIT_FAILED : EXIT_DONE;
}
