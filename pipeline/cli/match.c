/* vigil match: says whether a plate is on a list, and why or why not. */
#include <glib.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>
#include <vigil/autoptr.h>
#include <vigil/text.h>
#include <vigil/watchlist.h>

#include "cli.h"

constexpr int MOST_NEIGHBOURS = 5;

typedef struct {
    GStrv paths, fixed, only;
    char *column, *query, *at, *time_zone;
    gboolean exact, json, day_first, month_first;
} Flags;

static void flags_clear(Flags *flags) {
    g_strfreev(flags->paths);
    g_strfreev(flags->fixed);
    g_strfreev(flags->only);
    g_free(flags->column);
    g_free(flags->query);
    g_free(flags->at);
    g_free(flags->time_zone);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Flags, flags_clear)

static json_t *describe(const VigilWatchlist *list, int index) {
    g_autoptr(VigilListEntry) entry = vigil_watchlist_entry(list, index);
    return json_pack("{si ss ss ss ss so}", "line", entry->line, "entry", entry->text, "note",
                     entry->note, "valid_from", entry->valid_from, "valid_until",
                     entry->valid_until, "details", json_loads(entry->details, 0, nullptr));
}

static bool has_entry(const json_t *findings, const json_t *finding) {
    size_t i;
    const json_t *other;
    json_array_foreach(findings, i, other) {
        if (json_equal(json_object_get(other, "line"), json_object_get(finding, "line")) &&
            json_equal(json_object_get(other, "entry"), json_object_get(finding, "entry")))
            return true;
    }
    return false;
}

/* Adds to the report's misses what `query` finds, unless the report has it already. */
static void add_misses(json_t *report, const VigilWatchlist *list, const VigilListQuery *query,
                       bool with_patterns, const char *reason) {
    json_t *misses = json_object_get(report, "misses");
    VigilMatch matches[VIGIL_MAX_MATCHES];
    int count = vigil_watchlist_match(list, query, matches);
    for (int i = 0; i < count; i++) {
        if (matches[i].kind == VIGIL_MATCH_PATTERN && !with_patterns)
            continue;
        json_t *miss = describe(list, matches[i].entry);
        json_object_set_new(miss, "reason", json_string(reason));
        if (!has_entry(misses, miss) && !has_entry(json_object_get(report, "matches"), miss))
            json_array_append(misses, miss);
        json_decref(miss);
    }
}

static void add_if_listed(json_t *report, const VigilWatchlist *list, const char *plate,
                          const char *reason) {
    VigilReading reading = {.probability = 1};
    g_strlcpy(reading.text, plate, sizeof reading.text);
    VigilListQuery query = {&reading, 1, .time = VIGIL_TIME_START};
    if (json_array_size(json_object_get(report, "misses")) < MOST_NEIGHBOURS)
        add_misses(report, list, &query, false, reason);
}

/* Entries one changed, missing or extra character away: a typing error in the list, perhaps. */
static void add_neighbours(json_t *report, const VigilWatchlist *list, const char *plate) {
    /* The normaliser drops the space, which thus stands for no character. */
    static const char characters[] = " 0123456789ABCDEFGHJKLMNPQRSTUVWXYZ";
    int length = (int)strlen(plate);
    for (int place = 0; place <= length; place++)
        for (int replaced = 0; replaced <= (place < length); replaced++)
            for (const char *character = characters; *character; character++) {
                g_autofree char *other =
                    g_strdup_printf("%.*s%c%s", place, plate, *character, plate + place + replaced);
                add_if_listed(report, list, other, "differs by one character");
            }
}

static void explain_misses(json_t *report, const VigilWatchlist *list, VigilListQuery query) {
    g_autofree char *below_bar =
        g_strdup_printf("is a reading under this list's bar of %.2f", vigil_watchlist_bar(list));
    query.time = VIGIL_TIME_START;
    add_misses(report, list, &query, true, "is not valid at that time");
    query.exact = false;
    add_misses(report, list, &query, true, "needs a likely best reading to match exactly");
    if (json_array_size(json_object_get(report, "matches")))
        return;
    for (int i = 1; i < query.reading_count; i++)
        add_if_listed(report, list, query.readings[i].text, below_bar);
    add_neighbours(report, list, query.readings[0].text);
}

