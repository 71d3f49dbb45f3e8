/* Lists that are a query on a SQLite database. Its rows become CSV, to be read like any other, so
 * the "line" of an entry is its row's number plus one. */
#include <sqlite3.h>

#include "list.h"

constexpr int BUSY_MILLISECONDS = 2000;
constexpr int QUERY_SECONDS = 60;

static void append_cell(GString *text, int column, const char *value) {
    g_autofree char *valid = g_utf8_make_valid(value ? value : "", -1);
    if (column)
        g_string_append_c(text, ',');
    rows_append_quoted(text, g_strdelimit(valid, "\r\n", ' '));
}

static int is_overdue(void *deadline) {
    return g_get_monotonic_time() > *(const int64_t *)deadline;
}

static VigilError *append_rows(sqlite3 *database, sqlite3_stmt *statement, GString *text) {
    int columns = sqlite3_column_count(statement), status;
    for (int i = 0; i < columns; i++)
        append_cell(text, i, sqlite3_column_name(statement, i));
    while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
        g_string_append_c(text, '\n');
        for (int i = 0; i < columns; i++)
            append_cell(text, i, (const char *)sqlite3_column_text(statement, i));
        if (text->len > VIGIL_LIST_MAX_BYTES)
            return vigil_error_new("the query gives more than the limit of 1 GiB");
    }
    g_string_append_c(text, '\n');
    if (status == SQLITE_INTERRUPT)
        return vigil_error_new("the query takes more than the limit of %d s", QUERY_SECONDS);
    return status == SQLITE_DONE ? nullptr : vigil_error_new("%s", sqlite3_errmsg(database));
}

static VigilError *run_query(sqlite3 *database, const char *query, GString *text) {
    int64_t deadline = g_get_monotonic_time() + QUERY_SECONDS * G_TIME_SPAN_SECOND;
    sqlite3_progress_handler(database, 100000, is_overdue, &deadline);
    sqlite3_busy_timeout(database, BUSY_MILLISECONDS);
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(database, query, -1, &statement, nullptr) != SQLITE_OK)
        return vigil_error_new("%s", sqlite3_errmsg(database));
    bool selects = sqlite3_column_count(statement) && sqlite3_stmt_readonly(statement);
    VigilError *error = selects ? append_rows(database, statement, text)
                                : vigil_error_new("the query must be a SELECT");
    sqlite3_finalize(statement);
    return error;
}

VigilError *database_to_text(const char *path, const char *query, char **text) {
    g_autoptr(GString) rows = g_string_new(nullptr);
    sqlite3 *database;
    VigilError *error = sqlite3_open_v2(path, &database, SQLITE_OPEN_READONLY, nullptr) == SQLITE_OK
                            ? run_query(database, query, rows)
                            : vigil_error_new("%s", sqlite3_errmsg(database));
    sqlite3_close(database);
    if (!error)
        *text = g_string_free(g_steal_pointer(&rows), false);
    return error;
}
