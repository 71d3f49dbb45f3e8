/* A running stage: its instances, and the reporting of its failures. */
#include "engine/stage.h"

#include <inttypes.h>
#include <string.h>

enum { REPEAT_SECONDS = 10 }; /* an error that every frame repeats is logged this often */

VigilError *instance_open(VigilStage *stage, const char *camera, Instance **result) {
    if (!stage->is_set_up)
        return vigil_error_new("its config lacks a setting");
    Instance *instance = g_malloc0(sizeof *instance + stage->op->state_size);
    memcpy(instance->state, stage->state, stage->op->state_size);
    VigilError *error = stage->op->open ? stage->op->open(instance->state, stage, camera) : nullptr;
    if (error)
        instance_close(stage, instance);
    else
        *result = instance;
    return error;
}

void instance_flush(VigilStage *stage, Instance *instance) {
    if (instance && instance->unflushed) {
        instance->unflushed = false;
        vigil_stage_report(stage, stage->op->flush(instance->state));
    }
}

void instance_close(VigilStage *stage, Instance *instance) {
    instance_flush(stage, instance);
    if (instance && stage->op->close)
        stage->op->close(instance->state);
    g_free(instance);
}

static Instance *take_spare(VigilStage *stage) {
    Instance *instance = atomic_exchange(&stage->first_spare, nullptr);
    if (instance)
        return instance;
    GPtrArray *spares = stage->spare_instances;
    pthread_mutex_lock(&stage->lock);
    instance = spares->len ? g_ptr_array_steal_index_fast(spares, spares->len - 1) : nullptr;
    pthread_mutex_unlock(&stage->lock);
    return instance;
}

VigilError *instance_borrow(VigilStage *stage, Instance **instance) {
    *instance = take_spare(stage);
    return *instance ? nullptr : instance_open(stage, nullptr, instance);
}

void instance_return(VigilStage *stage, Instance *instance) {
    instance = atomic_exchange(&stage->first_spare, instance);
    if (!instance)
        return;
    pthread_mutex_lock(&stage->lock);
    g_ptr_array_add(stage->spare_instances, instance);
    pthread_mutex_unlock(&stage->lock);
}

void stage_close_spares(VigilStage *stage) {
    for (Instance *instance; (instance = take_spare(stage));)
        instance_close(stage, instance);
}

static const VigilValue *named(const VigilTuple *tuple, const char *name, VigilType type) {
    const VigilValue *value =
        vigil_tuple_value(tuple, vigil_schema_find(vigil_tuple_schema(tuple), name));
    return value->type == type ? value : nullptr;
}

static const char *origin(const VigilTuple *tuple) {
    const VigilValue *file = named(tuple, "file", VIGIL_TYPE_TEXT);
    const char *camera = vigil_tuple_text(tuple, VIGIL_FIELD_CAMERA);
    return file ? file->text : camera ? camera : "a tuple";
}

char *describe_tuple(const VigilTuple *tuple) {
    const VigilValue *still = named(tuple, "still", VIGIL_TYPE_BOOL);
    const VigilValue *number = named(tuple, "number", VIGIL_TYPE_INT);
    char time[VIGIL_TIME_TEXT_SIZE];
    if (still && still->boolean && named(tuple, "file", VIGIL_TYPE_TEXT))
        return g_strdup(origin(tuple));
    if (number)
        return g_strdup_printf("%s frame %" PRId64, origin(tuple), number->integer);
    return g_strdup_printf("%s at %s", origin(tuple),
                           vigil_time_format(vigil_tuple_time(tuple, VIGIL_FIELD_TIME), time));
}

/* Counts a failure. True if it should also be logged. */
static bool note_failure(VigilStage *stage, const char *message) {
    count(&stage->failed, 1);
    int64_t now = g_get_monotonic_time();
    pthread_mutex_lock(&stage->lock);
    bool is_news = g_strcmp0(stage->last_error, message) != 0 ||
                   now - stage->last_error_logged > REPEAT_SECONDS * VIGIL_SECOND;
    if (is_news) {
        g_free(stage->last_error);
        stage->last_error = g_strdup(message);
        stage->last_error_logged = now;
    }
    pthread_mutex_unlock(&stage->lock);
    return is_news;
}

void vigil_stage_report(VigilStage *stage, VigilError *error) {
    if (!error)
        return;
    const char *message = vigil_error_message(error);
    bool names_stage = g_str_has_prefix(message, stage->name);
    if (note_failure(stage, message))
        vigil_log(VIGIL_LOG_ERROR, "%s%s%s", names_stage ? "" : stage->name,
                  names_stage ? "" : ": ", message);
    vigil_error_free(error);
}

void stage_report_tuple(VigilStage *stage, const VigilTuple *tuple, VigilError *error) {
    g_autofree char *cause = g_strdup(vigil_error_message(error));
    if (!g_str_has_prefix(cause, origin(tuple)))
        error = vigil_error_prefix(error, "%s", origin(tuple));
    bool names_origin = strcmp(cause, vigil_error_message(error)) == 0;
    if (note_failure(stage, vigil_error_message(error))) {
        g_autofree char *place = describe_tuple(tuple);
        vigil_log(VIGIL_LOG_ERROR, "%s%s%s (in %s)", names_origin ? "" : place,
                  names_origin ? "" : ": ", cause, stage->name);
    }
    vigil_error_free(error);
}