static json_t *make_report(const VigilWatchlist *list, const VigilListQuery *query) {
    const VigilListInfo *info = vigil_watchlist_info(list);
    json_t *report = json_pack("{ss ss ss si si s[] s[]}", "plate", query->readings[0].text, "list",
                               info->name, "read_as", info->summary, "entries", info->entry_count,
                               "problems", info->problem_total, "matches", "misses");
    VigilMatch matches[VIGIL_MAX_MATCHES];
    int count = vigil_watchlist_match(list, query, matches);
    for (int i = 0; i < count; i++) {
        json_t *match = describe(list, matches[i].entry);
        json_object_update_new(match, json_pack("{ss ss sf}", "match",
                                                vigil_match_kind_name(matches[i].kind), "reading",
                                                matches[i].reading.text, "probability",
                                                matches[i].reading.probability));
        json_array_append_new(json_object_get(report, "matches"), match);
    }
    explain_misses(report, list, *query);
    return report;
}

static const char *text_of(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

VIGIL_PRINTF(1, 2) static void print_line(const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *line = g_strdup_vprintf(format, values);
    va_end(values);
    g_autofree char *printable = vigil_text_printable(line);
    puts(printable);
}

static void print_finding(json_t *finding) {
    int line = (int)json_integer_value(json_object_get(finding, "line"));
    const char *entry = text_of(finding, "entry"), *name;
    if (text_of(finding, "match"))
        print_line("  %s matches '%s' on line %d: %s", text_of(finding, "reading"), entry, line,
                   text_of(finding, "match"));
    else
        print_line("  '%s' on line %d %s", entry, line, text_of(finding, "reason"));
    if (*text_of(finding, "note"))
        print_line("    note: %s", text_of(finding, "note"));
    json_t *value;
    json_object_foreach(json_object_get(finding, "details"), name, value) {
        print_line("    %s: %s", name, json_string_value(value));
    }
}

static void print_report(const char *path, const json_t *report) {
    const json_t *matches = json_object_get(report, "matches");
    const json_t *misses = json_object_get(report, "misses");
    print_line("%s: %s", path, text_of(report, "read_as"));
    if (!json_array_size(matches))
        print_line("  %s does not match", text_of(report, "plate"));
    for (size_t i = 0; i < json_array_size(matches); i++)
        print_finding(json_array_get(matches, i));
    for (size_t i = 0; i < json_array_size(misses); i++)
        print_finding(json_array_get(misses, i));
}

static VigilError *consult(const char *path, const VigilListFormat *format,
                           const VigilListQuery *query, bool as_json) {
    VigilWatchlist *list;
    VIGIL_TRY(vigil_watchlist_load(path, format, &list));
    vigil_watchlist_warn(list, G_MAXINT);
    json_t *report = make_report(list, query);
    if (as_json) {
        json_dumpf(report, stdout, JSON_COMPACT | JSON_REAL_PRECISION(6));
        putchar('\n');
    } else {
        print_report(path, report);
    }
    json_decref(report);
    vigil_watchlist_unref(list);
    return nullptr;
}

/* `*pairs` is owned: each NAME=VALUE as two texts, or nullptr if there are none. */
static VigilError *split_pairs(char *const *settings, GStrv *pairs) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (char *const *setting = settings; setting && *setting; setting++) {
        g_auto(GStrv) pair = g_strsplit(*setting, "=", 2);
        if (g_strv_length(pair) != 2 || !g_utf8_validate(*setting, -1, nullptr))
            return vigil_error_new("'%s' is not of the form COLUMN=VALUE", *setting);
        g_strv_builder_addv(builder, (const char **)pair);
    }
    *pairs = settings ? g_strv_builder_end(builder) : nullptr;
    return nullptr;
}

