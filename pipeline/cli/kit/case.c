#include "kit/case.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* Lets pass what differs only by the rounding of one machine or another. */
constexpr double DEFAULT_TOLERANCE = 1e-6;

static const VigilOption options[] = {
    {VIGIL_OPTION_TEXT(Case, config, nullptr), .required = true, .help = "It names the pipeline"},
    {VIGIL_OPTION_TEXT(Case, input, nullptr)},
    {VIGIL_OPTION_NODE(Case, set)},
    {VIGIL_OPTION_TEXT(Case, stage, nullptr)},
    {VIGIL_OPTION_LIST(Case, fields)},
    {VIGIL_OPTION_LIST(Case, ignore)},
    {VIGIL_OPTION_NODE(Case, tolerance)},
    {VIGIL_OPTION_PATH(Case, expected)},
    {VIGIL_OPTION_INT(Case, failures, 0), .max = 1e9},
    {VIGIL_OPTION_DURATION(Case, timeout, 600), .min = 0.001},
    {},
};

static VigilError *check_map(const VigilNode *map, const char *shape) {
    for (int i = 0; i < vigil_node_count(map); i++)
        if (!vigil_node_key(map, i) || vigil_node_kind(vigil_node_at(map, i)) > VIGIL_NODE_SCALAR)
            return vigil_node_blame(map, vigil_error_new("write it as %s", shape));
    return nullptr;
}

static VigilError *read_tolerance(const VigilNode *node, double *tolerance) {
    VigilValue value;
    const char *text = vigil_node_text(node) ? vigil_node_text(node) : "";
    VIGIL_TRY(vigil_value_parse(text, VIGIL_TYPE_DOUBLE, &value));
    *tolerance = value.number;
    return value.number < 0 ? vigil_error_new("a tolerance can't be negative") : nullptr;
}

VigilError *case_load(const char *path, Case *test) {
    *test = (Case){.path = path};
    VIGIL_TRY(vigil_node_load(path, nullptr, &test->root));
    if (vigil_node_get(test->root, "stages"))
        return vigil_error_new("%s: this is a config; a case names one, as `config: FILE`", path);
    VIGIL_TRY(vigil_node_bind(test->root, options, test));
    VIGIL_TRY(check_map(test->set, "set: {name: value}"));
    VIGIL_TRY(check_map(test->tolerance, "tolerance: {field: number}"));
    for (int i = 0; i < vigil_node_count(test->tolerance); i++) {
        const VigilNode *node = vigil_node_at(test->tolerance, i);
        VIGIL_TRY(vigil_node_blame(node, read_tolerance(node, &(double){})));
    }
    const char *dot = strrchr(path, '.');
    int stem = (int)(dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path));
    test->expected_path = test->expected ? g_strdup(test->expected)
                                         : g_strdup_printf("%.*s.expected.jsonl", stem, path);
    return nullptr;
}

void case_clear(Case *test) {
    vigil_node_free(test->root);
    g_free(test->expected_path);
}

double case_tolerance(const Case *test, const char *field) {
    double tolerance = DEFAULT_TOLERANCE;
    for (int i = 0; i < vigil_node_count(test->tolerance); i++)
        if (g_ascii_strcasecmp(vigil_node_key(test->tolerance, i), field) == 0)
            vigil_error_free(read_tolerance(vigil_node_at(test->tolerance, i), &tolerance));
    return tolerance;
}

typedef struct {
    GArray *fields; /* of VigilField */
    GArray *results;
} Collector;

static char *describe_frame(const VigilTuple *tuple) {
    static const char *const marks[][2] = {
        {"camera", "camera "}, {"file", ", "}, {"number", ", frame "}, {"time", ", at "}};
    GString *text = g_string_new(nullptr);
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        VigilField field = vigil_schema_find(vigil_tuple_schema(tuple), marks[i][0]);
        g_autofree char *value = vigil_value_format(vigil_tuple_value(tuple, field));
        if (*value)
            g_string_append_printf(text, "%s%s", marks[i][1], value);
    }
    return g_string_free(text, false);
}

static void collect(void *data, const VigilTuple *tuple) {
    Collector *collector = data;
    g_autofree char *json =
        vigil_tuple_json(tuple, (VigilField *)collector->fields->data, (int)collector->fields->len);
    Result result = {json_loads(json, 0, nullptr),
                     g_strdup(vigil_tuple_text(tuple, VIGIL_FIELD_CAMERA)), describe_frame(tuple)};
    g_array_append_val(collector->results, result);
}

static void clear_result(void *data) {
    Result *result = data;
    json_decref(result->values);
    g_free(result->camera);
    g_free(result->frame);
}

static int by_camera(gconstpointer a, gconstpointer b) {
    return g_strcmp0(((const Result *)a)->camera, ((const Result *)b)->camera);
}

