/* Setting a stage up: its options, fields and outputs. */
#include "engine/stage.h"
#include "core/suggest.h"
#include "engine/node.h"

#include <string.h>

VigilError *stage_bind_options(const VigilOperator *op, const VigilNode *config, void *state) {
    return node_bind_except(config, op->options, (const char *[]){"operator", "from", nullptr},
                            state);
}

static VigilError *add_port(VigilStage *stage, const char *name, bool own_schema, int *index) {
    for (int i = 0; i < stage->output_count; i++)
        if (g_ascii_strcasecmp(stage->outputs[i].name, name) == 0)
            return vigil_error_new("two outputs can't both be named '%s'", name);
    if (stage->output_count == MAX_OUTPUTS)
        return vigil_error_new("a stage can have at most %d outputs", MAX_OUTPUTS - 1);
    own_schema |= !stage->input;
    *index = stage->output_count++;
    stage->outputs[*index] =
        (Port){g_strdup(name), own_schema ? vigil_schema_new() : vigil_schema_copy(stage->input),
               own_schema};
    return nullptr;
}

VigilError *vigil_stage_add_output(VigilStage *stage, const char *name, int *index) {
    if (!*name || strchr(name, '.'))
        return vigil_error_new("'%s' can't name an output; it must be a word with no dot", name);
    return add_port(stage, name, false, index);
}

static VigilError *add_declared_outputs(VigilStage *stage) {
    static const VigilOutputSpec usual[] = {{.name = "out"}, {}};
    int index;
    if (!stage->op->sink)
        for (const VigilOutputSpec *spec = stage->op->outputs ? stage->op->outputs : usual;
             spec->name; spec++)
            VIGIL_TRY(add_port(stage, spec->name, spec->own_schema, &index));
    return nullptr;
}

static VigilError *add_errors_output(VigilStage *stage) {
    int index = 0;
    VIGIL_TRY(add_port(stage, "errors", false, &index));
    VigilSchema *schema = stage->outputs[index].schema;
    /* A stream that has an `error` of another type keeps it. */
    vigil_error_free(vigil_schema_add(schema, "error", VIGIL_TYPE_TEXT, &stage->error_field));
    return nullptr;
}

static const char *field_name(const VigilStage *stage, const VigilFieldSpec *spec) {
    for (const VigilOption *option = stage->op->options; spec->option && option && option->name;
         option++) {
        if (option->kind == VIGIL_KIND_TEXT && strcmp(option->name, spec->option) == 0) {
            const char *given = *(const char **)((char *)stage->state + option->offset);
            return given ? given : spec->name;
        }
    }
    return spec->name;
}

static VigilError *resolve_field(VigilStage *stage, const VigilFieldSpec *spec) {
    VigilField *slot = (VigilField *)((char *)stage->state + spec->offset);
    const char *name = field_name(stage, spec);
    bool has_output = spec->output >= 0 && spec->output < stage->output_count;
    if (spec->added ? !has_output : !stage->input)
        return vigil_error_new("the operator declares the field '%s' on a stream that it lacks",
                               name);
    if (spec->added)
        return vigil_schema_add(stage->outputs[spec->output].schema, name, spec->type, slot);

    /* A field that the user named is no longer optional: its absence would be a typing mistake. */
    bool named_by_user =
        spec->option && vigil_node_text(vigil_node_option(stage->config, spec->option));
    VigilError *error = vigil_schema_require(stage->input, name, spec->type, slot);
    if (error && spec->optional && !named_by_user) {
        *slot = VIGIL_FIELD_NONE;
        g_clear_pointer(&error, vigil_error_free);
    }
    return error;
}

static VigilError *set_up(VigilStage *stage) {
    const VigilOperator *op = stage->op;
    VIGIL_TRY(stage_bind_options(op, stage->config, stage->state));
    VIGIL_TRY(add_declared_outputs(stage));
    for (const VigilFieldSpec *spec = op->fields; spec && spec->name; spec++) {
        VigilError *error = resolve_field(stage, spec);
        VIGIL_TRY(spec->option ? vigil_stage_blame(stage, spec->option, error) : error);
    }
    stage->is_set_up = !stage->config || !stage->config->is_unset;
    if (stage->is_set_up && op->setup)
        VIGIL_TRY(op->setup(stage->state, stage));
    return add_errors_output(stage);
}

