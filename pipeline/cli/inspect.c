/* vigil inspect: the operators and functions that this installation has. */
#include "cli.h"
#include "kit/reference.h"

#include <string.h>

static bool describe_named(const VigilPlugin *const *plugins, const char *typed) {
    g_autofree char *name = g_strdelimit(g_strdup(typed), "-", '_');
    Page page = {};
    for (; *plugins; plugins++) {
        for (const VigilOperator *const *op = (*plugins)->operators; *op; op++)
            if (g_ascii_strcasecmp((*op)->name, name) == 0)
                describe_operator(&page, *plugins, *op);
        for (const VigilFunction *const *function = (*plugins)->functions; *function; function++)
            if (g_ascii_strcasecmp((*function)->name, name) == 0)
                describe_function(&page, *plugins, *function);
    }
    return page.begun;
}

static VigilError *inspect(VigilRegistry *registry, const char *name, bool markdown) {
    g_autofree const VigilPlugin **plugins = nullptr;
    VIGIL_TRY(vigil_registry_plugins(registry, &plugins));
    if (markdown && g_strcmp0(name, "operators") == 0)
        write_operators_page(plugins);
    else if (markdown && g_strcmp0(name, "functions") == 0)
        write_functions_page(plugins);
    else if (markdown)
        return vigil_error_new("--markdown needs a page: operators or functions");
    else if (!name)
        write_overview(plugins);
    else if (!describe_named(plugins, name))
        return vigil_error_prefix(
            vigil_registry_operator(registry, name, &(const VigilOperator *){}), "not a function");
    return nullptr;
}

static int run(const Command *self, int argc, char **argv) {
    g_auto(GStrv) folders = nullptr;
    gboolean markdown = false;
    const GOptionEntry entries[] = {
        CLI_PLUGIN_DIR(folders),
        {"markdown", 0, 0, G_OPTION_ARG_NONE, &markdown,
         "Write a whole reference page; NAME is `operators` or `functions`", nullptr},
        {},
    };
    g_auto(GStrv) names = cli_parse(self, entries, nullptr, argc, argv, 0, 1);
    if (!names)
        return EXIT_USAGE;
    VigilRegistry *registry = nullptr;
    VigilError *error = cli_registry(folders, &registry);
    if (!error)
        error = inspect(registry, names[0], markdown);
    vigil_registry_free(registry);
    return error ? cli_fail(error, EXIT_USAGE) : EXIT_DONE;
}

const Command command_inspect = {
    .name = "inspect",
    .arguments = "[NAME]",
    .summary = "List operators and functions, or show one's options and fields",
    .examples = "  vigil inspect\n"
                "  vigil inspect motion\n"
                "  vigil inspect blur --plugin-dir blur/build\n",
    .run = run,
};
