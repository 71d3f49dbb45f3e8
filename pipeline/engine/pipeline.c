/* A pipeline's life: opening its stages, supervising its sources, reloading and closing. */
#include "engine/pipeline.h"
#include "engine/output.h"

#include <string.h>

#define TIMER_INTERVAL (NANOSECONDS / 4)

typedef struct {
    char *stream;
    VigilListener listener;
    void *data;
} Listener;

static void clear_listener(void *listener) {
    g_free(((Listener *)listener)->stream);
}

VigilError *vigil_pipeline_new(VigilRegistry *registry, VigilNode *config,
                               const VigilSettings *given, VigilPipeline **result) {
    VigilSettings settings = given ? *given : (VigilSettings){0};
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
            : graph_new(config, &pipeline->environment, settings.without_sinks, NULL,
                        &pipeline->graph);
    vigil_node_free(config);
    scheduler_init(&pipeline->scheduler, pipeline->graph);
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
        pthread_join(pipeline->supervisor, NULL);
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
    return NULL;
}

void *vigil_pipeline_state(VigilPipeline *pipeline, const char *stage,
                           const VigilOperator *expected) {
    const Vertex *vertex = g_hash_table_lookup(pipeline->graph->by_name, stage);
    return vertex && strcmp(vertex->stage->op->name, expected->name) == 0 ? vertex->stage->state
                                                                          : NULL;
}

static VigilError *open_stage(Scheduler *scheduler, VigilStage *stage) {
    const VigilOperator *op = stage->op;
    if (op->run || op->concurrency == VIGIL_SINGLE)
        VIGIL_TRY(
            vigil_error_prefix(instance_open(stage, NULL, &stage->single), "%s", stage->name));
    if (op->blocking && !op->run)
        stage->thread = blocking_start(scheduler, stage);
    pthread_mutex_lock(&scheduler->lock);
    stage->source = op->run ? source_new(scheduler, stage) : NULL;
    pthread_mutex_unlock(&scheduler->lock);
    stage->is_open = true;
    return NULL;
}

static void close_stage(Scheduler *scheduler, VigilStage *stage) {
    pthread_mutex_lock(&scheduler->lock);
    g_clear_pointer(&stage->source, source_free);
    pthread_mutex_unlock(&scheduler->lock);
    g_clear_pointer(&stage->thread, blocking_stop);
    instance_close(stage, g_steal_pointer(&stage->single));
    stage_close_spares(stage);
    stage->is_open = stage->retiring = false;
}

/* Opens those that are not open yet. */
static VigilError *open_stages(Scheduler *scheduler, const Graph *graph) {
    for (guint i = 0; i < graph->vertices->len; i++) {
        const Vertex *vertex = graph_vertex(graph, i);
        if (!vertex->stage->is_open && !vertex->muted)
            VIGIL_TRY(open_stage(scheduler, vertex->stage));
        if (vertex->stage->op->run && !vertex->read_outputs)
            vigil_log(VIGIL_LOG_WARNING, "nothing reads the source '%s'", vertex->stage->name);
    }
    return NULL;
}

/* In all of these, `kept` is the graph whose stages are left alone, or NULL for none. */
static bool leaves(const VigilStage *stage, const Graph *kept) {
    return !kept || !graph_has_stage(kept, stage);
}

static void close_stages(Scheduler *scheduler, const Graph *graph, const Graph *kept) {
    for (guint i = 0; i < graph->vertices->len; i++)
        if (leaves(graph_vertex(graph, i)->stage, kept))
            close_stage(scheduler, graph_vertex(graph, i)->stage);
}

static void interrupt_sources(const Graph *graph, const Graph *kept) {
    for (guint i = 0; i < graph->vertices->len; i++) {
        const VigilStage *stage = graph_vertex(graph, i)->stage;
        if (stage->source && leaves(stage, kept))
            source_interrupt(stage->source);
    }
}

/* Locked. True once they have all ended. */
static bool reap_sources(const Graph *graph, const Graph *kept) {
    bool all_ended = true;
    for (guint i = 0; i < graph->vertices->len; i++) {
        const VigilStage *stage = graph_vertex(graph, i)->stage;
        if (stage->source && leaves(stage, kept))
            all_ended &= source_reap(stage->source);
    }
    return all_ended;
}

static void wait_until_idle(Scheduler *scheduler) {
    while (scheduler->jobs)
        pthread_cond_wait(&scheduler->room, &scheduler->lock);
}

