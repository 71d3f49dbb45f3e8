/* vigil search: past visits by plate or by watchlist, with no SQL. */
#include "clustering/remote.h"
#include "querying/printer.h"
#include "querying/typed.h"

#include <string.h>
#include <vigil/watchlist.h>

typedef struct {
    GStrv watchlists, cameras;
    char *table, *since, *until;
    gboolean exact;
    int limit;
} Search;

static void clear_search(Search *search) {
    g_strfreev(search->watchlists);
    g_strfreev(search->cameras);
    g_free(search->table);
    g_free(search->since);
    g_free(search->until);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, clear_search)

static void select_present(GString *sql, const GArray *columns, const char *const *names) {
    for (; *names; names++)
        if (vigil_column_find((VigilColumn *)columns->data, (int)columns->len, *names,
                              VIGIL_TYPE_ANY))
            g_string_append_printf(sql, ", %s", *names);
}

static VigilError *require_time(GString *sql, const char *typed, bool end) {
    VigilValue time = {VIGIL_TYPE_TIME};
    if (!typed)
        return nullptr;
    VIGIL_TRY(
        vigil_error_prefix(parse_moment(typed, end, &time.time), end ? "--until" : "--since"));
    g_string_append_printf(sql, " AND time %s %s", end ? "<=" : ">=", sql_value(&time));
    return nullptr;
}

/* Lists are matched here and not in SQL, against every visit. Those rows end with the readings,
 * and leave out the pictures, whose references take far longer to look up than a plate does. */
static VigilError *write_sql(const Asker *asker, const Search *search, const char *plate,
                             bool every_column, GString *sql) {
    const char *table = search->table ? search->table : "visits";
    g_autoptr(GArray) columns = nullptr;
    VIGIL_TRY(asker_describe(asker, table, &columns));
    VigilPlateSearch found = {"plate IS NOT NULL"};
    if (plate)
        VIGIL_TRY(vigil_archive_plate_search(table, plate, search->exact, &found));
    g_string_append(sql, "SELECT time, camera, plate");
    select_present(sql, columns, (const char *[]){"confidence", "direction", "id", nullptr});
    if (search->watchlists) {
        size_t without_readings = sql->len;
        select_present(sql, columns, (const char *[]){"readings", nullptr});
        g_string_append(sql, sql->len == without_readings ? ", NULL AS readings" : "");
    } else {
        g_string_append_printf(sql, ", %s AS \"match\"", found.match);
        if (every_column)
            select_present(sql, columns,
                           (const char *[]){"first_seen", "last_seen", "zone", "file", "position",
                                            "box", "frame", "crop", nullptr});
    }
    g_string_append_printf(sql, " FROM %s WHERE %s", sql_name(table), found.condition);
    for (char **camera = search->cameras; camera && *camera; camera++)
        g_string_append_printf(sql, "%s%s%s", camera == search->cameras ? " AND camera IN (" : ", ",
                               sql_text(*camera), camera[1] ? "" : ")");
    VIGIL_TRY(require_time(sql, search->since, false));
    VIGIL_TRY(require_time(sql, search->until, true));
    g_string_append(sql, " ORDER BY time DESC");
    if (search->limit && !search->watchlists)
        g_string_append_printf(sql, " LIMIT %d", search->limit);
    return nullptr;
}

static const VigilColumn match_columns[] = {{"match", VIGIL_TYPE_TEXT},
                                            {"list", VIGIL_TYPE_TEXT},
                                            {"entry", VIGIL_TYPE_TEXT},
                                            {"note", VIGIL_TYPE_TEXT}};
enum { MATCH_COLUMNS = G_N_ELEMENTS(match_columns), MOST_COLUMNS = 16 };

/* Passes on the visits that a list has, with what matched in place of their readings. */
typedef struct {
    const Search *search;
    GPtrArray *lists;
    RowSink next;
    VigilColumn columns[MOST_COLUMNS];
    int count, plate_column, readings_column; /* of the rows that arrive */
    int rows;
    bool has_enough;
} Matcher;

/* Copies a row or its columns, with those of the match in place of the readings. */
static void splice_match(const Matcher *matcher, void *to, const void *from, const void *match,
                         size_t size) {
    size_t before = matcher->readings_column * size, all = matcher->count * size;
    to = mempcpy(mempcpy(to, from, before), match, MATCH_COLUMNS * size);
    memcpy(to, (const char *)from + before + size, all - before - size);
}

static VigilError *begin_matching(void *data, const VigilColumn *columns, int count) {
    Matcher *matcher = data;
    const VigilColumn *plate = vigil_column_find(columns, count, "plate", VIGIL_TYPE_ANY);
    const VigilColumn *readings = vigil_column_find(columns, count, "readings", VIGIL_TYPE_ANY);
    if (!plate || !readings || count + MATCH_COLUMNS > MOST_COLUMNS)
        return vigil_error_new("a node answered with other columns than it was asked for");
    matcher->count = count;
    matcher->plate_column = (int)(plate - columns);
    matcher->readings_column = (int)(readings - columns);
    splice_match(matcher, matcher->columns, columns, match_columns, sizeof *columns);
    return matcher->next.begin(matcher->next.data, matcher->columns, count - 1 + MATCH_COLUMNS);
}

