#include "stills.h"

#define CONFIG_NAME "options"

typedef struct {
    const Stills *stills;
    Still still; /* the one whose tuples are arriving, if it has a frame */
    bool failed;
} Collector;

/* The source. Its `job` is set between setup and start. */
typedef struct {
    const Stills *job;
    VigilStage *stage;
    VigilField place, file, still, frame, box;
} List;

static const VigilFieldSpec list_fields[] = {
    {VIGIL_ADDS(List, place, INT)},  {VIGIL_ADDS(List, file, TEXT)},
    {VIGIL_ADDS(List, still, BOOL)}, {VIGIL_ADDS(List, frame, BLOB)},
    {VIGIL_ADDS(List, box, BOX)},    {},
};

static VigilError *list_setup(void *state, VigilStage *stage) {
    ((List *)state)->stage = stage;
    return nullptr;
}

static VigilError *emit_still(const List *self, VigilCamera *camera, unsigned number) {
    const char *file = g_ptr_array_index(self->job->files, number);
    VigilBlob *frame = nullptr;
    VIGIL_TRY(vigil_blob_open(file, VIGIL_MEDIA_JPEG, &frame));
    VigilTuple *tuple = vigil_camera_tuple(camera, 0, 0);
    vigil_tuple_set_int(tuple, self->place, number);
    vigil_tuple_set_text(tuple, self->file, file);
    vigil_tuple_set_bool(tuple, self->still, true);
    vigil_tuple_set_blob(tuple, self->frame, frame);
    vigil_blob_unref(frame);
    if (self->job->crops) /* read_plate cuts a box down to the frame */
        vigil_tuple_set_box(tuple, self->box, (VigilBox){0, 0, G_MAXINT, G_MAXINT});
    vigil_camera_emit(camera, tuple);
    return nullptr;
}

static VigilError *list_run(void *state, VigilSource *source) {
    const List *self = state;
    VigilCamera *camera = nullptr;
    VIGIL_TRY(vigil_source_camera(source, &(VigilCameraInfo){.id = "stills"}, &camera));
    for (unsigned i = 0; i < self->job->files->len && vigil_source_wait(source, 0); i++)
        vigil_stage_report(self->stage, emit_still(self, camera, i));
    return nullptr;
}

static const VigilOperator list_operator = {
    .name = "stills",
    .summary = "The pictures named on the command line",
    .state_size = sizeof(List),
    .fields = list_fields,
    .setup = list_setup,
    .run = list_run,
};

static int surest_first(const void *a, const void *b) {
    const double difference = ((const Plate *)b)->confidence - ((const Plate *)a)->confidence;
    return (difference > 0) - (difference < 0);
}

static void deliver(Collector *self) {
    if (!self->still.frame)
        return;
    g_array_sort(self->still.plates, surest_first);
    VigilError *error = self->stills->receive(&self->still, self->stills->data);
    if (error)
        self->failed = cli_fail(error, EXIT_FAILED);
    g_clear_pointer(&self->still.frame, vigil_blob_unref);
    g_array_set_size(self->still.plates, 0);
}

static const VigilValue *field(const VigilTuple *tuple, const char *name) {
    return vigil_tuple_value(tuple, vigil_schema_find(vigil_tuple_schema(tuple), name));
}

static void collect(void *data, const VigilTuple *tuple) {
    Collector *self = data;
    const unsigned number = (unsigned)field(tuple, "place")->integer;
    if (!self->still.frame || number != self->still.number) {
        deliver(self);
        self->still.number = number;
        self->still.file = g_ptr_array_index(self->stills->files, number);
        self->still.frame = vigil_blob_ref(field(tuple, "frame")->blob);
    }
    if (field(tuple, "box")->type == VIGIL_TYPE_NULL)
        return;
    Plate plate = {.box = field(tuple, "box")->box};
    if (field(tuple, "plate")->type != VIGIL_TYPE_NULL) {
        g_strlcpy(plate.text, field(tuple, "plate")->text, sizeof plate.text);
        g_strlcpy(plate.readings, field(tuple, "readings")->text, sizeof plate.readings);
        plate.confidence = field(tuple, "confidence")->number;
    }
    g_array_append_val(self->still.plates, plate);
}

static void append_option(GString *yaml, const char *name, const char *value) {
    g_autofree char *quoted = cli_yaml_text(value ? value : "");
    g_string_append_printf(yaml, "    %s: %s\n", name, quoted);
}

