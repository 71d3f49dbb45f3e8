/* pass-through COUNT BYTES: sends tuples, each with a new blob, through five stages that do
 * nothing. */
#include <glib.h>
#include <stdio.h>
#include <vigil/pipeline.h>

typedef struct {
    int64_t count, bytes;
    VigilField content;
} Blobs;

static VigilError *run_blobs(void *state, VigilSource *source) {
    const Blobs *self = state;
    VigilCamera *camera;
    VIGIL_TRY(vigil_source_camera(source, &(VigilCameraInfo){.id = "bench"}, &camera));
    g_autofree void *bytes = g_malloc0(self->bytes);
    for (int64_t i = 0; i < self->count; i++) {
        VigilTuple *tuple = vigil_camera_tuple(camera, 0, i);
        VigilBlob *blob = vigil_blob_wrap(nullptr, bytes, self->bytes, nullptr, nullptr);
        vigil_tuple_set_blob(tuple, self->content, blob);
        vigil_blob_unref(blob);
        vigil_camera_emit(camera, tuple);
    }
    vigil_camera_end(camera); /* waits, so `bytes` can go */
    return nullptr;
}

static VigilError *pass(void *state, const VigilTuple *in, VigilOutput *out) {
    return vigil_output_pass(out, in);
}

static const VigilOperator blobs = {
    .name = "blobs",
    .state_size = sizeof(Blobs),
    .options = (const VigilOption[]){{VIGIL_OPTION_INT(Blobs, count, 0)},
                                     {VIGIL_OPTION_SIZE(Blobs, bytes, 0)},
                                     {}},
    .fields = (const VigilFieldSpec[]){{VIGIL_ADDS(Blobs, content, BLOB)}, {}},
    .run = run_blobs,
};
static const VigilOperator identity = {
    .name = "identity", .concurrency = VIGIL_STATELESS, .process = pass};
static const VigilPlugin plugin = {VIGIL_ABI, "bench",
                                   (const VigilOperator *const[]){&blobs, &identity, nullptr}};

static VigilError *run(const char *count, const char *bytes) {
    g_autoptr(GString) yaml = g_string_new(nullptr);
    g_string_printf(yaml, "stages:\n  blobs: {count: %s, bytes: %s}\n", count, bytes);
    for (int i = 0; i < 5; i++)
        g_string_append_printf(yaml, "  pass%d: {operator: identity}\n", i);
    VigilRegistry *registry;
    VigilNode *config;
    VigilPipeline *pipeline;
    VIGIL_TRY(vigil_registry_new(&registry));
    VIGIL_TRY(vigil_registry_add(registry, &plugin));
    VIGIL_TRY(vigil_node_parse("", yaml->str, nullptr, &config));
    VIGIL_TRY(vigil_pipeline_new(registry, config, nullptr, &pipeline));
    VIGIL_TRY(vigil_pipeline_start(pipeline));
    vigil_pipeline_wait(pipeline, -1);
    VigilStatus *status = vigil_pipeline_status(pipeline);
    printf("%" G_GUINT64_FORMAT "\n", status->stages[status->stage_count - 1].emitted);
    vigil_status_free(status);
    vigil_pipeline_free(pipeline);
    vigil_registry_free(registry);
    return nullptr;
}

int main(int argc, char **argv) {
    VigilError *error = argc == 3 ? run(argv[1], argv[2]) : vigil_error_new("usage: COUNT BYTES");
    if (error)
        fprintf(stderr, "%s\n", vigil_error_message(error));
    return error != nullptr;
}
