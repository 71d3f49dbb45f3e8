/* Runs a pipeline for a subcommand: signals, progress, the closing funnel and the exit status. */
#ifndef VIGIL_CLI_RUNNER_H
#define VIGIL_CLI_RUNNER_H

#include "cli.h"

typedef struct {
    /* From the command line, through RUNNER_OPTIONS. */
    int threads;
    gboolean explain;
    GStrv plugin_dirs;

    /* From the subcommand: a config file, which SIGHUP reloads, or else YAML text. */
    const char *path, *yaml;
    GStrv settings;
    VigilLoadMode load_mode;
    bool quiet;      /* no funnel */
    bool test_alert; /* send a made-up alert to each sink instead of running */
    /* Optional; called once the pipeline is built and before it starts. */
    VigilError *(*prepare)(VigilPipeline *pipeline, void *data);
    void *data;
} Runner;

/* A whole options table: `const GOptionEntry common[] = RUNNER_OPTIONS(runner);` */
#define RUNNER_OPTIONS(runner)                                                                     \
    {                                                                                              \
        {"threads", 0, 0, G_OPTION_ARG_INT, &(runner).threads,                                     \
         "Workers (default: one for each core)", "N"},                                             \
        {"explain", 0, 0, G_OPTION_ARG_NONE, &(runner).explain,                                    \
         "Say which stage discarded each frame, and why", nullptr},                                \
        CLI_PLUGIN_DIR((runner).plugin_dirs),                                                      \
        {},                                                                                        \
    }

/* The `--set` row of an options table. */
#define RUNNER_SET(runner)                                                                         \
    {"set",                                                                                        \
     0,                                                                                            \
     0,                                                                                            \
     G_OPTION_ARG_FILENAME_ARRAY,                                                                  \
     &(runner).settings,                                                                           \
     "Give ${NAME} in the config a value",                                                         \
     "NAME=VALUE"}

/* Loads and checks the config. Both results are owned. */
VigilError *runner_build(const Runner *runner, VigilRegistry **registry, VigilPipeline **pipeline);

/* Builds and runs. Returns the exit status. */
int runner_run(const Runner *runner);

/* Frees the lists, for g_auto(Runner). */
void runner_clear(Runner *runner);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Runner, runner_clear)

#endif