static VigilError *make_config(const Stills *stills, VigilNode **config) {
    g_autoptr(GString) yaml = g_string_new("stages:\n  stills:\n");
    if (!stills->crops) {
        g_string_append(yaml, "  find_plates:\n");
        append_option(yaml, "min_width", stills->min_width);
        append_option(yaml, "model", stills->detector);
        append_option(yaml, "provider", stills->provider);
    }
    g_string_append(yaml, "  read_plate:\n");
    append_option(yaml, "region", stills->region);
    append_option(yaml, "min_confidence", stills->min_confidence);
    append_option(yaml, "model", stills->recogniser);
    append_option(yaml, "dictionary", stills->dictionary);
    append_option(yaml, "provider", stills->provider);
    return vigil_node_parse(CONFIG_NAME, yaml->str, nullptr, config);
}

static VigilError *start(Collector *collector, VigilRegistry **registry, VigilPipeline **pipeline) {
    static const VigilOperator *const operators[] = {&list_operator, nullptr};
    static const VigilPlugin plugin = {VIGIL_ABI, "stills", operators};
    const Stills *stills = collector->stills;
    if (stills->threads < 0)
        return vigil_error_new("--threads must be 1 or more");
    VigilNode *config = nullptr;
    VIGIL_TRY(cli_registry(nullptr, registry));
    VIGIL_TRY(vigil_registry_add(*registry, &plugin));
    VIGIL_TRY(make_config(stills, &config));
    VIGIL_TRY(vigil_pipeline_new(*registry, config, &(VigilSettings){.threads = stills->threads},
                                 pipeline));
    ((List *)vigil_pipeline_state(*pipeline, "stills", &list_operator))->job = stills;
    VIGIL_TRY(vigil_pipeline_listen(*pipeline, "read_plate", collect, collector));
    return vigil_pipeline_start(*pipeline);
}

/* Takes `error`. A line of a config that the user never saw would only confuse. */
static VigilError *without_line(VigilError *error) {
    const char *message = vigil_error_message(error);
    if (!g_str_has_prefix(message, CONFIG_NAME ":"))
        return error;
    VigilError *plain = vigil_error_new("%s", strchr(message, ' ') + 1);
    vigil_error_free(error);
    return plain;
}

int stills_read(const Stills *stills) {
    g_autoptr(GArray) plates = g_array_new(FALSE, FALSE, sizeof(Plate));
    Collector collector = {.stills = stills, .still.plates = plates};
    VigilRegistry *registry = nullptr;
    VigilPipeline *pipeline = nullptr;
    VigilError *error = start(&collector, &registry, &pipeline);
    if (!error) {
        vigil_pipeline_wait(pipeline, -1);
        deliver(&collector);
        VigilStatus *status = vigil_pipeline_status(pipeline);
        collector.failed |= status->failed > 0;
        vigil_status_free(status);
    }
    vigil_pipeline_free(pipeline);
    vigil_registry_free(registry);
    if (error)
        return cli_fail(without_line(error), EXIT_USAGE);
    return collector.failed ? EXIT_FAILED : EXIT_DONE;
}

GOptionEntry *stills_options(Stills *stills) {
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionEntry entries[] = {
        {"region", 0, 0, text, &stills->region, "Settle O/0 and I/1 by this country's formats",
         "CODE"},
        {"min-width", 0, 0, text, &stills->min_width,
         "Narrowest plate, as a fraction of the picture's width (default: 0.03)", "F"},
        {"min-confidence", 0, 0, text, &stills->min_confidence,
         "Call a plate unreadable below this confidence", "P"},
        {"detector", 0, 0, text, &stills->detector, "Find plates with this ONNX model", "FILE"},
        {"recogniser", 0, 0, text, &stills->recogniser, "Read them with this one", "FILE"},
        {"dictionary", 0, 0, text, &stills->dictionary, "A PP-OCR recogniser's characters", "FILE"},
        {"provider", 0, 0, text, &stills->provider, "ONNX execution provider (default: cpu)",
         "NAME"},
        {"threads", 0, 0, G_OPTION_ARG_INT, &stills->threads,
         "Workers (default: one for each core)", "N"},
        {},
    };
    return g_memdup2(entries, sizeof entries);
}

void stills_clear(Stills *stills) {
    char *texts[] = {stills->region,   stills->min_width,  stills->min_confidence,
                     stills->detector, stills->recogniser, stills->dictionary,
                     stills->provider};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_clear_pointer(&stills->files, g_ptr_array_unref);
}