static VigilError *pass_match(Matcher *matcher, const VigilValue *row, const VigilWatchlist *list,
                              const VigilMatch *match) {
    VigilListEntry *entry = vigil_watchlist_entry(list, match->entry);
    const char *texts[MATCH_COLUMNS] = {vigil_match_kind_name(match->kind),
                                        vigil_watchlist_info(list)->name, entry->text, entry->note};
    VigilValue found[MATCH_COLUMNS], values[MOST_COLUMNS];
    for (int i = 0; i < MATCH_COLUMNS; i++)
        found[i] = (VigilValue){VIGIL_TYPE_TEXT, .text = texts[i]};
    splice_match(matcher, values, row, found, sizeof *row);
    VigilError *error = matcher->next.row(matcher->next.data, values);
    vigil_list_entry_free(entry);
    matcher->has_enough = ++matcher->rows == matcher->search->limit || *matcher->next.has_enough;
    return error;
}

static bool fold_alike(VigilReading a, VigilReading b) {
    vigil_plate_fold(a.text);
    vigil_plate_fold(b.text);
    return strcmp(a.text, b.text) == 0;
}

static VigilError *match_row(void *data, const VigilValue *row) {
    Matcher *matcher = data;
    const VigilValue *plate = &row[matcher->plate_column], *others = &row[matcher->readings_column];
    VigilReading readings[VIGIL_MAX_READINGS];
    int count =
        vigil_readings_parse(others->type == VIGIL_TYPE_TEXT ? others->text : nullptr, readings);
    /* A plate that was corrected since counts for more than what was read. */
    VigilReading stored = {.probability = 1};
    if (plate->type == VIGIL_TYPE_TEXT && vigil_plate_normalise(plate->text, stored.text) &&
        (!count || !fold_alike(stored, readings[0]))) {
        readings[0] = stored;
        count = 1;
    }
    VigilListQuery query = {readings, count, matcher->search->exact, g_get_real_time()};
    for (guint i = 0; count && i < matcher->lists->len; i++) {
        VigilMatch matches[VIGIL_MAX_MATCHES];
        int found = vigil_watchlist_match(matcher->lists->pdata[i], &query, matches);
        for (int k = 0; k < found && !matcher->has_enough; k++)
            VIGIL_TRY(pass_match(matcher, row, matcher->lists->pdata[i], &matches[k]));
    }
    return nullptr;
}

static int ask_with_lists(const Asker *asker, const Search *search, const char *sql, RowSink next) {
    enum { WARNINGS = 5 };
    g_autoptr(GPtrArray) lists =
        g_ptr_array_new_with_free_func((GDestroyNotify)vigil_watchlist_unref);
    for (char **path = search->watchlists; *path; path++) {
        VigilWatchlist *list;
        VigilError *error = vigil_watchlist_load(*path, nullptr, &list);
        if (error)
            return cli_fail(error, EXIT_USAGE);
        vigil_watchlist_warn(list, WARNINGS);
        g_ptr_array_add(lists, list);
    }
    Matcher matcher = {search, lists, next};
    return asker_ask(asker, sql,
                     &(RowSink){begin_matching, match_row, &matcher, &matcher.has_enough});
}

static int run(const Command *self, int argc, char **argv) {
    g_auto(Asker) asker = {};
    g_auto(Printer) printer = {};
    g_auto(Search) search = {};
    const GOptionEntry entries[] = {
        {"watchlist", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &search.watchlists,
         "Find the plates that this list has today", "FILE"},
        {"exact", 0, 0, G_OPTION_ARG_NONE, &search.exact, "Leave out likely misreadings"},
        {"camera", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &search.cameras, "Only this camera", "NAME"},
        {"since", 0, 0, G_OPTION_ARG_FILENAME, &search.since,
         "Only since this time (UTC unless it has an offset), or this long ago", "TIME|AGE"},
        {"until", 0, 0, G_OPTION_ARG_FILENAME, &search.until, "Only until then", "TIME|AGE"},
        {"limit", 0, 0, G_OPTION_ARG_INT, &search.limit, "Only the newest N", "N"},
        {"table", 0, 0, G_OPTION_ARG_FILENAME, &search.table, "Look here (default: visits)",
         "TABLE"},
        PRINTER_OPTIONS(printer),
        CLUSTER_OPTION(asker.cluster),
        {},
    };
    g_auto(GStrv) arguments = cli_parse(self, entries, nullptr, argc, argv, 0, 2);
    if (!arguments)
        return EXIT_USAGE;
    const char *folder, *plate;
    VigilError *error = asker_split(&asker, arguments, &folder, &plate);
    if (!error && !plate && !search.watchlists)
        error = vigil_error_new("give a plate, '*' for all, or --watchlist");
    if (error)
        return cli_fail(error, EXIT_USAGE);
    int status = asker_open(&asker, folder, VIGIL_ARCHIVE_READ);
    if (status != EXIT_DONE)
        return status;
    g_autoptr(GString) sql = g_string_new(nullptr);
    error = write_sql(&asker, &search, plate, printer.json || printer.csv, sql);
    if (error)
        return cli_fail(error, EXIT_USAGE);
    RowSink sink = printer_sink(&printer);
    return search.watchlists ? ask_with_lists(&asker, &search, sql->str, sink)
                             : asker_ask(&asker, sql->str, &sink);
}

const Command command_search = {
    .name = "search",
    .arguments = "DIR|--cluster URL [PLATE]",
    .summary = "Find a plate's past visits in an archive, newest first",
    .examples = "  vigil search store AB12CDE\n"
                "  vigil search store 'AB?2*' --camera gate --since 7d\n"
                "  vigil search store --watchlist wanted.csv\n",
    .run = run,
};
