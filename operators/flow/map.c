/* map: computes fields with SQL. Each expression sees the ones above it. */
#include "compile.h"

typedef struct {
    VigilField field;
    VigilType type;
    VigilSchema *scope; /* the fields that its expression may read */
} Target;

typedef struct {
    const VigilNode *fields;
    Target *targets;
    int count;
    GPtrArray *expressions;
} Map;

static const VigilOption options[] = {
    {VIGIL_OPTION_NODE(Map, fields), .required = true,
     .help = "Lines of `NAME TYPE: SQL`, such as `area double: box_area(box)`; a field that is "
             "already there needs no type"},
    {},
};

static VigilError *declare(VigilSchema *schema, const char *key, Target *target) {
    g_auto(GStrv) words = g_strsplit(key, " ", 2);
    const char *name = words[0] ? words[0] : "";
    VigilField existing = vigil_schema_find(schema, name);
    if (existing == VIGIL_FIELD_CAMERA || existing == VIGIL_FIELD_TIME)
        return vigil_error_new("`camera` and `time` order the stream; use another name");
    if (words[0] && words[1])
        VIGIL_TRY(vigil_type_parse(g_strstrip(words[1]), &target->type));
    else if (existing != VIGIL_FIELD_NONE)
        target->type = vigil_schema_type(schema, existing);
    else
        return vigil_error_new("a new field needs a type: write `%s double:`, or bool, int, text, "
                               "time, box or blob",
                               name);
    target->scope = vigil_schema_copy(schema);
    return vigil_schema_add(schema, name, target->type, &target->field);
}

static VigilError *blame(const Map *self, int index, VigilError *error) {
    return vigil_node_blame(vigil_node_at(self->fields, index),
                            vigil_error_prefix(error, "%s", vigil_node_key(self->fields, index)));
}

static VigilError *open_map(void *state, VigilStage *stage, const char *camera) {
    Map *self = state;
    self->expressions = expression_list_new();
    for (int i = 0; i < self->count; i++)
        VIGIL_TRY(
            blame(self, i,
                  expression_list_add(self->expressions, stage, self->targets[i].scope,
                                      vigil_node_at(self->fields, i), self->targets[i].type)));
    return nullptr;
}

static void close_map(void *state) {
    Map *self = state;
    g_clear_pointer(&self->expressions, g_ptr_array_unref);
}

static VigilError *setup(void *state, VigilStage *stage) {
    Map *self = state;
    if (vigil_node_kind(self->fields) != VIGIL_NODE_MAP)
        return vigil_stage_blame(stage, "fields",
                                 vigil_error_new("fields: write lines of `NAME TYPE: SQL`"));
    self->count = vigil_node_count(self->fields);
    self->targets = g_new0(Target, self->count);
    for (int i = 0; i < self->count; i++)
        VIGIL_TRY(blame(self, i,
                        declare(vigil_stage_output(stage, 0), vigil_node_key(self->fields, i),
                                &self->targets[i])));
    VigilError *error = open_map(self, stage, nullptr);
    close_map(self);
    return error;
}

static void teardown(void *state) {
    Map *self = state;
    for (int i = 0; i < self->count; i++)
        vigil_schema_unref(self->targets[i].scope);
    g_free(self->targets);
}

static VigilError *process(void *state, const VigilTuple *in, VigilOutput *out) {
    const Map *self = state;
    VigilTuple *result = vigil_output_derive(out, in);
    for (int i = 0; i < self->count; i++) {
        VigilExpression *expression = self->expressions->pdata[i];
        VigilValue value;
        VigilError *error = vigil_expression_evaluate(expression, result, &value);
        if (error) {
            vigil_tuple_unref(result);
            return vigil_error_prefix(error, "%s", vigil_node_key(self->fields, i));
        }
        vigil_tuple_set(result, self->targets[i].field, &value);
        vigil_expression_forget(expression);
    }
    return vigil_output_emit(out, result);
}

const VigilOperator vigil_operator_map = {
    .name = "map",
    .summary = "Add or replace fields, computed with SQL",
    .concurrency = VIGIL_STATELESS,
    .state_size = sizeof(Map),
    .options = options,
    .setup = setup,
    .teardown = teardown,
    .open = open_map,
    .close = close_map,
    .process = process,
};
