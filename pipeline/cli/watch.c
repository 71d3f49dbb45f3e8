/* vigil watch: the main job, with no config. */
#include "running/runner.h"
#include "running/watch_config.h"

#include <stdio.h>

static Watch watch;
static gboolean print_config, test_alert;

#define TEXT(name, member, help, shown)                                                            \
    {name, 0, 0, G_OPTION_ARG_FILENAME, &watch.member, help, shown}
#define LIST(name, member, help, shown)                                                            \
    {name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &watch.member, help, shown}
#define FLAG(name, variable, help) {name, 0, 0, G_OPTION_ARG_NONE, &(variable), help, nullptr}

static const GOptionEntry options[] = {
    LIST("watchlist", watchlists, "Alert on the plates in this list; may be repeated", "FILE"),
    FLAG("exact", watch.exact, "Match only the best reading, as a gate should"),
    FLAG("unlisted", watch.unlisted, "Alert on the plates that are on no list instead"),
    TEXT("cool-down", cool_down, "Do not repeat an entry's alert within this time", "DURATION"),
    TEXT("region", region, "Where the plates are from, to tell O from 0 and I from 1", "CODE"),
    TEXT("zones", zones, "Zones, masks and directions for the cameras", "FILE"),

    FLAG("json", watch.json, "Print one JSON object a line"),
    TEXT("archive", archive, "Keep visits and alerts, with their pictures", "DIR"),
    TEXT("keep-for", keep_for, "Delete from the archive what is older", "DURATION"),
    TEXT("max-size", max_size, "Delete the oldest from the archive past this size", "SIZE"),
    TEXT("save-images", images, "Save each visit's best picture", "DIR"),
    LIST("webhook", webhooks, "POST each alert here; may be repeated", "URL"),
    TEXT("webhook-secret", webhook_secret, "Sign them (or set VIGIL_WEBHOOK_SECRET)", "SECRET"),
    TEXT("mqtt", mqtt, "Publish events, with Home Assistant discovery", "URL"),
    TEXT("web", web, "Serve the web page", "[ADDRESS:]PORT"),
    TEXT("token", token, "The page's access token (or set VIGIL_TOKEN)", "TOKEN"),
    TEXT("tls-certificate", tls_certificate, "Serve the page over TLS with this certificate",
         "FILE"),
    TEXT("tls-key", tls_key, "Its private key", "FILE"),

    TEXT("user", user, "The cameras' user name", "NAME"),
    TEXT("password", password, "The cameras' password (or set VIGIL_PASSWORD)", "PASSWORD"),
    TEXT("time-zone", time_zone, "The cameras' time zone, such as Europe/Paris", "NAME"),
    TEXT("start", start, "When a video file begins", "TIME"),
    TEXT("fps", fps, "A folder's pictures are a sequence at this rate", "N"),
    FLAG("follow", watch.follow, "Keep watching a folder for new pictures"),
    TEXT("speed", speed, "Play files at this multiple of real time", "N"),
    FLAG("loop", watch.loop, "Play files again and again"),
    LIST("camera", cameras, "Replay only this camera of a recording; may be repeated", "NAME"),
    TEXT("since", since, "Replay a recording from this time", "TIME"),
    TEXT("until", until, "Replay a recording up to this time", "TIME"),

    FLAG("print-config", print_config, "Print the config that this would run"),
    FLAG("test-alert", test_alert, "Send a made-up alert to each sink instead of running"),
    {},
};

/* Other users of the machine can see a command line, but not its environment. */
static void default_from_environment(char **secret, const char *variable) {
    if (!*secret)
        *secret = g_strdup(g_getenv(variable));
}

static VigilError *check_options() {
    if ((watch.keep_for || watch.max_size) && !watch.archive)
        return vigil_error_new("--keep-for and --max-size need --archive");
    if ((watch.unlisted || watch.exact || watch.cool_down) && !watch.watchlists)
        return vigil_error_new("--exact, --unlisted and --cool-down need --watchlist");
    /* The operator lets the file be missing, but a mistyped name must not lift the masks. */
    if (watch.zones && !g_file_test(watch.zones, G_FILE_TEST_EXISTS))
        return vigil_error_new("%s: no such zones file; to start with no zones, write {} in it",
                               watch.zones);
    if (watch.webhooks && !watch.watchlists && !test_alert)
        vigil_log(VIGIL_LOG_WARNING, "a webhook gets only alerts, and there is no --watchlist");
    return nullptr;
}

static int run(const Command *self, int argc, char **argv) {
    g_auto(Runner) runner = {};
    const GOptionEntry common[] = RUNNER_OPTIONS(runner);
    watch.sources = cli_parse(self, options, common, argc, argv, 1, -1);
    if (!watch.sources)
        return EXIT_USAGE;
    default_from_environment(&watch.password, "VIGIL_PASSWORD");
    default_from_environment(&watch.webhook_secret, "VIGIL_WEBHOOK_SECRET");
    default_from_environment(&watch.token, "VIGIL_TOKEN");

    g_autofree char *yaml = nullptr;
    VigilError *error = check_options();
    if (!error)
        error = watch_config(&watch, print_config, &yaml);
    if (error)
        return cli_fail(error, EXIT_USAGE);
    if (print_config) {
        fputs(yaml, stdout);
        return EXIT_DONE;
    }
    runner.yaml = yaml;
    runner.test_alert = test_alert;
    return runner_run(&runner);
}

const Command command_watch = {
    .name = "watch",
    .arguments = "[NAME=]SOURCE...",
    .summary = "Read plates in cameras, videos or folders, and alert on listed ones",
    .examples =
        "  vigil watch gate.mp4 --watchlist wanted.csv\n"
        "  vigil watch gate=rtsp://camera.local/stream --archive seen/ --web 8080\n"
        "  vigil watch uploads/ --follow --watchlist wanted.csv --mqtt mqtt://localhost\n"
        "  vigil watch /dev/video0 --json --print-config >my.yaml\n"
        "\nA SOURCE is a video, a JPEG, a folder, a recording, an rtsp:// or http(s):// URL,\n"
        "/dev/videoN or gst:LAUNCH.\n",
    .run = run,
};
