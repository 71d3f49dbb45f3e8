/* What every subcommand shares. All of it runs on the main thread. */
#ifndef VIGIL_CLI_H
#define VIGIL_CLI_H

#include <glib.h>
#include <vigil/pipeline.h>

enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_USAGE = 2 };

typedef struct Command Command;
struct Command {
    const char *name;
    const char *arguments; /* as the usage line shows them: "SOURCE..." */
    const char *summary;
    const char *examples; /* whole lines, indented by two */
    /* argv[0] is the command's name. Returns the exit status. */
    int (*run)(const Command *self, int argc, char **argv);
};

/* Parses the options of `entries` and of `more`, which may be nullptr, and checks that `min` to
 * `max` arguments remain (-1 for any number). Returns them, owned; or says what is wrong and
 * returns nullptr. `--help` prints the help and exits. Use G_OPTION_ARG_FILENAME for every text: it
 * passes bytes through whatever the locale. */
GStrv cli_parse(const Command *command, const GOptionEntry *entries, const GOptionEntry *more,
                int argc, char **argv, int min, int max);

/* Takes and logs `error`, and returns `status`. */
int cli_fail(VigilError *error, int status);

/* The `--plugin-dir` row of an options table; `folders` is a GStrv. */
#define CLI_PLUGIN_DIR(folders)                                                                    \
    {"plugin-dir",                                                                                 \
     0,                                                                                            \
     0,                                                                                            \
     G_OPTION_ARG_FILENAME_ARRAY,                                                                  \
     &(folders),                                                                                   \
     "Also load the plugins in this folder",                                                       \
     "DIR"}

/* `*registry` is owned, and has the plugins of `folders`, which may be nullptr. */
VigilError *cli_registry(char *const *folders, VigilRegistry **registry);

/* Owned: `text` as a YAML scalar that stays text, whatever it holds. */
char *cli_yaml_text(const char *text);

#endif
