#include "engine/graph.h"
#include "core/suggest.h"
#include "engine/node.h"

#include <sched.h>
#include <string.h>

enum { MAX_STAGES = 100000 };

typedef struct {
    const VigilNode *stages, *aliases, *plugin_dirs;
    int64_t threads, memory;
} Config;

static const VigilOption config_options[] = {
    {VIGIL_OPTION_NODE(Config, stages), .required = true, .help = "It names each stage in order"},
    {VIGIL_OPTION_NODE(Config, aliases)},
    {VIGIL_OPTION_NODE(Config, plugin_dirs)},
    {VIGIL_OPTION_INT(Config, threads, 0), .min = 1, .max = MAX_THREADS},
    {VIGIL_OPTION_SIZE(Config, memory, 256e6), .min = 1},
    {},
};

typedef struct {
    Vertex *from;
    int output;
} Stream;

typedef struct {
    Graph *graph;
    const Graph *previous;
    const Environment *environment;
    bool without_sinks;
    GArray *above; /* the streams that a stage with no `from` reads */
} Builder;

static const VigilSchema *schema_of(Stream stream) {
    return stream.from->stage->outputs[stream.output].schema;
}

static VigilError *find_stream(const Graph *graph, const char *name, Stream *stream) {
    const char *dot = strchr(name, '.');
    g_autofree char *stage = g_strndup(name, strcspn(name, "."));
    stream->from = g_hash_table_lookup(graph->by_name, stage);
    if (stream->from)
        return stage_find_output(stream->from->stage, dot ? dot + 1 : nullptr, &stream->output);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < graph->vertices->len; i++)
        g_ptr_array_add(names, graph_vertex(graph, i)->stage->name);
    g_autofree char *hint = suggest(stage, names, "those above are");
    return vigil_error_new("no stage '%s' above; %s", stage, hint);
}