static VigilError *make_query(const Flags *flags, const char *plate, VigilReading *readings,
                              VigilListQuery *query) {
    *query = (VigilListQuery){readings, vigil_readings_parse(plate, readings), flags->exact,
                              g_get_real_time(), flags->time_zone};
    if (!flags->paths)
        return vigil_error_new("name a list with --watchlist FILE");
    if (flags->day_first && flags->month_first)
        return vigil_error_new("give only one of --day-first and --month-first");
    g_autofree char *best = g_strdup(query->reading_count ? readings[0].text : plate);
    if (!vigil_plate_normalise(best, readings[0].text))
        return vigil_error_new("'%s' is not a plate: it needs 1 to %d letters and digits", plate,
                               VIGIL_PLATE_SIZE - 1);
    if (!query->reading_count)
        readings[query->reading_count++].probability = 1;
    if (flags->time_zone)
        VIGIL_TRY(vigil_time_zone_check(flags->time_zone));
    return flags->at ? vigil_time_parse(flags->at, flags->time_zone, &query->time) : nullptr;
}

static int match_all(const Flags *flags, const char *plate) {
    VigilReading readings[VIGIL_MAX_READINGS];
    VigilListQuery query;
    g_auto(GStrv) fixed = nullptr, only = nullptr;
    VigilError *error;
    if ((error = make_query(flags, plate, readings, &query)) ||
        (error = split_pairs(flags->fixed, &fixed)) || (error = split_pairs(flags->only, &only)))
        return cli_fail(error, EXIT_USAGE);
    VigilListFormat format = {.column = flags->column,
                              .fixed = (const char *const *)fixed,
                              .query = flags->query,
                              .only = (const char *const *)only,
                              .admits = flags->exact};
    if (flags->day_first || flags->month_first)
        format.dates = flags->day_first ? VIGIL_DATES_DAY_FIRST : VIGIL_DATES_MONTH_FIRST;
    int status = EXIT_DONE;
    for (char **path = flags->paths; *path; path++)
        if ((error = consult(*path, &format, &query, flags->json)))
            status = cli_fail(error, EXIT_FAILED);
    return status;
}

static int run(const Command *self, int argc, char **argv) {
    g_auto(Flags) flags = {};
    const GOptionEntry entries[] = {
        {"watchlist", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &flags.paths,
         "A list to look in; may be repeated", "FILE"},
        {"exact", 0, 0, G_OPTION_ARG_NONE, &flags.exact, "Match as a gate would", nullptr},
        {"at", 0, 0, G_OPTION_ARG_FILENAME, &flags.at, "When it is seen (default: now)", "TIME"},
        {"time-zone", 0, 0, G_OPTION_ARG_FILENAME, &flags.time_zone,
         "The camera's time zone (default: UTC)", "NAME"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &flags.json, "One JSON object for each list", nullptr},
        {"column", 0, 0, G_OPTION_ARG_FILENAME, &flags.column,
         "The heading or number of the plates' column", "COLUMN"},
        {"day-first", 0, 0, G_OPTION_ARG_NONE, &flags.day_first, "01/02/2027 is in February",
         nullptr},
        {"month-first", 0, 0, G_OPTION_ARG_NONE, &flags.month_first, "01/02/2027 is in January",
         nullptr},
        {"fixed", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &flags.fixed,
         "A column of a fixed-width file; may be repeated", "NAME=FIRST-LAST"},
        {"only", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &flags.only,
         "Only rows with this value; may be repeated", "COLUMN=VALUE"},
        {"query", 0, 0, G_OPTION_ARG_FILENAME, &flags.query,
         "The SELECT that gives the rows of a SQLite file", "SQL"},
        {},
    };
    g_auto(GStrv) words = cli_parse(self, entries, nullptr, argc, argv, 1, -1);
    if (!words)
        return EXIT_USAGE;
    g_autofree char *plate = g_strjoinv(" ", words);
    return match_all(&flags, plate);
}

const Command command_match = {
    .name = "match",
    .arguments = "PLATE --watchlist FILE",
    .summary = "Explain why a plate does or does not match a list",
    .examples = "  vigil match 'KT58 RXV' --watchlist wanted.csv\n"
                "  vigil match KT58RXV --watchlist permits.csv --at '2027-03-01 08:00'\n"
                "  vigil match KT5BRXV:0.7 KT58RXV:0.25 --watchlist wanted.csv   # readings\n"
                "  vigil match KT58RXV --watchlist extract.txt --fixed plate=28-37\n",
    .run = run,
};