VigilError *stage_new(const char *name, const VigilOperator *op, const VigilNode *config,
                      const VigilSchema *input, const Environment *environment,
                      VigilStage **result) {
    VigilStage *stage = g_new(VigilStage, 1);
    *stage = (VigilStage){
        .references = 1,
        .name = g_strdup(name),
        .op = op,
        .environment = environment,
        .config = config ? node_ref(config) : nullptr,
        .state = g_malloc0(MAX(op->state_size, 1)),
        .input = input ? vigil_schema_ref(input) : nullptr,
        .error_field = VIGIL_FIELD_NONE,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .single_lock = PTHREAD_MUTEX_INITIALIZER,
        .spare_instances = g_ptr_array_new(),
    };
    VigilError *error = set_up(stage);
    if (error)
        stage_unref(stage);
    else
        *result = stage;
    return error;
}

void stage_unref(VigilStage *stage) {
    if (!stage || --stage->references)
        return;
    if (stage->is_set_up && stage->op->teardown)
        stage->op->teardown(stage->state);
    for (int i = 0; i < stage->output_count; i++) {
        g_free(stage->outputs[i].name);
        vigil_schema_unref(stage->outputs[i].schema);
    }
    g_ptr_array_unref(stage->spare_instances);
    vigil_schema_unref(stage->input);
    vigil_node_free(stage->config);
    g_free(stage->last_error);
    g_free(stage->state);
    g_free(stage->name);
    g_free(stage);
}

VigilError *stage_find_output(const VigilStage *stage, const char *name, int *index) {
    *index = 0;
    if (!name)
        return stage->output_count > 1
                   ? nullptr
                   : vigil_error_new("'%s' is a sink, so nothing comes from it", stage->name);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (; *index < stage->output_count; (*index)++) {
        if (g_ascii_strcasecmp(stage->outputs[*index].name, name) == 0)
            return nullptr;
        g_ptr_array_add(names, stage->outputs[*index].name);
    }
    g_autofree char *hint = suggest(name, names, "it has");
    return vigil_error_new("'%s' has no output '%s'; %s", stage->name, name, hint);
}

const char *vigil_stage_name(const VigilStage *stage) {
    return stage->name;
}

const VigilSchema *vigil_stage_input(const VigilStage *stage) {
    return stage->input;
}

VigilSchema *vigil_stage_output(VigilStage *stage, int index) {
    g_assert(index >= 0 && index < stage->output_count);
    return stage->outputs[index].schema;
}

static VigilError *declare_field(VigilSchema *schema, const char *name, const char *type_name) {
    if (!name || !type_name)
        return vigil_error_new("declare each field as `NAME: TYPE`");
    VigilType type;
    VIGIL_TRY(vigil_type_parse(type_name, &type));
    return vigil_schema_add(schema, name, type, nullptr);
}

VigilError *vigil_stage_declare(VigilStage *stage, int output, const VigilNode *fields) {
    for (int i = 0; i < vigil_node_count(fields); i++) {
        const VigilNode *type = vigil_node_at(fields, i);
        VIGIL_TRY(vigil_node_blame(type, declare_field(vigil_stage_output(stage, output),
                                                       vigil_node_key(fields, i),
                                                       vigil_node_text(type))));
    }
    return nullptr;
}

void vigil_stage_set_batch(VigilStage *stage) {
    stage->batch = true;
}

VigilError *vigil_stage_blame(const VigilStage *stage, const char *option, VigilError *error) {
    return vigil_node_blame(vigil_node_option(stage->config, option), error);
}

VigilFunctions *vigil_stage_functions(const VigilStage *stage) {
    return vigil_registry_functions(stage->environment->registry);
}

VigilPipeline *vigil_stage_pipeline(const VigilStage *stage) {
    return stage->environment->pipeline;
}

int vigil_stage_threads(const VigilStage *stage) {
    return stage->environment->threads;
}
