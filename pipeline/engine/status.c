/* A copy of the graph and its counters, which stays valid through a reload. */
#include "engine/pipeline.h"

typedef struct {
    VigilStatus status;
    GPtrArray *allocations;
    GPtrArray *schemas;
} Snapshot;

static void *keep(Snapshot *snapshot, void *memory) {
    g_ptr_array_add(snapshot->allocations, memory);
    return memory;
}

static VigilStreamStatus describe_stream(Snapshot *snapshot, const Vertex *vertex, int output) {
    const Port *port = &vertex->stage->outputs[output];
    const char **readers = keep(snapshot, g_new0(char *, vertex->edges->len + 1));
    for (guint i = 0, count = 0; i < vertex->edges->len; i++) {
        const Edge *edge = &g_array_index(vertex->edges, Edge, i);
        if (edge->output == output && !edge->reader->is_listener)
            readers[count++] = keep(snapshot, g_strdup(edge->reader->stage->name));
    }
    g_ptr_array_add(snapshot->schemas, vigil_schema_ref(port->schema));
    return (VigilStreamStatus){keep(snapshot, g_strdup(port->name)), port->schema, readers};
}

static VigilStageStatus describe_stage(Snapshot *snapshot, const Vertex *vertex) {
    VigilStage *stage = vertex->stage;
    VigilStreamStatus *outputs = keep(snapshot, g_new(VigilStreamStatus, stage->output_count));
    for (int i = 0; i < stage->output_count; i++)
        outputs[i] = describe_stream(snapshot, vertex, i);
    pthread_mutex_lock(&stage->lock);
    const char *last_error = keep(snapshot, g_strdup(stage->last_error));
    pthread_mutex_unlock(&stage->lock);
    return (VigilStageStatus){
        .name = keep(snapshot, g_strdup(stage->name)),
        .op = stage->op,
        .outputs = outputs,
        .output_count = stage->output_count,
        .received = stage->op->run ? stage->emitted + stage->shed : stage->received,
        .emitted = stage->emitted,
        .discarded = stage->discarded,
        .shed = stage->shed,
        .failed = stage->failed,
        .seconds = (double)stage->nanoseconds / NANOSECONDS,
        .last_error = last_error,
    };
}

static void describe_stages(Snapshot *snapshot, const Graph *graph) {
    VigilStatus *status = &snapshot->status;
    VigilStageStatus *stages = keep(snapshot, g_new(VigilStageStatus, graph->vertices->len));
    status->stages = stages;
    for (guint i = 0; i < graph->vertices->len; i++) {
        if (graph_vertex(graph, i)->is_listener)
            continue;
        VigilStageStatus stage = describe_stage(snapshot, graph_vertex(graph, i));
        stages[status->stage_count++] = stage;
        status->failed += stage.failed;
        status->frames += stage.op->run ? stage.received : 0;
    }
}

static void describe_cameras(Snapshot *snapshot, const GQueue *all, int64_t now) {
    VigilCameraStatus *cameras = keep(snapshot, g_new(VigilCameraStatus, all->length));
    snapshot->status.cameras = cameras;
    for (const GList *link = all->head; link; link = link->next) {
        const VigilCamera *camera = link->data;
        if (!camera->ended)
            cameras[snapshot->status.camera_count++] = (VigilCameraStatus){
                .id = camera->base[VIGIL_FIELD_CAMERA].text,
                .stage = keep(snapshot, g_strdup(camera->source->stage->name)),
                .live = camera->pace != VIGIL_PACE_FILE,
                .frames = camera->frames,
                .shed = camera->shed,
                .silent_seconds = (double)(now - camera->frame_at) / NANOSECONDS,
            };
    }
}

static double overall_progress(const Graph *graph) {
    double sum = 0;
    int sources = 0;
    for (guint i = 0; i < graph->vertices->len; i++) {
        const VigilStage *stage = graph_vertex(graph, i)->stage;
        if (!stage->source)
            continue;
        double done = stage->source->progress;
        if (done < 0 && !stage->batch)
            return -1;
        sum += MAX(done, 0);
        sources++;
    }
    return sources ? sum / sources : -1;
}

VigilStatus *vigil_pipeline_status(VigilPipeline *pipeline) {
    Snapshot *snapshot = g_new0(Snapshot, 1);
    snapshot->allocations = g_ptr_array_new_with_free_func(g_free);
    snapshot->schemas = g_ptr_array_new_with_free_func((GDestroyNotify)vigil_schema_unref);
    VigilStatus *status = &snapshot->status;

    pthread_mutex_lock(&pipeline->scheduler.lock);
    int64_t now = pipeline->ended_at ? pipeline->ended_at : monotonic_now();
    status->frames = pipeline->retired_frames;
    status->failed = pipeline->retired_failures;
    status->bytes_in_flight = pipeline->scheduler.bytes;
    status->seconds = pipeline->started_at ? (double)(now - pipeline->started_at) / NANOSECONDS : 0;
    status->progress = overall_progress(pipeline->graph);
    describe_stages(snapshot, pipeline->graph);
    describe_cameras(snapshot, &pipeline->scheduler.cameras, now);
    pthread_mutex_unlock(&pipeline->scheduler.lock);
    return status;
}

void vigil_status_free(VigilStatus *status) {
    Snapshot *snapshot = (Snapshot *)status;
    if (!snapshot)
        return;
    g_ptr_array_unref(snapshot->allocations);
    g_ptr_array_unref(snapshot->schemas);
    g_free(snapshot);
}
