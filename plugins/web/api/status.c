/* How the pipeline is doing, for the page and for Prometheus. */
#include "site.h"

VigilError *get_health(Request *request) {
    return reply_bytes(request, "text/plain", g_bytes_new_static("ok\n", 3));
}

VigilError *get_site(Request *request) {
    const Site *site = request->site;
    return reply_json(request, json_pack("{sbsbsb}", "live", site->pipeline != nullptr, "archive",
                                         site->archive_folder != nullptr, "zones",
                                         site->zones_file != nullptr));
}

static json_t *describe_stage(const VigilStageStatus *stage) {
    json_t *outputs = json_object();
    for (int i = 0; i < stage->output_count; i++) {
        json_t *readers = json_array();
        for (const char *const *reader = stage->outputs[i].readers; *reader; reader++)
            json_array_append_new(readers, json_text(*reader));
        json_object_set_new(outputs, stage->outputs[i].name, readers);
    }
    return json_pack("{so ss so sI sI sI sI sI sf so}", "name", json_text(stage->name), "operator",
                     stage->op->name, "outputs", outputs, "received", (json_int_t)stage->received,
                     "emitted", (json_int_t)stage->emitted, "discarded",
                     (json_int_t)stage->discarded, "shed", (json_int_t)stage->shed, "failed",
                     (json_int_t)stage->failed, "seconds", stage->seconds, "last_error",
                     json_text(stage->last_error));
}

/* Owned. With no pipeline, its lists are empty. */
static json_t *describe_pipeline(Site *site) {
    g_autoptr(VigilStatus) owned = site->pipeline ? vigil_pipeline_status(site->pipeline) : nullptr;
    static const VigilStatus none;
    const VigilStatus *status = owned ? owned : &none;
    json_t *stages = json_array();
    for (int i = 0; i < status->stage_count; i++)
        json_array_append_new(stages, describe_stage(&status->stages[i]));
    return json_pack("{sf sI sI sI so so}", "seconds", status->seconds, "frames",
                     (json_int_t)status->frames, "failed", (json_int_t)status->failed,
                     "bytes_in_flight", (json_int_t)status->bytes_in_flight, "stages", stages,
                     "cameras", describe_cameras(site, status));
}

VigilError *get_pipeline(Request *request) {
    return reply_json(request, describe_pipeline(request->site));
}

/* A metric is one key of the pipeline's description, or of each item in one of its lists. A name
 * that ends in _total is a counter. */
typedef struct {
    const char *name, *list, *key, *help;
} Metric;

static const Metric metrics[] = {
    {"uptime_seconds", nullptr, "seconds", "Time since the pipeline started"},
    {"frames_total", nullptr, "frames", "Frames that entered"},
    {"in_flight_bytes", nullptr, "bytes_in_flight", "Bytes of the frames being worked on"},
    {"stage_received_total", "stages", "received", "Tuples that reached a stage"},
    {"stage_emitted_total", "stages", "emitted", "Tuples that left a stage"},
    {"stage_discarded_total", "stages", "discarded", "Tuples that a stage discarded"},
    {"stage_shed_total", "stages", "shed", "Frames dropped under overload"},
    {"stage_failed_total", "stages", "failed", "Failures in a stage"},
    {"stage_seconds_total", "stages", "seconds", "Time spent in a stage"},
    {"camera_up", "cameras", "state", "1 if the camera is up, 0 if starting, down or frozen"},
    {"camera_frames_total", "cameras", "frames", "Frames from a camera"},
    {"camera_shed_total", "cameras", "shed", "A camera's frames dropped under overload"},
    {"camera_frame_age_seconds", "cameras", "age", "Time since a camera's last frame"},
};

static void append_sample(GString *text, const Metric *metric, const json_t *item) {
    g_string_append_printf(text, "vigil_%s", metric->name);
    if (metric->list) {
        bool is_stage = strcmp(metric->list, "stages") == 0;
        g_autoptr(GString) label =
            g_string_new(json_string_value(json_object_get(item, is_stage ? "name" : "id")));
        g_string_replace(label, "\\", "\\\\", 0);
        g_string_replace(label, "\"", "\\\"", 0);
        g_string_replace(label, "\n", "\\n", 0);
        g_string_append_printf(text, "{%s=\"%s\"}", is_stage ? "stage" : "camera", label->str);
    }
    const json_t *value = json_object_get(item, metric->key);
    double number = json_is_string(value) ? strcmp(json_string_value(value), "up") == 0
                                          : json_number_value(value);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_printf(text, " %s\n", g_ascii_formatd(digits, sizeof digits, "%.15g", number));
}

VigilError *get_metrics(Request *request) {
    json_auto_t *pipeline = describe_pipeline(request->site);
    GString *text = g_string_new(nullptr);
    for (const Metric *metric = metrics; metric < metrics + G_N_ELEMENTS(metrics); metric++) {
        g_string_append_printf(text, "# HELP vigil_%s %s\n# TYPE vigil_%s %s\n", metric->name,
                               metric->help, metric->name,
                               g_str_has_suffix(metric->name, "_total") ? "counter" : "gauge");
        const json_t *items = metric->list ? json_object_get(pipeline, metric->list) : nullptr;
        if (!items)
            append_sample(text, metric, pipeline);
        for (size_t i = 0; i < json_array_size(items); i++)
            append_sample(text, metric, json_array_get(items, i));
    }
    return reply_bytes(request, "text/plain; version=0.0.4; charset=utf-8",
                       g_string_free_to_bytes(text));
}
