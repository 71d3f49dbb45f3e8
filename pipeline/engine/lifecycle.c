/* Opening and closing the stages of a graph, for a start, a reload or the end. */
#include "engine/pipeline.h"

VigilError *open_stage(Scheduler *scheduler, VigilStage *stage) {
    const VigilOperator *op = stage->op;
    if (op->run || op->concurrency == VIGIL_SINGLE)
        VIGIL_TRY(
            vigil_error_prefix(instance_open(stage, nullptr, &stage->single), "%s", stage->name));
    if (op->blocking && !op->run)
        stage->thread = blocking_start(scheduler, stage);
    pthread_mutex_lock(&scheduler->lock);
    stage->source = op->run ? source_new(scheduler, stage) : nullptr;
    pthread_mutex_unlock(&scheduler->lock);
    stage->is_open = true;
    return nullptr;
}

void close_stage(Scheduler *scheduler, VigilStage *stage) {
    pthread_mutex_lock(&scheduler->lock);
    g_clear_pointer(&stage->source, source_free);
    pthread_mutex_unlock(&scheduler->lock);
    g_clear_pointer(&stage->thread, blocking_stop);
    instance_close(stage, g_steal_pointer(&stage->single));
    stage_close_spares(stage);
    stage->is_open = stage->retiring = false;
}

VigilError *open_stages(Scheduler *scheduler, const Graph *graph) {
    for (guint i = 0; i < graph->vertices->len; i++) {
        const Vertex *vertex = graph_vertex(graph, i);
        if (!vertex->stage->is_open && !vertex->muted)
            VIGIL_TRY(open_stage(scheduler, vertex->stage));
        if (vertex->stage->op->run && !vertex->stage->op->sink && !vertex->read_outputs)
            vigil_log(VIGIL_LOG_WARNING, "nothing reads the source '%s'", vertex->stage->name);
    }
    return nullptr;
}

bool leaves(const VigilStage *stage, const Graph *kept) {
    return !kept || !graph_has_stage(kept, stage);
}

void close_stages(Scheduler *scheduler, const Graph *graph, const Graph *kept) {
    for (guint i = 0; i < graph->vertices->len; i++)
        if (leaves(graph_vertex(graph, i)->stage, kept))
            close_stage(scheduler, graph_vertex(graph, i)->stage);
}

void interrupt_sources(const Graph *graph, const Graph *kept) {
    for (guint i = 0; i < graph->vertices->len; i++) {
        const VigilStage *stage = graph_vertex(graph, i)->stage;
        if (stage->source && leaves(stage, kept))
            source_interrupt(stage->source);
    }
}

bool reap_sources(const Graph *graph, const Graph *kept) {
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

void retire_stages(Scheduler *scheduler, const Graph *kept) {
    const Graph *graph = scheduler->graph;
    wait_until_idle(scheduler);
    for (guint i = 0; i < graph->vertices->len; i++)
        graph_vertex(graph, i)->stage->retiring = leaves(graph_vertex(graph, i)->stage, kept);
    for (GList *link = scheduler->cameras.head; link; link = link->next)
        camera_queue_tick(link->data, VIGIL_TIME_START);
    wait_until_idle(scheduler);

    VigilCamera *closing = camera_new(scheduler, nullptr, &(VigilCameraInfo){.id = ""});
    camera_queue_end(closing);
    camera_free(closing);
    wait_until_idle(scheduler);
    pthread_mutex_unlock(&scheduler->lock);
    close_stages(scheduler, graph, kept);
    pthread_mutex_lock(&scheduler->lock);
}
