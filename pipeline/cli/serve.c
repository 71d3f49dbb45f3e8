/* vigil serve: the web page for an archive alone. */
#include "running/runner.h"

#include <vigil/archive.h>

static void add_option(GString *yaml, const char *name, const char *value) {
    g_autofree char *text = value ? cli_yaml_text(value) : nullptr;
    if (text)
        g_string_append_printf(yaml, "    %s: %s\n", name, text);
}

static int run(const Command *self, int argc, char **argv) {
    g_autofree char *listen = nullptr;
    g_autofree char *token = nullptr;
    g_autofree char *certificate = nullptr;
    g_autofree char *key = nullptr;
    g_auto(GStrv) watchlists = nullptr;
    const GOptionEntry entries[] = {
        {"web", 0, 0, G_OPTION_ARG_FILENAME, &listen, "Where to listen (default: 8080)",
         "[ADDRESS:]PORT"},
        {"watchlist", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &watchlists,
         "Let the page edit this list; may be repeated", "FILE"},
        {"token", 0, 0, G_OPTION_ARG_FILENAME, &token,
         "The page's access token (or set VIGIL_TOKEN)", "TOKEN"},
        {"tls-certificate", 0, 0, G_OPTION_ARG_FILENAME, &certificate,
         "Serve HTTPS with this PEM file", "FILE"},
        {"tls-key", 0, 0, G_OPTION_ARG_FILENAME, &key, "Its private key, if that is apart", "FILE"},
        {},
    };
    g_auto(GStrv) folder = cli_parse(self, entries, nullptr, argc, argv, 1, 1);
    if (!folder)
        return EXIT_USAGE;
    if (!vigil_archive_exists(folder[0]))
        return cli_fail(vigil_error_new("%s: this is not an archive; `vigil watch --archive` makes "
                                        "one",
                                        folder[0]),
                        EXIT_USAGE);
    g_autoptr(GString) yaml = g_string_new("stages:\n  serve:\n");
    add_option(yaml, "archive", folder[0]);
    add_option(yaml, "listen", listen);
    add_option(yaml, "token", token ? token : g_getenv("VIGIL_TOKEN"));
    add_option(yaml, "tls_certificate", certificate);
    add_option(yaml, "tls_key", key);
    g_string_append(yaml, "    watchlists:\n");
    for (char **path = watchlists; path && *path; path++) {
        g_autofree char *text = cli_yaml_text(*path);
        g_string_append_printf(yaml, "      - %s\n", text);
    }
    return runner_run(&(Runner){.yaml = yaml->str, .threads = 1, .quiet = true});
}

const Command command_serve = {
    .name = "serve",
    .arguments = "DIR",
    .summary = "Serve the web page for an archive, with no cameras",
    .examples = "  vigil serve seen/\n"
                "  vigil serve seen/ --watchlist wanted.csv --web 0.0.0.0:8443 "
                "--tls-certificate site.pem\n",
    .run = run,
};