/* Locked, and with no frames entering: lets stages close their windows, and then closes them. */
static void retire_stages(Scheduler *scheduler, const Graph *kept) {
    const Graph *graph = scheduler->graph;
    wait_until_idle(scheduler);
    for (guint i = 0; i < graph->vertices->len; i++)
        graph_vertex(graph, i)->stage->retiring = leaves(graph_vertex(graph, i)->stage, kept);
    for (GList *link = scheduler->cameras.head; link; link = link->next)
        camera_queue_tick(link->data, VIGIL_TIME_START);
    wait_until_idle(scheduler);

    VigilCamera *closing = camera_new(scheduler, NULL, &(VigilCameraInfo){.id = ""});
    camera_queue_end(closing);
    camera_free(closing);
    wait_until_idle(scheduler);
    pthread_mutex_unlock(&scheduler->lock);
    close_stages(scheduler, graph, kept);
    pthread_mutex_lock(&scheduler->lock);
}

/* Locked. Finite sources start a few at a time, the others at once. */
static void start_sources(const VigilPipeline *pipeline) {
    int places = MAX(4, 2 * pipeline->environment.threads);
    for (guint i = 0; i < pipeline->graph->vertices->len; i++) {
        const VigilStage *stage = graph_vertex(pipeline->graph, i)->stage;
        VigilSource *source = stage->source;
        if (!source)
            continue;
        if (source->phase == SOURCE_WAITING && !source->stopping && (!stage->batch || places > 0))
            source_start(source);
        places -= stage->batch && source->phase == SOURCE_RUNNING;
    }
}

/* Locked. True once every source has ended. */
static bool tend_sources(VigilPipeline *pipeline, bool *stop_passed_on) {
    Scheduler *scheduler = &pipeline->scheduler;
    if (pipeline->stopping && !*stop_passed_on) {
        *stop_passed_on = true;
        pthread_mutex_unlock(&scheduler->lock);
        interrupt_sources(pipeline->graph, NULL);
        pthread_mutex_lock(&scheduler->lock);
    }
    start_sources(pipeline);
    int64_t now = monotonic_now();
    for (GList *link = scheduler->cameras.head; link; link = link->next)
        camera_tick_if_silent(link->data, now);
    return reap_sources(pipeline->graph, NULL);
}

static void *supervise(void *data) {
    VigilPipeline *pipeline = data;
    Scheduler *scheduler = &pipeline->scheduler;
    bool stop_passed_on = false;
    pthread_mutex_lock(&scheduler->lock);
    while (pipeline->phase == PIPELINE_RELOADING || !tend_sources(pipeline, &stop_passed_on))
        scheduler_wait_until(scheduler, &scheduler->changed, monotonic_now() + TIMER_INTERVAL);
    pipeline->phase = PIPELINE_CLOSING;
    retire_stages(scheduler, NULL);
    pthread_mutex_unlock(&scheduler->lock);
    scheduler_stop(scheduler);

    pthread_mutex_lock(&scheduler->lock);
    pipeline->phase = PIPELINE_ENDED;
    pipeline->ended_at = monotonic_now();
    pthread_cond_broadcast(&scheduler->changed);
    pthread_mutex_unlock(&scheduler->lock);
    return NULL;
}

