/* Changing a pipeline while it runs: reloads, and sources on standby. */
#include "engine/pipeline.h"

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

/* Keeps the supervisor off the sources, and on success holds the lock, until end_change(). */
static VigilError *begin_change(VigilPipeline *pipeline) {
    pthread_mutex_lock(&pipeline->scheduler.lock);
    if (pipeline->phase == PIPELINE_RUNNING && !pipeline->stopping) {
        pipeline->phase = PIPELINE_CHANGING;
        return nullptr;
    }
    pthread_mutex_unlock(&pipeline->scheduler.lock);
    return vigil_error_new("the pipeline is not running");
}

static void end_change(VigilPipeline *pipeline) {
    pipeline->phase = PIPELINE_RUNNING;
    pthread_cond_broadcast(&pipeline->scheduler.changed);
    pthread_mutex_unlock(&pipeline->scheduler.lock);
}

/* Locked. A source runs once, so it is opened anew. */
static VigilError *put_on_standby(Scheduler *scheduler, VigilStage *stage) {
    VigilSource *source = stage->source;
    source->muted = stage->batch;
    pthread_mutex_unlock(&scheduler->lock);
    source_interrupt(source);
    pthread_mutex_lock(&scheduler->lock);
    while (!source_reap(source))
        pthread_cond_wait(&scheduler->changed, &scheduler->lock);
    pthread_mutex_unlock(&scheduler->lock);
    close_stage(scheduler, stage);
    VigilError *error = open_stage(scheduler, stage);
    pthread_mutex_lock(&scheduler->lock);
    return error;
}

VigilError *vigil_pipeline_activate(VigilPipeline *pipeline, const char *name, bool active) {
    const Vertex *vertex = g_hash_table_lookup(pipeline->graph->by_name, name);
    VIGIL_TRY(begin_change(pipeline));
    VigilSource *source = vertex ? vertex->stage->source : nullptr;
    VigilError *error = nullptr;
    if (!source || !pipeline->scheduler.standby)
        error = vigil_error_new("'%s' is not a source of a standby pipeline", name);
    else if (active)
        source->on_standby = false;
    else if (!source->on_standby)
        error = put_on_standby(&pipeline->scheduler, vertex->stage);
    end_change(pipeline);
    return error;
}

VigilError *vigil_pipeline_reload(VigilPipeline *pipeline, VigilNode *config) {
    Graph *graph = nullptr;
    VigilError *error =
        graph_new(config, &pipeline->environment, pipeline->without_sinks, pipeline->graph, &graph);
    vigil_node_free(config);
    for (guint i = 0; !error && i < pipeline->listeners->len; i++) {
        const Listener *old = &g_array_index(pipeline->listeners, Listener, i);
        error = graph_add_listener(graph, &pipeline->environment, old->stream, old->listener,
                                   old->data);
    }
    if (!error)
        error = begin_change(pipeline);
    if (!error) {
        error = replace_graph(pipeline, &graph);
        end_change(pipeline);
    }
    graph_free(graph);
    return error;
}