static VigilError *find_inputs(const Builder *builder, const VigilNode *from, GArray *inputs) {
    if (!vigil_node_count(from)) {
        g_array_append_vals(inputs, builder->above->data, builder->above->len);
        return inputs->len ? nullptr
                           : vigil_error_new("nothing above to read; begin with a source");
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(nullptr, nullptr);
    for (int i = 0; i < vigil_node_count(from); i++) {
        const char *name = vigil_node_text(vigil_node_at(from, i));
        if (!name || vigil_node_kind(from) == VIGIL_NODE_MAP)
            return vigil_error_new("`from` is a stage's name, or a list of them");
        Stream stream;
        VIGIL_TRY(find_stream(builder->graph, name, &stream));
        if (!g_hash_table_add(seen, (void *)schema_of(stream)))
            return vigil_error_new("`from` names '%s' twice", name);
        g_array_append_val(inputs, stream);
    }
    return nullptr;
}

/* Adds the fields of all inputs to `merged`. */
static VigilError *merge_schemas(const GArray *inputs, VigilSchema *merged) {
    for (guint i = 0; i < inputs->len; i++) {
        Stream input = g_array_index(inputs, Stream, i);
        const VigilSchema *schema = schema_of(input);
        for (int field = VIGIL_BASE_FIELDS; field < vigil_schema_count(schema); field++) {
            VigilError *error = vigil_schema_add(merged, vigil_schema_name(schema, field),
                                                 vigil_schema_type(schema, field), nullptr);
            VIGIL_TRY(vigil_error_prefix(error, "merging '%s'", input.from->stage->name));
        }
    }
    return nullptr;
}

static void connect_stream(Stream stream, Vertex *reader) {
    const VigilSchema *schema = schema_of(stream), *merged = reader->stage->input;
    Edge edge = {stream.output, reader};
    if (!vigil_schema_equal(schema, merged)) {
        edge.slots = g_new(VigilField, vigil_schema_count(schema));
        for (int field = 0; field < vigil_schema_count(schema); field++)
            edge.slots[field] = vigil_schema_find(merged, vigil_schema_name(schema, field));
    }
    g_array_append_val(stream.from->edges, edge);
    stream.from->read_outputs |= UINT64_C(1) << stream.output;
}

static void clear_edge(void *edge) {
    g_free(((Edge *)edge)->slots);
}

/* Takes `stage`. */
static Vertex *add_vertex(Graph *graph, VigilStage *stage) {
    Vertex *vertex = g_new(Vertex, 1);
    *vertex = (Vertex){stage, graph->vertices->len, g_array_new(false, false, sizeof(Edge))};
    g_array_set_clear_func(vertex->edges, clear_edge);
    g_ptr_array_add(graph->vertices, vertex);
    return vertex;
}

/* Whether two stages' options are the same. What they read does not matter: a tracker keeps its
 * visits when a camera joins. */
static bool same_options(const VigilOperator *op, const VigilNode *a, const VigilNode *b) {
    for (const VigilOption *option = op->options; option && option->name; option++)
        if (!node_equal(vigil_node_option(a, option->name), vigil_node_option(b, option->name)))
            return false;
    return true;
}

static VigilError *make_stage(const Builder *builder, const char *name, const VigilOperator *op,
                              const VigilNode *config, const VigilSchema *input,
                              VigilStage **stage) {
    const Vertex *old =
        builder->previous ? g_hash_table_lookup(builder->previous->by_name, name) : nullptr;
    if (!old || old->stage->op != op || !same_options(op, old->stage->config, config) ||
        (input && !vigil_schema_equal(old->stage->input, input)))
        return stage_new(name, op, config, input, builder->environment, stage);

    g_autofree void *scratch = g_malloc0(MAX(op->state_size, 1));
    VIGIL_TRY(stage_bind_options(op, config, scratch)); /* it may have gained a wrong key */
    *stage = old->stage;
    (*stage)->references++;
    return nullptr;
}

/* Sources in a row are read together, and sinks in a row all read what the first does. */
static void update_above(Builder *builder, Vertex *vertex, const GArray *inputs) {
    const VigilOperator *op = vertex->stage->op;
    bool follows_source =
        vertex->place && graph_vertex(builder->graph, vertex->place - 1)->stage->op->run;
    if (!(op->run && follows_source))
        g_array_set_size(builder->above, 0);
    if (op->sink)
        g_array_append_vals(builder->above, inputs->data, inputs->len);
    else
        g_array_append_val(builder->above, ((Stream){vertex, 0}));
}

static VigilError *find_operator(const Builder *builder, const char *name, const VigilNode *config,
                                 const VigilOperator **op) {
    const VigilNode *named = vigil_node_option(config, "operator");
    if (named && !vigil_node_text(named))
        return vigil_node_blame(named, vigil_error_new("`operator` needs an operator's name"));
    VigilRegistry *registry = builder->environment->registry;
    return vigil_node_blame(named,
                            vigil_registry_operator(registry, named ? named->text : name, op));
}

static VigilError *add_stage(Builder *builder, const char *name, const VigilNode *config) {
    if (!*name || strchr(name, '.'))
        return vigil_error_new("a stage's name can't be empty or hold a dot");
    const VigilOperator *op = nullptr;
    VigilError *unknown = find_operator(builder, name, config, &op);
    if (!op)
        return unknown;
    const VigilNode *from = vigil_node_option(config, "from");
    if (op->run && from)
        return vigil_node_blame(from, vigil_error_new("a source has no `from`"));
    g_autoptr(GArray) inputs = g_array_new(false, false, sizeof(Stream));
    if (!op->run)
        VIGIL_TRY(vigil_node_blame(from, find_inputs(builder, from, inputs)));

    VigilStage *stage = nullptr;
    VigilSchema *merged = vigil_schema_new();
    VigilError *error = vigil_node_blame(from, merge_schemas(inputs, merged));
    if (!error)
        error = make_stage(builder, name, op, config, op->run ? nullptr : merged, &stage);
    vigil_schema_unref(merged);
    VIGIL_TRY(error);

    Vertex *vertex = add_vertex(builder->graph, stage);
    g_hash_table_insert(builder->graph->by_name, stage->name, vertex);
    vertex->muted = builder->without_sinks && op->sink;
    for (guint i = 0; i < inputs->len && !vertex->muted; i++)
        connect_stream(g_array_index(inputs, Stream, i), vertex);
    update_above(builder, vertex, inputs);
    return nullptr;
}

static VigilError *add_stages(Builder *builder, const VigilNode *stages) {
    if (vigil_node_kind(stages) != VIGIL_NODE_MAP || !vigil_node_count(stages))
        return vigil_error_new("under `stages`, write each stage as 'name:' with its options "
                               "indented below");
    if (vigil_node_count(stages) > MAX_STAGES)
        return vigil_error_new("a config can have at most %d stages", MAX_STAGES);
    for (int i = 0; i < vigil_node_count(stages); i++) {
        const char *name = vigil_node_key(stages, i);
        VigilError *error = add_stage(builder, name, vigil_node_at(stages, i));
        VIGIL_TRY(vigil_error_prefix(vigil_node_blame(stages->keys->pdata[i], error), "%s", name));
    }
    return nullptr;
}

static VigilError *extend_registry(const Config *config, VigilRegistry *registry) {
    for (int i = 0; i < vigil_node_count(config->plugin_dirs); i++) {
        const VigilNode *folder = vigil_node_at(config->plugin_dirs, i);
        VigilError *error = folder->text
                                ? vigil_registry_load_dir(registry, vigil_node_path(folder))
                                : vigil_error_new("`plugin_dirs` is a list of folders");
        VIGIL_TRY(vigil_node_blame(folder, error));
    }
    for (int i = 0; i < vigil_node_count(config->aliases); i++) {
        const char *alias = vigil_node_key(config->aliases, i);
        const VigilNode *function = vigil_node_at(config->aliases, i);
        VigilError *error = alias && function->text
                                ? vigil_registry_alias(registry, alias, function->text)
                                : vigil_error_new("under `aliases`, write 'short_name: function'");
        VIGIL_TRY(vigil_node_blame(function, error));
    }
    return nullptr;
}

/* GLib counts the machine's cores, not those that this process may use. */
static int usable_cores() {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? MIN(CPU_COUNT(&cores), MAX_THREADS)
                                                           : 1;
}

VigilError *graph_new(const VigilNode *root, Environment *environment, bool without_sinks,
                      const Graph *previous, Graph **result) {
    Config config;
    VIGIL_TRY(vigil_node_bind(root, config_options, &config));
    VIGIL_TRY(extend_registry(&config, environment->registry));
    if (!environment->threads)
        environment->threads = config.threads ? (int)config.threads : usable_cores();

    Graph *graph = g_new(Graph, 1);
    *graph = (Graph){g_ptr_array_new(), g_hash_table_new(g_str_hash, g_str_equal), config.memory};
    g_autoptr(GArray) above = g_array_new(false, false, sizeof(Stream));
    Builder builder = {graph, previous, environment, without_sinks, above};
    VigilError *error = vigil_node_blame(config.stages, add_stages(&builder, config.stages));
    if (error)
        graph_free(graph);
    else
        *result = graph;
    return error;
}

void graph_free(Graph *graph) {
    if (!graph)
        return;
    for (guint i = graph->vertices->len; i--;) {
        Vertex *vertex = graph_vertex(graph, i);
        stage_unref(vertex->stage);
        g_array_unref(vertex->edges);
        g_free(vertex);
    }
    g_hash_table_unref(graph->by_name);
    g_ptr_array_unref(graph->vertices);
    g_free(graph);
}

typedef struct {
    VigilListener listener;
    void *data;
} Listening;

static VigilError *tell_listener(void *state, const VigilTuple *in, VigilOutput *out) {
    const Listening *self = state;
    self->listener(self->data, in);
    return nullptr;
}

VigilError *graph_add_listener(Graph *graph, const Environment *environment, const char *name,
                               VigilListener listener, void *data) {
    static const VigilOperator op = {.name = "listener",
                                     .sink = true,
                                     .state_size = sizeof(Listening),
                                     .process = tell_listener};
    Stream stream;
    VigilStage *stage = nullptr;
    VIGIL_TRY(find_stream(graph, name, &stream));
    VIGIL_TRY(stage_new(op.name, &op, nullptr, schema_of(stream), environment, &stage));
    *(Listening *)stage->state = (Listening){listener, data};
    Vertex *vertex = add_vertex(graph, stage);
    vertex->is_listener = true;
    connect_stream(stream, vertex);
    return nullptr;
}

bool graph_has_stage(const Graph *graph, const VigilStage *stage) {
    const Vertex *vertex = g_hash_table_lookup(graph->by_name, stage->name);
    return vertex && vertex->stage == stage;
}

GPtrArray *graph_route(const Graph *graph, const VigilStage *source) {
    GPtrArray *route = g_ptr_array_new();
    g_autofree bool *reached = g_new0(bool, graph->vertices->len);
    for (guint i = 0; i < graph->vertices->len; i++) {
        Vertex *vertex = graph_vertex(graph, i);
        if (reached[i])
            g_ptr_array_add(route, vertex);
        else if (source ? vertex->stage != source : !vertex->stage->op->run)
            continue;
        for (guint edge = 0; edge < vertex->edges->len; edge++)
            reached[g_array_index(vertex->edges, Edge, edge).reader->place] = true;
    }
    return route;
}
