/* vigil test: replays cases, and compares what a stage emits with what it emitted before. */
#include "kit/compare.h"

#include <stdio.h>
#include <string.h>
#include <vigil/text.h>

enum { SHOWN_PROBLEMS = 20 };

typedef struct {
    gboolean update, tap;
    int threads;
    GStrv plugin_dirs;
} Options;

/* A folder stands for the YAML files in it. */
static VigilError *add_cases(const char *path, GPtrArray *cases) {
    g_autoptr(GDir) folder = g_dir_open(path, 0, nullptr);
    if (!folder) {
        g_ptr_array_add(cases, g_strdup(path));
        return nullptr;
    }
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(folder));)
        if (g_regex_match_simple("^[^.].*\\.ya?ml$", name, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            g_ptr_array_add(found, g_build_filename(path, name, nullptr));
    g_ptr_array_sort(found, vigil_text_order);
    bool empty = found->len == 0;
    g_ptr_array_extend_and_steal(cases, found);
    return empty ? vigil_error_new("%s: the folder holds no case (no .yaml file)", path) : nullptr;
}

static VigilError *try_case(const Options *options, const char *path, GPtrArray *problems,
                            bool *updated) {
    g_auto(Case) test = {};
    VIGIL_TRY(case_load(path, &test));
    VigilRegistry *registry = nullptr; /* a new one, since a config's aliases stay in it */
    VIGIL_TRY(cli_registry(options->plugin_dirs, &registry));
    g_autoptr(GArray) results = nullptr;
    VigilError *error = case_run(&test, registry, options->threads, &results, problems);
    vigil_registry_free(registry);
    if (error || problems->len)
        return error; /* what a failed run gave is never taken as right */

    error = expected_compare(&test, results, problems);
    if (!options->update || (!error && !problems->len))
        return error;
    vigil_error_free(error);
    g_ptr_array_set_size(problems, 0);
    VIGIL_TRY(expected_write(&test, results));
    *updated = true;
    return nullptr;
}

static void print_line(const char *start, const char *text) {
    g_autofree char *scrubbed = vigil_secret_scrub(text);
    g_autofree char *printable = vigil_text_printable(scrubbed);
    printf("%s%s\n", start, printable);
}

static void report(const Options *options, guint number, const char *path,
                   const GPtrArray *problems, bool updated) {
    if (options->tap) {
        g_autoptr(GString) name = g_string_new(path);
        g_string_replace(name, "#", "\\#", 0); /* it would begin a directive */
        printf("%s %u", problems->len ? "not ok" : "ok", number);
        print_line(" - ", name->str);
    } else {
        print_line(problems->len ? "FAILED  " : updated ? "updated " : "ok      ", path);
    }
    const char *indent = options->tap ? "# " : "  ";
    for (guint i = 0; i < MIN(problems->len, SHOWN_PROBLEMS); i++)
        print_line(indent, problems->pdata[i]);
    if (problems->len > SHOWN_PROBLEMS)
        printf("%sand %u more\n", indent, problems->len - SHOWN_PROBLEMS);
    fflush(stdout);
}

static int run_case(const Options *options, guint number, const char *path) {
    g_autoptr(GPtrArray) problems = g_ptr_array_new_with_free_func(g_free);
    bool updated = false;
    VigilError *error = try_case(options, path, problems, &updated);
    int status = problems->len ? EXIT_FAILED : EXIT_DONE;
    if (error) {
        status = cli_fail(error, EXIT_USAGE);
        g_ptr_array_add(problems, g_strdup("the case could not be run"));
    }
    report(options, number, path, problems, updated);
    return status;
}

static int run_all(const Options *options, char *const *paths) {
    g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func(g_free);
    for (; *paths; paths++) {
        VigilError *error = add_cases(*paths, cases);
        if (error)
            return cli_fail(error, EXIT_USAGE);
    }
    if (options->tap)
        printf("TAP version 13\n1..%u\n", cases->len);
    int worst = EXIT_DONE;
    for (guint i = 0; i < cases->len; i++) {
        int status = run_case(options, i + 1, cases->pdata[i]);
        worst = MAX(worst, status);
    }
    return worst;
}

static int run(const Command *self, int argc, char **argv) {
    Options options = {};
    const GOptionEntry entries[] = {
        {"update", 0, 0, G_OPTION_ARG_NONE, &options.update,
         "Take the output as right, and rewrite each expected file that differs", nullptr},
        {"tap", 0, 0, G_OPTION_ARG_NONE, &options.tap, "Report in the Test Anything Protocol",
         nullptr},
        {"threads", 0, 0, G_OPTION_ARG_INT, &options.threads,
         "Workers (default: one for each core)", "N"},
        CLI_PLUGIN_DIR(options.plugin_dirs),
        {},
    };
    g_auto(GStrv) paths = cli_parse(self, entries, nullptr, argc, argv, 1, -1);
    int status = paths ? run_all(&options, paths) : EXIT_USAGE;
    g_strfreev(options.plugin_dirs);
    return status;
}

const Command command_test = {
    .name = "test",
    .arguments = "CASE...",
    .summary = "Replay recorded input and compare a stage's output with what is expected",
    .examples = "  vigil test night.yaml --update    # writes night.expected.jsonl\n"
                "  vigil test cases/ --tap\n"
                "\n"
                "A case, whose paths are relative to itself; only `config` is needed:\n"
                "  config: gate.yaml\n"
                "  input: recordings/night       # becomes ${source}\n"
                "  set: {watchlist: wanted.csv}  # any other ${name}\n"
                "  stage: track.visits\n"
                "  fields: [plate, confidence, box]\n"
                "  tolerance: {confidence: 0.05, box: 4}\n",
    .run = run,
};
