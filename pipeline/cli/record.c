/* vigil record: keeps what a camera sends in an archive, which any command can then replay. */
#include <vigil/camera.h>

#include "running/runner.h"

typedef struct {
    char *duration, *max_size, *start, *fps, *time_zone;
    gboolean follow;
} Choices;

static void choices_clear(Choices *choices) {
    g_free(choices->duration);
    g_free(choices->max_size);
    g_free(choices->start);
    g_free(choices->fps);
    g_free(choices->time_zone);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Choices, choices_clear)

static void add_option(GString *yaml, const char *name, const char *value) {
    if (!value)
        return;
    g_autofree char *text = cli_yaml_text(value);
    g_string_append_printf(yaml, "    %s: %s\n", name, text);
}

static char *write_config(const char *source, const char *folder, const Choices *choices) {
    GString *yaml = g_string_new("stages:\n  camera:\n    emit: recording\n");
    add_option(yaml, "source", source);
    add_option(yaml, "duration", choices->duration);
    add_option(yaml, "max_size", choices->max_size);
    add_option(yaml, "start", choices->start);
    add_option(yaml, "fps", choices->fps);
    add_option(yaml, "time_zone", choices->time_zone);
    add_option(yaml, "follow", choices->follow ? "true" : nullptr);
    g_string_append(yaml, "  archive:\n    from: camera.recording\n    table: frames\n");
    add_option(yaml, "folder", folder);
    return g_string_free(yaml, false);
}

static int run(const Command *self, int argc, char **argv) {
    g_auto(Choices) choices = {};
    const GOptionEntry entries[] = {
        {"duration", 0, 0, G_OPTION_ARG_FILENAME, &choices.duration,
         "Stop after this long, such as 90s or 2h", "LENGTH"},
        {"max-size", 0, 0, G_OPTION_ARG_FILENAME, &choices.max_size,
         "Stop before the frames add up to more than this, such as 500MB", "SIZE"},
        {"start", 0, 0, G_OPTION_ARG_FILENAME, &choices.start,
         "When a video begins, in place of the date that it states", "TIME"},
        {"fps", 0, 0, G_OPTION_ARG_FILENAME, &choices.fps,
         "The rate of a folder that is a sequence, or of polling a snapshot URL", "N"},
        {"time-zone", 0, 0, G_OPTION_ARG_FILENAME, &choices.time_zone,
         "The camera's time zone, such as Europe/Madrid", "ZONE"},
        {"follow", 0, 0, G_OPTION_ARG_NONE, &choices.follow,
         "Keep watching a folder for new pictures", nullptr},
        {},
    };
    g_auto(GStrv) arguments = cli_parse(self, entries, nullptr, argc, argv, 2, 2);
    if (!arguments)
        return EXIT_USAGE;

    g_free(vigil_camera_name(arguments[0], nullptr)); /* its password is a secret from here on */
    g_autofree char *yaml = write_config(arguments[0], arguments[1], &choices);
    return runner_run(&(Runner){.yaml = yaml});
}

const Command command_record = {
    .name = "record",
    .arguments = "SOURCE DIR",
    .summary = "Keep what a camera sends, to replay it with any command",
    .examples = "  vigil record gate=rtsp://192.0.2.7/stream morning --duration 10m\n"
                "  vigil watch morning --watchlist wanted.csv\n",
    .run = run,
};
