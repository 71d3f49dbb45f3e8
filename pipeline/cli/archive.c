/* vigil archive: picks one of the actions in querying/. */
#include "querying/actions.h"

#include <stdio.h>
#include <string.h>

static const Command *const actions[] = {
    &action_import, &action_cat,     &action_export, &action_verify, &action_backup,
    &action_prune,  &action_compact, &action_move,   nullptr,
};

VigilError *parse_size_option(const char *option, const char *text, int64_t least, int64_t *bytes) {
    if (!text)
        return nullptr;
    VIGIL_TRY(vigil_error_prefix(vigil_size_parse(text, bytes), "%s", option));
    return *bytes < least ? vigil_error_new("%s: '%s' is too small", option, text) : nullptr;
}

static const char *short_name(const Command *action) {
    return strchr(action->name, ' ') + 1;
}

static void print_help(const Command *self, FILE *to) {
    fprintf(to, "Usage:\n  vigil archive %s\n\n%s\n\nActions:\n", self->arguments, self->summary);
    for (const Command *const *action = actions; *action; action++)
        fprintf(to, "  %-8s %s\n", short_name(*action), (*action)->summary);
    fprintf(to, "\nExamples:\n%s", self->examples);
}

static int run(const Command *self, int argc, char **argv) {
    if (argc < 2 || strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_help(self, argc < 2 ? stderr : stdout);
        return argc < 2 ? EXIT_USAGE : EXIT_DONE;
    }
    for (const Command *const *action = actions; *action; action++) {
        if (strcmp(short_name(*action), argv[1]) == 0) {
            g_autofree char *title = g_strconcat("vigil ", (*action)->name, nullptr);
            g_set_prgname(title);
            return (*action)->run(*action, argc - 1, argv + 1);
        }
    }
    return cli_fail(vigil_error_new("no action '%s'; `vigil archive --help` lists them", argv[1]),
                    EXIT_USAGE);
}

const Command command_archive = {
    .name = "archive",
    .arguments = "ACTION DIR [ARGUMENT...]",
    .summary = "Put files into an archive, take them out, and look after it",
    .examples = "  vigil archive import store photos ~/Pictures\n"
                "  vigil archive backup store /mnt/usb/store\n"
                "  vigil archive prune --help\n",
    .run = run,
};
