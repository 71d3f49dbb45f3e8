/* vigil run: any pipeline, from a config. */
#include "running/runner.h"

static int run(const Command *self, int argc, char **argv) {
    g_auto(Runner) runner = {};
    gboolean test_alert = false;
    const GOptionEntry common[] = RUNNER_OPTIONS(runner);
    const GOptionEntry options[] = {
        RUNNER_SET(runner),
        {"test-alert", 0, 0, G_OPTION_ARG_NONE, &test_alert,
         "Send a made-up alert to each sink instead of running", nullptr},
        {},
    };
    g_auto(GStrv) arguments = cli_parse(self, options, common, argc, argv, 1, 1);
    if (!arguments)
        return EXIT_USAGE;
    runner.path = arguments[0];
    runner.test_alert = test_alert;
    return runner_run(&runner);
}

const Command command_run = {
    .name = "run",
    .arguments = "CONFIG",
    .summary = "Run the pipeline that a YAML config describes",
    .examples =
        "  vigil run configs/exif.yaml --set source=photos/\n"
        "  vigil run configs/traffic.yaml --set source=gate.mp4 --set watchlist=wanted.csv\n"
        "  vigil run gate.yaml --explain\n"
        "  vigil run gate.yaml --test-alert\n",
    .run = run,
};
