#include "probes.h"

#include <pthread.h>
#include <string.h>

static pthread_mutex_t logs_lock = PTHREAD_MUTEX_INITIALIZER;
static GTree *logs; /* "STAGE/CAMERA" to GString */

static void free_log(void *log) {
    g_string_free(log, true);
}

static int compare_names(gconstpointer a, gconstpointer b, gpointer unused) {
    return strcmp(a, b);
}

void log_entry(const char *stage, const char *camera, const char *format, ...) {
    g_autofree char *name = g_strconcat(stage, "/", camera, nullptr);
    pthread_mutex_lock(&logs_lock);
    GString *log = g_tree_lookup(logs, name);
    if (log)
        g_string_append_c(log, ' ');
    else
        g_tree_insert(logs, g_strdup(name), log = g_string_new(nullptr));
    va_list values;
    va_start(values, format);
    g_string_append_vprintf(log, format, values);
    va_end(values);
    pthread_mutex_unlock(&logs_lock);
}

static gboolean append_log(gpointer name, gpointer log, gpointer all) {
    g_string_append_printf(all, "%s: %s\n", (char *)name, ((GString *)log)->str);
    return false;
}

char *rig_log(const char *name) {
    GString *text = g_string_new(nullptr);
    pthread_mutex_lock(&logs_lock);
    const GString *log = name ? g_tree_lookup(logs, name) : nullptr;
    if (log)
        g_string_append(text, log->str);
    else if (!name)
        g_tree_foreach(logs, append_log, text);
    pthread_mutex_unlock(&logs_lock);
    return g_string_free(text, false);
}

void assert_log(const char *name, const char *expected) {
    g_autofree char *log = rig_log(name);
    assert_string_equal(log, expected);
}

static void stay_quiet(VigilLogLevel level, const char *line, void *unused) {}

VigilError *rig_new(Rig *rig, const char *yaml, int threads) {
    vigil_log_set_handler(stay_quiet, nullptr);
    memset(&seen, 0, sizeof seen);
    g_clear_pointer(&logs, g_tree_unref);
    logs = g_tree_new_full(compare_names, nullptr, g_free, free_log);
    *rig = (Rig){};
    assert_ok(vigil_registry_new(&rig->registry));
    assert_ok(vigil_registry_add(rig->registry, &probes));
    VigilNode *config = nullptr;
    VigilError *error = vigil_node_parse("test.yaml", yaml, nullptr, &config);
    if (!error)
        error = vigil_pipeline_new(rig->registry, config, &(VigilSettings){.threads = threads},
                                   &rig->pipeline);
    if (error)
        rig_free(rig);
    return error;
}

VigilError *rig_reload(Rig *rig, const char *yaml) {
    VigilNode *config = nullptr;
    VIGIL_TRY(vigil_node_parse("test.yaml", yaml, nullptr, &config));
    return vigil_pipeline_reload(rig->pipeline, config);
}

void rig_free(Rig *rig) {
    vigil_pipeline_free(rig->pipeline);
    vigil_registry_free(rig->registry);
    assert_int_equal(seen.blobs_alive, 0);
    assert_int_equal(seen.broken_promises, 0);
    assert_int_equal(seen.opened, seen.closed);
}

void rig_run(const char *yaml, int threads) {
    Rig rig;
    assert_ok(rig_new(&rig, yaml, threads));
    assert_ok(vigil_pipeline_start(rig.pipeline));
    if (!vigil_pipeline_wait(rig.pipeline, 120))
        fail_msg("deadlock on %d threads in\n%s", threads, yaml);
    rig_free(&rig);
}

VigilStageStatus rig_counters(const Rig *rig, const char *stage) {
    VigilStatus *status = vigil_pipeline_status(rig->pipeline);
    VigilStageStatus found = {};
    for (int i = 0; i < status->stage_count; i++)
        if (strcmp(status->stages[i].name, stage) == 0)
            found = status->stages[i];
    vigil_status_free(status);
    assert_non_null(found.op);
    return found;
}
