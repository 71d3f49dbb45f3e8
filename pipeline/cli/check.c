/* vigil check: everything that `run` does before the first frame, and a drawing of the graph. */
#include "running/runner.h"

#include <stdio.h>

/* Owned: `text` for the inside of a DOT string. */
static char *dot_text(const char *text) {
    GString *escaped = g_string_new(text);
    g_string_replace(escaped, "\\", "\\\\", 0);
    g_string_replace(escaped, "\"", "\\\"", 0);
    return g_string_free(escaped, false);
}

static void print_edges(const char *stage, const VigilStreamStatus *stream) {
    g_autofree char *name = dot_text(stream->name);
    for (const char *const *reader = stream->readers; *reader; reader++) {
        g_autofree char *target = dot_text(*reader);
        printf("  \"%s\" -> \"%s\" [label=\"%s\\n", stage, target, name);
        for (int field = 0; field < vigil_schema_count(stream->schema); field++)
            printf(" %s: %s\\l", vigil_schema_name(stream->schema, field),
                   vigil_type_name(vigil_schema_type(stream->schema, field)));
        puts("\"];");
    }
}

static void print_graph(const VigilStatus *status) {
    puts("digraph pipeline {\n  node [shape=box, style=rounded];\n  edge [fontsize=9];");
    for (int i = 0; i < status->stage_count; i++) {
        const VigilStageStatus *stage = &status->stages[i];
        g_autofree char *name = dot_text(stage->name);
        printf("  \"%s\" [label=\"%s\\n(%s)\"];\n", name, name, stage->op->name);
        for (int output = 0; output < stage->output_count; output++)
            print_edges(name, &stage->outputs[output]);
    }
    puts("}");
}

static int check(const Command *self, int argc, char **argv) {
    g_auto(Runner) runner = {.load_mode = VIGIL_LOAD_TO_CHECK};
    gboolean graph = false;
    const GOptionEntry options[] = {
        RUNNER_SET(runner),
        CLI_PLUGIN_DIR(runner.plugin_dirs),
        {"graph", 0, 0, G_OPTION_ARG_NONE, &graph,
         "Print the pipeline, with each stream's fields, as DOT", nullptr},
        {},
    };
    g_auto(GStrv) arguments = cli_parse(self, options, nullptr, argc, argv, 1, 1);
    if (!arguments)
        return EXIT_USAGE;
    runner.path = arguments[0];
    VigilRegistry *registry = nullptr;
    VigilPipeline *pipeline = nullptr;
    VigilError *error = runner_build(&runner, &registry, &pipeline);
    if (error)
        return cli_fail(error, EXIT_USAGE);

    VigilStatus *status = vigil_pipeline_status(pipeline);
    if (graph)
        print_graph(status);
    else
        printf("%s: ok, %d stages\n", runner.path, status->stage_count);
    vigil_status_free(status);
    vigil_pipeline_free(pipeline);
    vigil_registry_free(registry);
    return EXIT_DONE;
}

const Command command_check = {
    .name = "check",
    .arguments = "CONFIG",
    .summary = "Check a config without running it",
    .examples =
        "  vigil check gate.yaml\n"
        "  vigil check configs/exif.yaml --set source=photos/ --graph | dot -Tsvg >exif.svg\n",
    .run = check,
};
