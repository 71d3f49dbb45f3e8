/* A pipeline's life: building it, starting it, and supervising its sources to the end. */
#include "engine/pipeline.h"

#include <string.h>

constexpr int64_t TIMER_INTERVAL = NANOSECONDS / 4;

static void clear_listener(void *listener) {
    g_free(((Listener *)listener)->stream);
}

VigilError *vigil_pipeline_new(VigilRegistry *registry, VigilNode *config,
                               const VigilSettings *given, VigilPipeline **result) {
    VigilSettings settings = given ? *given : (VigilSettings){};
    VigilPipeline *pipeline = g_new(VigilPipeline, 1);
    *pipeline = (VigilPipeline){
        .environment = {registry, pipeline, settings.threads, settings.explain},
        .without_sinks = settings.without_sinks,
        .listeners = g_array_new(false, false, sizeof(Listener)),
    };
    g_array_set_clear_func(pipeline->listeners, clear_listener);
    VigilError *error =
        settings.threads < 0 || settings.threads > MAX_THREADS
            ? vigil_error_new("the number of threads must be between 1 and %d", MAX_THREADS)
            : graph_new(config, &pipeline->environment, settings.without_sinks, nullptr,
                        &pipeline->graph);
    vigil_node_free(config);
    scheduler_init(&pipeline->scheduler, pipeline->graph);
    pipeline->scheduler.standby = settings.standby;
    if (error)
        vigil_pipeline_free(pipeline);
    else
        *result = pipeline;
    return error;
}

void vigil_pipeline_free(VigilPipeline *pipeline) {
    if (!pipeline)
        return;
    if (pipeline->has_supervisor) {
        vigil_pipeline_stop(pipeline);
        pthread_join(pipeline->supervisor, nullptr);
    }
    graph_free(pipeline->graph);
    g_array_unref(pipeline->listeners);
    g_free(pipeline);
}

VigilError *vigil_pipeline_listen(VigilPipeline *pipeline, const char *stream,
                                  VigilListener listener, void *data) {
    if (pipeline->has_supervisor)
        return vigil_error_new("listen before the pipeline starts");
    VIGIL_TRY(graph_add_listener(pipeline->graph, &pipeline->environment, stream, listener, data));
    g_array_append_val(pipeline->listeners, ((Listener){g_strdup(stream), listener, data}));
    return nullptr;
}

void *vigil_pipeline_state(VigilPipeline *pipeline, const char *stage,
                           const VigilOperator *expected) {
    const Vertex *vertex = g_hash_table_lookup(pipeline->graph->by_name, stage);
    return vertex && strcmp(vertex->stage->op->name, expected->name) == 0 ? vertex->stage->state
                                                                          : nullptr;
}

/* Locked. Finite sources start a few at a time, the others at once. */
static void start_sources(const VigilPipeline *pipeline) {
    int places = MAX(4, 2 * pipeline->environment.threads);
    for (guint i = 0; i < pipeline->graph->vertices->len; i++) {
        const VigilStage *stage = graph_vertex(pipeline->graph, i)->stage;
        VigilSource *source = stage->source;
        if (!source || source->on_standby)
            continue;
        if (source->phase == SOURCE_WAITING && !source->stopping && (!stage->batch || places > 0))
            source_start(source);
        places -= stage->batch && source->phase == SOURCE_RUNNING;
    }
}

/* Locked. True once the run is over. */
static bool tend_sources(VigilPipeline *pipeline, bool *stop_passed_on) {
    Scheduler *scheduler = &pipeline->scheduler;
    if (pipeline->stopping && !*stop_passed_on) {
        *stop_passed_on = true;
        pthread_mutex_unlock(&scheduler->lock);
        interrupt_sources(pipeline->graph, nullptr);
        pthread_mutex_lock(&scheduler->lock);
    }
    start_sources(pipeline);
    int64_t now = monotonic_now();
    for (GList *link = scheduler->cameras.head; link; link = link->next)
        camera_tick_if_silent(link->data, now);
    return reap_sources(pipeline->graph, nullptr) && (pipeline->stopping || !scheduler->standby);
}

static void *supervise(void *data) {
    VigilPipeline *pipeline = data;
    Scheduler *scheduler = &pipeline->scheduler;
    bool stop_passed_on = false;
    pthread_mutex_lock(&scheduler->lock);
    while (pipeline->phase == PIPELINE_CHANGING || !tend_sources(pipeline, &stop_passed_on))
        scheduler_wait_until(scheduler, &scheduler->changed, monotonic_now() + TIMER_INTERVAL);
    pipeline->phase = PIPELINE_CLOSING;
    retire_stages(scheduler, nullptr);
    pthread_mutex_unlock(&scheduler->lock);
    scheduler_stop(scheduler);

    pthread_mutex_lock(&scheduler->lock);
    pipeline->phase = PIPELINE_ENDED;
    pipeline->ended_at = monotonic_now();
    pthread_cond_broadcast(&scheduler->changed);
    pthread_mutex_unlock(&scheduler->lock);
    return nullptr;
}

VigilError *vigil_pipeline_start(VigilPipeline *pipeline) {
    Scheduler *scheduler = &pipeline->scheduler;
    if (pipeline->has_supervisor)
        return vigil_error_new("a pipeline runs once");
    VigilError *error = open_stages(scheduler, pipeline->graph);
    if (error) {
        close_stages(scheduler, pipeline->graph, nullptr);
        return error;
    }
    scheduler_start(scheduler, pipeline->environment.threads);
    pthread_mutex_lock(&scheduler->lock);
    pipeline->phase = PIPELINE_RUNNING;
    pipeline->started_at = monotonic_now();
    pthread_mutex_unlock(&scheduler->lock);
    pipeline->supervisor = thread_start(supervise, pipeline);
    pipeline->has_supervisor = true;
    return nullptr;
}

void vigil_pipeline_stop(VigilPipeline *pipeline) {
    pthread_mutex_lock(&pipeline->scheduler.lock);
    pipeline->stopping = true;
    pthread_cond_broadcast(&pipeline->scheduler.changed);
    pthread_mutex_unlock(&pipeline->scheduler.lock);
}

bool vigil_pipeline_wait(VigilPipeline *pipeline, double seconds) {
    Scheduler *scheduler = &pipeline->scheduler;
    int64_t deadline = deadline_in(seconds < 0 ? G_MAXDOUBLE : seconds);
    pthread_mutex_lock(&scheduler->lock);
    bool runs;
    do
        runs = pipeline->phase != PIPELINE_NEW && pipeline->phase != PIPELINE_ENDED;
    while (runs && scheduler_wait_until(scheduler, &scheduler->changed, deadline));
    pthread_mutex_unlock(&scheduler->lock);
    return !runs;
}
