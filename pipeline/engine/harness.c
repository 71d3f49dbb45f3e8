#include "engine/output.h"

#include <string.h>
#include <vigil/harness.h>

struct VigilHarness {
    Environment environment;
    VigilStage *stage;
    Instance *instance;
    Call call;
    VigilOutput outputs[MAX_OUTPUTS];
    VigilValue base[VIGIL_BASE_FIELDS];
    VigilTime hold;
    GQueue waiting[MAX_OUTPUTS]; /* tuples not yet pulled */
    GPtrArray *emitted;          /* owns them all */
    char *reason;
};

static void collect(Call *call, int output, VigilTuple *tuple) {
    VigilHarness *harness = call->context;
    g_ptr_array_add(harness->emitted, tuple);
    g_queue_push_tail(&harness->waiting[output], tuple);
}

static void keep_reason(Call *call, const VigilTuple *tuple, const char *reason) {
    VigilHarness *harness = call->context;
    g_free(harness->reason);
    harness->reason = g_strdup(reason);
}

static VigilError *parse_fields(const char *fields, VigilSchema *schema) {
    g_auto(GStrv) entries = g_strsplit(fields ? fields : "", ",", -1);
    for (char **entry = entries; *entry; entry++) {
        g_auto(GStrv) words = g_strsplit(g_strstrip(*entry), " ", 2);
        if (g_strv_length(words) != 2)
            return vigil_error_new("write each field as 'name type', not '%s'", *entry);
        VigilType type;
        VIGIL_TRY(vigil_type_parse(g_strstrip(words[1]), &type));
        VIGIL_TRY(vigil_schema_add(schema, words[0], type, nullptr));
    }
    return nullptr;
}

static VigilError *set_up(VigilHarness *harness, const VigilOperator *op, const char *name,
                          const char *options, const char *fields) {
    VIGIL_TRY(vigil_registry_new(&harness->environment.registry));
    if (!op)
        VIGIL_TRY(vigil_registry_operator(harness->environment.registry, name, &op));
    if (!op->process)
        return vigil_error_new("'%s' is a source; test it in a pipeline", op->name);

    VigilNode *config = nullptr;
    VigilSchema *input = vigil_schema_new();
    VigilError *error = parse_fields(fields, input);
    if (!error)
        error = vigil_node_parse("options", options ? options : "", nullptr, &config);
    if (!error)
        error = stage_new(op->name, op, config, input, &harness->environment, &harness->stage);
    vigil_node_free(config);
    vigil_schema_unref(input);
    VIGIL_TRY(error);

    harness->call = (Call){.stage = harness->stage,
                           .base = harness->base,
                           .read_outputs = UINT64_MAX,
                           .hold = &harness->hold,
                           .deliver = collect,
                           .explain = keep_reason,
                           .context = harness,
                           .outputs = harness->outputs};
    const char *camera = harness->base[VIGIL_FIELD_CAMERA].text;
    return instance_open(harness->stage, op->concurrency == VIGIL_PER_CAMERA ? camera : nullptr,
                         &harness->instance);
}

static VigilError *harness_new(const VigilOperator *op, const char *name, const char *options,
                               const char *fields, VigilHarness **result) {
    VigilHarness *harness = g_new0(VigilHarness, 1);
    harness->environment.threads = 1;
    harness->base[VIGIL_FIELD_CAMERA] = (VigilValue){VIGIL_TYPE_TEXT, .text = "test"};
    harness->emitted = g_ptr_array_new_with_free_func((GDestroyNotify)vigil_tuple_unref);
    VigilError *error = set_up(harness, op, name, options, fields);
    if (error)
        vigil_harness_free(harness);
    else
        *result = harness;
    return error;
}

VigilError *vigil_harness_new(const VigilOperator *op, const char *options, const char *fields,
                              VigilHarness **harness) {
    return harness_new(op, nullptr, options, fields, harness);
}

VigilError *vigil_harness_new_named(const char *name, const char *options, const char *fields,
                                    VigilHarness **harness) {
    return harness_new(nullptr, name, options, fields, harness);
}

void vigil_harness_free(VigilHarness *harness) {
    if (!harness)
        return;
    for (int i = 0; i < MAX_OUTPUTS; i++)
        g_queue_clear(&harness->waiting[i]);
    g_ptr_array_unref(harness->emitted);
    instance_close(harness->stage, harness->instance);
    stage_unref(harness->stage);
    vigil_registry_free(harness->environment.registry);
    g_free(harness->reason);
    g_free(harness);
}

/* For mistakes in the test itself. */
static void abort_on(VigilError *error) {
    if (error)
        g_error("%s", vigil_error_message(error));
}

static VigilField require(const VigilSchema *schema, const char *name) {
    VigilField field;
    abort_on(vigil_schema_require(schema, name, VIGIL_TYPE_ANY, &field));
    return field;
}

VigilTuple *vigil_harness_tuple(VigilHarness *harness, VigilTime time) {
    return tuple_at(harness->stage->input, harness->base, time);
}

VigilField vigil_harness_field(const VigilHarness *harness, const char *name) {
    return require(harness->stage->input, name);
}

VigilError *vigil_harness_push(VigilHarness *harness, VigilTuple *tuple) {
    const VigilOperator *op = harness->stage->op;
    Instance *instance = harness->instance;
    g_clear_pointer(&harness->reason, g_free);
    if (op->prepare)
        op->prepare(instance->state, tuple);
    VigilError *error = call_process(&harness->call, instance, tuple);
    vigil_tuple_unref(tuple);
    instance->unflushed = false;
    return !error && op->flush ? op->flush(instance->state) : error;
}

VigilError *vigil_harness_tick(VigilHarness *harness, VigilTime time) {
    return call_tick(&harness->call, harness->instance, time);
}

VigilError *vigil_harness_finish(VigilHarness *harness) {
    VIGIL_TRY(vigil_harness_tick(harness, VIGIL_TIME_END));
    return call_finish(&harness->call, harness->instance);
}

const VigilTuple *vigil_harness_pull(VigilHarness *harness, const char *output) {
    int index;
    abort_on(stage_find_output(harness->stage, output, &index));
    return g_queue_pop_head(&harness->waiting[index]);
}

const VigilValue *vigil_harness_get(const VigilTuple *tuple, const char *name) {
    if (!tuple)
        g_error("no tuple to get '%s' from", name);
    return vigil_tuple_value(tuple, require(vigil_tuple_schema(tuple), name));
}

const char *vigil_harness_reason(const VigilHarness *harness) {
    return harness->reason;
}
