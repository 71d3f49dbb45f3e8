#include "archive/query.h"
#include "archive/archive.h"
#include "archive/blobs.h"
#include "archive/tables.h"
#include "archive/temporaries.h"

#include <stdlib.h>
#include <string.h>

enum {
    STEPS_BETWEEN_CHECKS = 200,
    LONGEST_TIMED_VALUE = 64 << 20 /* one step can't be interrupted, so it must stay small */
};

static int is_late(void *data) {
    const VigilRows *rows = data;
    return rows->deadline && g_get_monotonic_time() > rows->deadline;
}

VigilRows *rows_new(Index *index, const VigilQuery *query) {
    VigilRows *rows = g_new0(VigilRows, 1);
    rows->index = index;
    guard_install(&rows->guard, index);
    if (query->seconds > 0) {
        rows->deadline = g_get_monotonic_time() + (int64_t)(query->seconds * G_USEC_PER_SEC);
        sqlite3_progress_handler(index->db, STEPS_BETWEEN_CHECKS, is_late, rows);
        sqlite3_limit(index->db, SQLITE_LIMIT_LENGTH, LONGEST_TIMED_VALUE);
    }
    return rows;
}

static void clear_row(VigilRows *rows) {
    for (int i = 0; i < rows->count; i++) {
        sql_value_clear(&rows->row[i]);
        rows->row[i] = (VigilValue){};
    }
}

void rows_end(VigilRows *rows) {
    clear_row(rows);
    for (int i = 0; i < rows->count; i++)
        g_free((char *)rows->columns[i].name);
    rows->count = 0;
    g_clear_pointer(&rows->columns, g_free);
    g_clear_pointer(&rows->row, g_free);
    sqlite3_finalize(g_steal_pointer(&rows->statement));
    sql_release_blobs(rows->index->session);
    temporaries_clear(rows->index->temporaries);
}

void vigil_rows_free(VigilRows *rows) {
    if (!rows)
        return;
    rows_end(rows);
    index_close(rows->index);
    g_free(rows);
}

/* A join repeats names, and a JSON object would keep only one of each. */
static void describe_columns(VigilRows *rows) {
    rows->count = sqlite3_column_count(rows->statement);
    rows->columns = g_new(VigilColumn, rows->count);
    rows->row = g_new0(VigilValue, rows->count);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; i < rows->count; i++) {
        const char *given = sqlite3_column_name(rows->statement, i);
        char *name = g_strdup(given);
        for (int copy = 2; g_hash_table_contains(taken, name); copy++) {
            g_free(name);
            name = g_strdup_printf("%s_%d", given, copy);
        }
        g_hash_table_add(taken, name);
        rows->columns[i] =
            (VigilColumn){name, vigil_column_type(sqlite3_column_decltype(rows->statement, i))};
    }
}

VigilError *rows_begin(VigilRows *rows, const VigilQuery *query, const char *sql) {
    rows_end(rows);
    VIGIL_TRY(guard_prepare(&rows->guard, sql, &rows->statement));
    rows->done = !rows->statement;
    if (rows->done)
        return nullptr;
    int wanted = sqlite3_bind_parameter_count(rows->statement);
    if (wanted > query->parameter_count)
        return vigil_error_new("the statement has no value for its parameter %d",
                               query->parameter_count + 1);
    for (int i = 0; i < wanted; i++)
        if (sql_bind(rows->index->session, rows->statement, i + 1, &query->parameters[i]))
            return vigil_error_new("parameter %d can't be read, or is too large", i + 1);
    describe_columns(rows);
    return nullptr;
}

VigilError *vigil_archive_query(VigilArchive *archive, const VigilQuery *query, VigilRows **rows) {
    Index *index;
    VIGIL_TRY(index_snapshot(archive->folder, query->functions, &index));
    VigilRows *begun = rows_new(index, query);
    VigilError *error = rows_begin(begun, query, query->sql);
    if (!error && !begun->statement)
        error = vigil_error_new("there is no SQL statement");
    if (!error && !sqlite3_stmt_readonly(begun->statement))
        error = vigil_error_new("this statement would change the archive, which needs "
                                "`vigil query --write`");
    if (error)
        vigil_rows_free(begun);
    else
        *rows = begun;
    return error;
}

const VigilColumn *vigil_rows_columns(const VigilRows *rows, int *count) {
    *count = rows->count;
    return rows->columns;
}

static VigilError *step(VigilRows *rows) {
    bool has_row = false;
    VigilError *error =
        rows->done ? nullptr : sql_step(rows->index->session, rows->statement, &has_row);
    rows->done = error || !has_row;
    if (error && is_late(rows)) {
        vigil_error_free(error);
        return vigil_error_new("the query took longer than it was allowed");
    }
    index_fail(rows->index, index_explain(rows->index, error));
    return index_error(rows->index);
}

VigilError *rows_drain(VigilRows *rows) {
    while (!rows->done)
        VIGIL_TRY(step(rows));
    return nullptr;
}

/* SQLite lets a column hold what its type does not promise; such a value comes as it is. */
static VigilError *read_value(VigilRows *rows, int column) {
    sqlite3_value *from = sqlite3_column_value(rows->statement, column);
    VigilValue *value = &rows->row[column];
    VigilType type = rows->columns[column].type;
    bool needs_type = type == VIGIL_TYPE_BOOL || type == VIGIL_TYPE_TIME || type == VIGIL_TYPE_BOX;
    if (needs_type && sqlite3_value_type(from) != SQLITE_BLOB) {
        VigilError *error = sql_value_read(rows->index->session, from, type, value);
        if (!error)
            return nullptr;
        vigil_error_free(error);
    }
    *value = (VigilValue){};
    return sql_value_read(rows->index->session, from, VIGIL_TYPE_ANY, value);
}

VigilError *vigil_rows_next(VigilRows *rows, const VigilValue **row) {
    *row = nullptr;
    clear_row(rows);
    VIGIL_TRY(step(rows));
    if (rows->done)
        return nullptr;
    for (int i = 0; i < rows->count; i++)
        VIGIL_TRY(read_value(rows, i));
    *row = rows->row;
    return nullptr;
}

VigilError *vigil_archive_blob(VigilArchive *archive, const char *reference, VigilBlob **blob) {
    VigilHash hash;
    *blob = nullptr;
    if (!reference_parse(reference, strlen(reference), &hash))
        return nullptr;
    g_autoptr(Index) index = nullptr;
    VIGIL_TRY(index_snapshot(archive->folder, nullptr, &index));
    *blob = blobs_open(index, &hash);
    return index_error(index);
}

static void append_json(GString *json, const VigilValue *value) {
    const char *reference =
        value->type == VIGIL_TYPE_BLOB ? vigil_archive_reference(value->blob) : nullptr;
    g_autofree char *text =
        vigil_value_json(reference ? &(VigilValue){VIGIL_TYPE_TEXT, .text = reference} : value);
    g_string_append(json, text);
}

char *vigil_archive_row_json(const VigilColumn *columns, const VigilValue *row, int count) {
    GString *json = g_string_new("{");
    for (int i = 0; i < count; i++) {
        append_json(g_string_append(json, i ? "," : ""),
                    &(VigilValue){VIGIL_TYPE_TEXT, .text = columns[i].name});
        append_json(g_string_append_c(json, ':'), &row[i]);
    }
    return g_string_free(g_string_append_c(json, '}'), false);
}