VigilError *vigil_pipeline_start(VigilPipeline *pipeline) {
    Scheduler *scheduler = &pipeline->scheduler;
    if (pipeline->has_supervisor)
        return vigil_error_new("a pipeline runs once");
    VigilError *error = open_stages(scheduler, pipeline->graph);
    if (error) {
        close_stages(scheduler, pipeline->graph, NULL);
        return error;
    }
    scheduler_start(scheduler, pipeline->environment.threads);
    pthread_mutex_lock(&scheduler->lock);
    pipeline->phase = PIPELINE_RUNNING;
    pipeline->started_at = monotonic_now();
    pthread_mutex_unlock(&scheduler->lock);
    pipeline->supervisor = thread_start(supervise, pipeline);
    pipeline->has_supervisor = true;
    return NULL;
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

/* Locked, paused and idle. Returns the graph that `next` replaces. */
static Graph *switch_graph(VigilPipeline *pipeline, Graph *next) {
    Graph *old = pipeline->graph;
    for (guint i = 0; i < old->vertices->len; i++) {
        const VigilStage *stage = graph_vertex(old, i)->stage;
        if (leaves(stage, next)) {
            pipeline->retired_failures += stage->failed;
            pipeline->retired_frames += stage->op->run ? stage->emitted + stage->shed : 0;
        }
    }
    pipeline->scheduler.graph = pipeline->graph = next;
    for (GList *link = pipeline->scheduler.cameras.head; link; link = link->next)
        camera_reroute(link->data);
    return old;
}

/* Locked. Leaves in `*graph` the one that is not in use afterwards. Old stages close before new
 * ones open, since a port or a lock can have only one holder. */
static VigilError *replace_graph(VigilPipeline *pipeline, Graph **graph) {
    Scheduler *scheduler = &pipeline->scheduler;
    Graph *old = pipeline->graph, *next = *graph;
    pthread_mutex_unlock(&scheduler->lock);
    interrupt_sources(old, next);
    pthread_mutex_lock(&scheduler->lock);
    while (!reap_sources(old, next))
        pthread_cond_wait(&scheduler->changed, &scheduler->lock);
    scheduler->paused = true;
    retire_stages(scheduler, next);

    pthread_mutex_unlock(&scheduler->lock);
    VigilError *error = open_stages(scheduler, next);
    if (error) {
        close_stages(scheduler, next, old);
        vigil_stage_report(graph_vertex(old, 0)->stage, open_stages(scheduler, old));
    }
    pthread_mutex_lock(&scheduler->lock);
    if (!error)
        *graph = switch_graph(pipeline, next);
    scheduler->paused = false;
    pthread_cond_broadcast(&scheduler->room);
    return error;
}

VigilError *vigil_pipeline_reload(VigilPipeline *pipeline, VigilNode *config) {
    Scheduler *scheduler = &pipeline->scheduler;
    Graph *graph = NULL;
    VigilError *error =
        graph_new(config, &pipeline->environment, pipeline->without_sinks, pipeline->graph, &graph);
    vigil_node_free(config);
    for (guint i = 0; !error && i < pipeline->listeners->len; i++) {
        const Listener *old = &g_array_index(pipeline->listeners, Listener, i);
        error = graph_add_listener(graph, &pipeline->environment, old->stream, old->listener,
                                   old->data);
    }
    pthread_mutex_lock(&scheduler->lock);
    if (!error && (pipeline->phase != PIPELINE_RUNNING || pipeline->stopping))
        error = vigil_error_new("the pipeline is not running");
    if (!error) {
        pipeline->phase = PIPELINE_RELOADING;
        error = replace_graph(pipeline, &graph);
        pipeline->phase = PIPELINE_RUNNING;
        pthread_cond_broadcast(&scheduler->changed);
    }
    pthread_mutex_unlock(&scheduler->lock);
    graph_free(graph);
    return error;
}

static void deliver_nowhere(Call *call, int output, VigilTuple *tuple) {
    vigil_tuple_unref(tuple);
}

static VigilError *try_sink(VigilStage *stage, const VigilValue *base, const VigilTuple *tuple) {
    VigilOutput outputs[MAX_OUTPUTS];
    VigilTime hold;
    Call call = {stage, base, .hold = &hold, .deliver = deliver_nowhere, .outputs = outputs};
    bool per_camera = stage->op->concurrency == VIGIL_PER_CAMERA;
    Instance *instance = NULL;
    VIGIL_TRY(instance_open(stage, per_camera ? vigil_output_camera(call_output(&call, 0)) : NULL,
                            &instance));
    VigilError *error = call_process(&call, instance, tuple);
    instance_flush(stage, instance);
    if (!error)
        error = call_finish(&call, instance);
    instance_close(stage, instance);
    return error;
}

void vigil_pipeline_try_sinks(VigilPipeline *pipeline, VigilFiller fill, void *data) {
    const VigilValue base[VIGIL_BASE_FIELDS] = {{VIGIL_TYPE_TEXT, .text = "test"}};
    for (guint i = 0; i < pipeline->graph->vertices->len; i++) {
        VigilStage *stage = graph_vertex(pipeline->graph, i)->stage;
        if (!stage->op->sink)
            continue;
        VigilTuple *tuple = tuple_at(stage->input, base, g_get_real_time());
        if (fill(data, stage->name, tuple))
            vigil_stage_report(stage, try_sink(stage, base, tuple));
        vigil_tuple_unref(tuple);
    }
}
