/* Runs one made-up tuple through each sink, on the calling thread. */
#include "engine/output.h"
#include "engine/pipeline.h"

static void deliver_nowhere(Call *call, int output, VigilTuple *tuple) {
    vigil_tuple_unref(tuple);
}

static VigilError *try_sink(VigilStage *stage, const VigilValue *base, const VigilTuple *tuple) {
    VigilOutput outputs[MAX_OUTPUTS];
    VigilTime hold;
    Call call = {stage, base, .hold = &hold, .deliver = deliver_nowhere, .outputs = outputs};
    bool per_camera = stage->op->concurrency == VIGIL_PER_CAMERA;
    Instance *instance = nullptr;
    VIGIL_TRY(instance_open(
        stage, per_camera ? vigil_output_camera(call_output(&call, 0)) : nullptr, &instance));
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
