/* A user's statements that change tables. */
#include "archive/archive.h"
#include "archive/layout.h"
#include "archive/query.h"
#include "archive/tables.h"

#include <string.h>

#define NAME "(?:\\w+|\"[^\"]*\")"
#define ADDS_COLUMN "^\\s*ALTER\\s+TABLE\\s+" NAME "\\s+ADD\\b"
#define CREATES_COLUMNS "^\\s*CREATE\\s+TABLE\\s+(?:IF\\s+NOT\\s+EXISTS\\s+)?" NAME "\\s*\\("
#define TIME_COLUMN                                                                                \
    "'[^']*'(*SKIP)(*FAIL)|((?:[(,]|\\bADD(?:\\s+COLUMN\\b)?+)\\s*(?!NOT\\b)" NAME "\\s+)"         \
    "(?:TIME|DATETIME|TIMESTAMP)\\b(?!\\s+TEXT)"

static bool matches(const char *pattern, const char *sql) {
    return g_regex_match_simple(pattern, sql, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* Owned. To SQLite a plain TIME is a number, and would not compare with the times people type. */
static char *declare_times(const char *sql) {
    if (!matches(ADDS_COLUMN "|" CREATES_COLUMNS, sql))
        return g_strdup(sql);
    g_autoptr(GRegex) column = g_regex_new(TIME_COLUMN, G_REGEX_CASELESS | G_REGEX_RAW, 0, nullptr);
    g_autofree char *declared = g_strconcat("\\1", type_declaration(VIGIL_TYPE_TIME), nullptr);
    return g_regex_replace(column, sql, -1, 0, declared, 0, nullptr);
}

/* Owned: the first statement of `*script`, which moves past it. */
static char *take_statement(const char **script) {
    GString *statement = g_string_new(nullptr);
    do {
        size_t length = strcspn(*script, ";");
        length += (*script)[length] == ';';
        g_string_append_len(statement, *script, (gssize)length);
        *script += length;
    } while (**script && !sqlite3_complete(statement->str));
    return g_string_free(statement, false);
}

static guint count_tables(Index *index) {
    g_auto(GStrv) tables = tables_list(index);
    return g_strv_length(tables);
}

static void equip_tables(Index *index) {
    g_auto(GStrv) tables = tables_list(index);
    for (char **table = tables; *table; table++) {
        if (!table_is_equipped(index, *table)) {
            table_equip(index, *table);
            table_count_blobs(index, *table, true);
        }
    }
}

/* A table that is altered gives up its blobs and is then taken as new. Blobs are only forgotten at
 * the commit, so those that it still has come to no harm. */
static VigilError *change_schema(VigilRows *rows, const char *sql) {
    Index *index = rows->index;
    const char *table = rows->guard.changed_table;
    guint remaining = count_tables(index) - rows->guard.drops_table;
    if (table) {
        table_count_blobs(index, table, false);
        table_unequip(index, table, matches(ADDS_COLUMN, sql));
    }
    VIGIL_TRY(index_error(index));
    VIGIL_TRY(rows_drain(rows));
    if (count_tables(index) < remaining)
        index_fail(index, vigil_error_new("the new name is one of the archive's own"));
    equip_tables(index);
    return index_error(index);
}

typedef struct {
    VigilRowsReceiver receive;
    void *data;
    int64_t changed;
} Results;

static VigilError *run_statement(VigilRows *rows, const VigilQuery *query, const char *typed,
                                 Results *results) {
    g_autofree char *sql = declare_times(typed);
    VIGIL_TRY(rows_begin(rows, query, sql));
    if (rows->guard.changes_schema && !rows->count)
        return change_schema(rows, sql);
    int64_t before = sqlite3_total_changes64(rows->index->db);
    if (rows->count && results->receive)
        VIGIL_TRY(results->receive(results->data, rows));
    VIGIL_TRY(rows_drain(rows));
    if (sqlite3_total_changes64(rows->index->db) != before)
        results->changed += sqlite3_changes64(rows->index->db);
    return nullptr;
}

VigilError *vigil_archive_execute(VigilArchive *archive, const VigilQuery *query,
                                  VigilRowsReceiver receive, void *data, int64_t *changed) {
    VIGIL_TRY(archive_check_writable(archive));
    Index *index; /* of its own, for its functions and its guard */
    VIGIL_TRY(index_open(archive->folder, INDEX_FILE, query->functions, &index));
    Results results = {receive, data};
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&archive->changes);
    transaction_begin(archive, index);
    VigilRows *rows = rows_new(index, query);
    for (const char *script = query->sql; *script && !index->error;) {
        g_autofree char *sql = take_statement(&script);
        index_fail(index, run_statement(rows, query, sql, &results));
    }
    rows_end(rows);
    sqlite3_progress_handler(index->db, 0, nullptr, nullptr);
    VigilError *error = transaction_end(archive, index);
    vigil_rows_free(rows);
    if (changed)
        *changed = error ? 0 : results.changed;
    return error;
}
