#include "running/runner.h"
#include "running/report.h"
#include "running/signals.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

constexpr double POLL_SECONDS = 0.1;

static VigilError *load_config(const Runner *runner, VigilNode **config) {
    const char *const *settings = (const char *const *)runner->settings;
    for (const char *const *setting = settings; setting && *setting; setting++)
        if (!strchr(*setting, '='))
            return vigil_error_new("--set takes NAME=VALUE");
    return runner->path ? vigil_node_load_as(runner->load_mode, runner->path, settings, config)
                        : vigil_node_parse("", runner->yaml, settings, config);
}

VigilError *runner_build(const Runner *runner, VigilRegistry **registry, VigilPipeline **pipeline) {
    VigilNode *config = nullptr;
    VigilSettings settings = {.threads = runner->threads, .explain = runner->explain};
    VIGIL_TRY(cli_registry(runner->plugin_dirs, registry));
    VigilError *error = load_config(runner, &config);
    if (!error)
        error = vigil_pipeline_new(*registry, config, &settings, pipeline);
    if (error)
        g_clear_pointer(registry, vigil_registry_free);
    return error;
}

static void reload(const Runner *runner, VigilPipeline *pipeline) {
    if (!runner->path) {
        vigil_log(VIGIL_LOG_INFO, "no config to reload; watchlists and zones reload by themselves");
        return;
    }
    VigilNode *config = nullptr;
    VigilError *error = load_config(runner, &config);
    if (!error)
        error = vigil_pipeline_reload(pipeline, config);
    if (error)
        vigil_log(VIGIL_LOG_ERROR, "%s; keeping the old config", vigil_error_message(error));
    else
        vigil_log(VIGIL_LOG_INFO, "reloaded %s", runner->path);
    vigil_error_free(error);
}

static void attend(const Runner *runner, VigilPipeline *pipeline) {
    bool shows_progress = !runner->quiet && isatty(STDERR_FILENO);
    while (!vigil_pipeline_wait(pipeline, POLL_SECONDS)) {
        if (signals_stop())
            vigil_pipeline_stop(pipeline);
        else if (signals_take_reload())
            reload(runner, pipeline);
        if (shows_progress) {
            VigilStatus *status = vigil_pipeline_status(pipeline);
            report_progress(status);
            vigil_status_free(status);
        }
    }
    if (shows_progress)
        report_progress_end();
}

static int run_to_end(const Runner *runner, VigilPipeline *pipeline) {
    VigilError *error = runner->prepare ? runner->prepare(pipeline, runner->data) : nullptr;
    if (error)
        return cli_fail(error, EXIT_USAGE);
    error = vigil_pipeline_start(pipeline);
    if (error)
        return cli_fail(error, EXIT_FAILED);
    attend(runner, pipeline);

    VigilStatus *status = vigil_pipeline_status(pipeline);
    if (!runner->quiet)
        report_funnel(status);
    /* A service that is told to stop has not failed for the odd bad frame in its year of running.
     */
    bool failed = status->failed && signals_stop() != SIGTERM;
    vigil_status_free(status);
    return failed ? EXIT_FAILED : EXIT_DONE;
}

int runner_run(const Runner *runner) {
    VigilRegistry *registry = nullptr;
    VigilPipeline *pipeline = nullptr;
    if (!runner->test_alert)
        signals_catch();
    VigilError *error = runner_build(runner, &registry, &pipeline);
    if (error)
        return cli_fail(error, EXIT_USAGE);
    int status = runner->test_alert ? send_test_alert(pipeline) : run_to_end(runner, pipeline);
    vigil_pipeline_free(pipeline);
    vigil_registry_free(registry);
    return status;
}

void runner_clear(Runner *runner) {
    g_strfreev(runner->plugin_dirs);
    g_strfreev(runner->settings);
}
