/* route: sends each tuple to the output whose condition it meets. */
#include "compile.h"

typedef struct {
    const VigilNode *routes;
    bool all;
    int *outputs; /* by route */
    GPtrArray *conditions;
} Route;

static const VigilOption options[] = {
    {VIGIL_OPTION_NODE(Route, routes), .required = true,
     .help = "Lines of `NAME: SQL condition`; each is an output, read as STAGE.NAME"},
    {VIGIL_OPTION_BOOL(Route, all, false),
     .help = "Send a tuple down every route that it meets, not only the first"},
    {},
};

static const VigilOutputSpec outputs[] = {
    {"other", "Tuples that meet no condition"},
    {},
};

static VigilError *blame(const Route *self, int index, VigilError *error) {
    return vigil_node_blame(
        vigil_node_at(self->routes, index),
        vigil_error_prefix(error, "route %s", vigil_node_key(self->routes, index)));
}

static VigilError *open_route(void *state, VigilStage *stage, const char *camera) {
    Route *self = state;
    self->conditions = expression_list_new();
    for (int i = 0; i < vigil_node_count(self->routes); i++)
        VIGIL_TRY(blame(self, i,
                        expression_list_add(self->conditions, stage, vigil_stage_input(stage),
                                            vigil_node_at(self->routes, i), VIGIL_TYPE_BOOL)));
    return nullptr;
}

static void close_route(void *state) {
    Route *self = state;
    g_clear_pointer(&self->conditions, g_ptr_array_unref);
}

static VigilError *setup(void *state, VigilStage *stage) {
    Route *self = state;
    if (vigil_node_kind(self->routes) != VIGIL_NODE_MAP)
        return vigil_stage_blame(stage, "routes",
                                 vigil_error_new("routes: write lines of `NAME: SQL condition`"));
    self->outputs = g_new0(int, vigil_node_count(self->routes));
    for (int i = 0; i < vigil_node_count(self->routes); i++)
        VIGIL_TRY(blame(
            self, i,
            vigil_stage_add_output(stage, vigil_node_key(self->routes, i), &self->outputs[i])));
    VigilError *error = open_route(self, stage, nullptr);
    close_route(self);
    return error;
}

static void teardown(void *state) {
    Route *self = state;
    g_free(self->outputs);
}

static VigilError *explain_miss(const Route *self, const VigilTuple *in, VigilOutput *out) {
    g_autoptr(GString) reason = g_string_new("it meets no route");
    for (guint i = 0; i < self->conditions->len; i++) {
        g_autofree char *values = vigil_expression_explain(self->conditions->pdata[i], in);
        g_string_append_printf(reason, "; %s: %s", vigil_node_key(self->routes, (int)i), values);
    }
    return vigil_output_discard(out, in, "%s", reason->str);
}

static VigilError *process(void *state, const VigilTuple *in, VigilOutput *out) {
    const Route *self = state;
    int met = -1;
    bool sent = false;
    for (int i = 0; i < (int)self->conditions->len && (self->all || met < 0); i++) {
        bool holds;
        VIGIL_TRY(vigil_error_prefix(vigil_expression_holds(self->conditions->pdata[i], in, &holds),
                                     "route %s", vigil_node_key(self->routes, i)));
        if (!holds)
            continue;
        met = i;
        VigilOutput *output = vigil_output_select(out, self->outputs[i]);
        if (vigil_output_is_read(output)) {
            VIGIL_TRY(vigil_output_pass(output, in));
            sent = true;
        }
    }
    if (met < 0 && vigil_output_is_read(out))
        return vigil_output_pass(out, in);
    if (sent || !vigil_output_explains(out))
        return nullptr;
    if (met < 0)
        return explain_miss(self, in, out);
    return vigil_output_discard(out, in, "no stage reads its route, %s",
                                vigil_node_key(self->routes, met));
}

const VigilOperator vigil_operator_route = {
    .name = "route",
    .summary = "Send tuples to named outputs by SQL conditions",
    .concurrency = VIGIL_STATELESS,
    .state_size = sizeof(Route),
    .options = options,
    .outputs = outputs,
    .setup = setup,
    .teardown = teardown,
    .open = open_route,
    .close = close_route,
    .process = process,
};