static VigilError *choose_fields(const Case *test, const VigilSchema *schema, GArray *chosen) {
    VigilField field;
    for (int i = 0; i < vigil_node_count(test->tolerance); i++)
        VIGIL_TRY(vigil_schema_require(schema, vigil_node_key(test->tolerance, i), VIGIL_TYPE_ANY,
                                       &field));
    g_autofree bool *ignored = g_new0(bool, vigil_schema_count(schema));
    for (const char *const *name = test->ignore; name && *name; name++) {
        VIGIL_TRY(vigil_schema_require(schema, *name, VIGIL_TYPE_ANY, &field));
        ignored[field] = true;
    }
    for (const char *const *name = test->fields; name && *name; name++) {
        VIGIL_TRY(vigil_schema_require(schema, *name, VIGIL_TYPE_ANY, &field));
        if (!ignored[field])
            g_array_append_val(chosen, field);
    }
    for (field = 0; !test->fields && field < vigil_schema_count(schema); field++)
        if (!ignored[field] && vigil_schema_type(schema, field) != VIGIL_TYPE_BLOB)
            g_array_append_val(chosen, field);
    return chosen->len ? nullptr : vigil_error_new("no field is left to compare");
}

/* The schema of the stream `name`, which the pipeline has accepted. */
static const VigilSchema *schema_of(const VigilStatus *status, const char *name) {
    g_auto(GStrv) parts = g_strsplit(name, ".", 2);
    const VigilStageStatus *stage = status->stages;
    while (strcmp(stage->name, parts[0]) != 0)
        stage++;
    for (int i = 0; parts[1] && i < stage->output_count; i++)
        if (g_ascii_strcasecmp(stage->outputs[i].name, parts[1]) == 0)
            return stage->outputs[i].schema;
    return stage->outputs[0].schema;
}

static VigilError *listen_to_stage(const Case *test, VigilPipeline *pipeline,
                                   Collector *collector) {
    VigilStatus *status = vigil_pipeline_status(pipeline);
    const char *stream = test->stage;
    for (int i = 0; !test->stage && i < status->stage_count; i++)
        if (!status->stages[i].op->sink)
            stream = status->stages[i].name;
    VigilError *error = vigil_pipeline_listen(pipeline, stream, collect, collector);
    if (!error)
        error = choose_fields(test, schema_of(status, stream), collector->fields);
    vigil_status_free(status);
    return error;
}

static VigilError *load_config(const Case *test, VigilNode **config) {
    g_autoptr(GPtrArray) settings = g_ptr_array_new_null_terminated(1, g_free, true);
    if (test->input)
        g_ptr_array_add(settings, g_strconcat("source=", test->input, nullptr));
    for (int i = 0; i < vigil_node_count(test->set); i++)
        g_ptr_array_add(settings,
                        g_strconcat(vigil_node_key(test->set, i), "=",
                                    vigil_node_text(vigil_node_at(test->set, i)), nullptr));
    return vigil_node_load(test->config, (const char *const *)settings->pdata, config);
}

static VigilError *replay(const Case *test, VigilPipeline *pipeline, Collector *collector,
                          GPtrArray *problems) {
    VIGIL_TRY(listen_to_stage(test, pipeline, collector));
    VIGIL_TRY(vigil_pipeline_start(pipeline));
    if (!vigil_pipeline_wait(pipeline, test->timeout))
        g_ptr_array_add(problems, g_strdup_printf("still running after %g s; record a live source "
                                                  "first, or raise `timeout`",
                                                  test->timeout));
    VigilStatus *status = vigil_pipeline_status(pipeline);
    if (status->failed != (uint64_t)test->failures)
        g_ptr_array_add(problems, g_strdup_printf("failures: expected %" PRId64 ", actual %" PRIu64,
                                                  test->failures, status->failed));
    vigil_status_free(status);
    return nullptr;
}

static VigilError *build_and_replay(const Case *test, VigilRegistry *registry, int threads,
                                    Collector *collector, GPtrArray *problems) {
    VigilNode *config = nullptr;
    VigilPipeline *pipeline = nullptr;
    VigilSettings settings = {.threads = threads, .without_sinks = true};
    VIGIL_TRY(load_config(test, &config));
    VIGIL_TRY(vigil_pipeline_new(registry, config, &settings, &pipeline));
    VigilError *error = replay(test, pipeline, collector, problems);
    vigil_pipeline_free(pipeline);
    return error;
}

static VigilError *enter_folder(const char *folder) {
    return chdir(folder) == 0 ? nullptr : vigil_error_new("%s: %s", folder, g_strerror(errno));
}

VigilError *case_run(const Case *test, VigilRegistry *registry, int threads, GArray **results,
                     GPtrArray *problems) {
    g_autoptr(GArray) fields = g_array_new(false, false, sizeof(VigilField));
    g_autoptr(GArray) collected = g_array_new(false, false, sizeof(Result));
    g_array_set_clear_func(collected, clear_result);

    /* In the case's folder, file names in the results are the same wherever the command is run. */
    g_autofree char *home = g_get_current_dir(), *folder = g_path_get_dirname(test->path);
    VIGIL_TRY(enter_folder(folder));
    VigilError *error =
        build_and_replay(test, registry, threads, &(Collector){fields, collected}, problems);
    VigilError *lost = enter_folder(home);
    if (error) {
        vigil_error_free(lost);
        return vigil_error_prefix(error, "%s", test->path);
    }
    VIGIL_TRY(lost);
    g_array_sort(collected, by_camera); /* stable; only each camera's own order is fixed */
    *results = g_steal_pointer(&collected);
    return nullptr;
}
