/* filter: keeps the tuples for which a condition is true. */
#include <glib.h>
#include <vigil/expression.h>
#include <vigil/operator.h>

enum { REJECTED = 1 };

typedef struct {
    const char *where;
    VigilExpression *condition;
} Filter;

static const VigilOption options[] = {
    {VIGIL_OPTION_TEXT(Filter, where, nullptr), .required = true,
     .help = "SQL condition over the fields; null counts as false"},
    {},
};

static const VigilOutputSpec outputs[] = {
    {"out", "Tuples that meet the condition"},
    {"rejected", "The others; they are discarded unless a stage reads this"},
    {},
};

static VigilError *open_filter(void *state, VigilStage *stage, const char *camera) {
    Filter *self = state;
    return vigil_expression_new(vigil_stage_functions(stage), vigil_stage_input(stage), self->where,
                                VIGIL_TYPE_BOOL, &self->condition);
}

static void close_filter(void *state) {
    Filter *self = state;
    g_clear_pointer(&self->condition, vigil_expression_free);
}

static VigilError *setup(void *state, VigilStage *stage) {
    VigilError *error = open_filter(state, stage, nullptr);
    close_filter(state);
    return vigil_stage_blame(stage, "where", error);
}

static VigilError *process(void *state, const VigilTuple *in, VigilOutput *out) {
    const Filter *self = state;
    bool holds;
    VIGIL_TRY(vigil_expression_holds(self->condition, in, &holds));
    if (holds)
        return vigil_output_pass(out, in);
    VigilOutput *rejected = vigil_output_select(out, REJECTED);
    if (vigil_output_is_read(rejected))
        return vigil_output_pass(rejected, in);
    if (!vigil_output_explains(out))
        return nullptr;
    g_autofree char *values = vigil_expression_explain(self->condition, in);
    return vigil_output_discard(out, in, "`%s` is not true%s%s", self->where, *values ? ": " : "",
                                values);
}

const VigilOperator vigil_operator_filter = {
    .name = "filter",
    .summary = "Keep the tuples that meet an SQL condition",
    .concurrency = VIGIL_STATELESS,
    .state_size = sizeof(Filter),
    .options = options,
    .outputs = outputs,
    .setup = setup,
    .open = open_filter,
    .close = close_filter,
    .process = process,
};
