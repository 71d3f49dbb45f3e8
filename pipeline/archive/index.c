#include "archive/index.h"
#include "archive/blobs.h"
#include "archive/files.h"
#include "archive/layout.h"
#include "archive/page_checks.h"
#include "archive/plates.h"
#include "archive/tables.h"
#include "archive/temporaries.h"

enum {
    BUSY_MILLISECONDS = 10000 /* only recovery after a crash, or a closing writer, makes us wait */
};

bool index_fail(Index *index, VigilError *error) {
    index->error = first_error(index->error, error);
    return index->error != nullptr;
}

VigilError *index_error(Index *index) {
    return g_steal_pointer(&index->error);
}

static const char *storage_fault(int status) {
    if (status == SQLITE_IOERR_DATA || (status & 0xff) == SQLITE_CORRUPT || status == SQLITE_NOTADB)
        return "the index is damaged; restore the archive from a backup";
    if (status == SQLITE_FULL || status == SQLITE_IOERR_SHMSIZE)
        return "the disk is full";
    bool of_file = (status & 0xff) == SQLITE_IOERR || (status & 0xff) == SQLITE_CANTOPEN;
    return of_file ? sqlite3_errstr(status) : nullptr;
}

VigilError *index_explain(const Index *index, VigilError *error) {
    const char *fault = error ? storage_fault(sqlite3_extended_errcode(index->db)) : nullptr;
    if (!fault)
        return error;
    vigil_error_free(error);
    return vigil_error_new("%s: %s", index->path, fault);
}

bool index_check(Index *index, int status) {
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE)
        return index->error != nullptr;
    const char *fault = storage_fault(status);
    return index_fail(
        index, vigil_error_new("%s: %s", index->path, fault ? fault : sqlite3_errmsg(index->db)));
}

static void finalize(void *statement) {
    sqlite3_finalize(statement);
}

static Index *connect_to(const char *folder, const char *name, int flags,
                         VigilFunctions *functions) {
    Index *index = g_new(Index, 1);
    *index = (Index){
        .folder = g_intern_string(folder),
        .path = g_build_filename(folder, name, nullptr),
        .statements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, finalize),
        .temporaries = temporaries_new(),
    };
    flags |= SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_EXRESCODE;
    if (index_check(index, sqlite3_open_v2(index->path, &index->db, flags, page_checks_vfs())))
        return index;
    sqlite3_busy_timeout(index->db, BUSY_MILLISECONDS);
    sqlite3_limit(index->db, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_db_config(index->db, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
    sqlite3_db_config(index->db, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, nullptr);
    /* With the log's files in place, a full or read-only disk can still be read. */
    sqlite3_file_control(index->db, "main", SQLITE_FCNTL_PERSIST_WAL, &(int){1});
    index->session = sql_session_new(index->db, functions, blobs_resolve, index);
    sql_session_set_namer(index->session, blobs_name);
    blobs_install(index);
    tables_install(index->db);
    plates_install(index->db);
    return index;
}

VigilError *index_open(const char *folder, const char *name, VigilFunctions *functions,
                       Index **index) {
    g_autoptr(Index) opened = connect_to(folder, name, SQLITE_OPEN_READWRITE, functions);
    /* Without recursive triggers, REPLACE would delete rows unseen. */
    index_script(opened, "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
                         "PRAGMA recursive_triggers = ON; PRAGMA cache_size = -16000;"
                         "PRAGMA journal_size_limit = 8000000");
    VIGIL_TRY(index_error(opened));
    *index = g_steal_pointer(&opened);
    return nullptr;
}

VigilError *index_snapshot(const char *folder, VigilFunctions *functions, Index **index) {
    g_autoptr(Index) opened = connect_to(folder, INDEX_FILE, SQLITE_OPEN_READONLY, functions);
    VIGIL_TRY(pin_new(folder, &opened->pin));
    index_script(opened, "BEGIN");
    pin_narrow(opened->pin, index_number(opened, "SELECT generation FROM vigil_archive", ""));
    VIGIL_TRY(index_error(opened));
    *index = g_steal_pointer(&opened);
    return nullptr;
}

void index_close(Index *index) {
    if (!index)
        return;
    g_hash_table_unref(index->statements);
    g_clear_pointer(&index->session, sql_session_free);
    sqlite3_close(index->db);
    temporaries_free(index->temporaries);
    pin_unref(index->pin);
    vigil_error_free(index->error);
    g_free(index->path);
    g_free(index);
}

static Cursor *select_with(Index *index, const char *sql, const char *types, va_list values) {
    if (index->error)
        return nullptr;
    Cursor *cursor = g_hash_table_lookup(index->statements, sql);
    if (!cursor) {
        if (index_check(index, sqlite3_prepare_v2(index->db, sql, -1, &cursor, nullptr)))
            return nullptr;
        g_hash_table_insert(index->statements, g_strdup(sql), cursor);
    }
    for (int i = 0; types[i]; i++) {
        if (types[i] == 'i')
            sqlite3_bind_int64(cursor, i + 1, va_arg(values, int64_t));
        else if (types[i] == 't')
            sqlite3_bind_text(cursor, i + 1, va_arg(values, const char *), -1, SQLITE_TRANSIENT);
        else
            sqlite3_bind_blob(cursor, i + 1, va_arg(values, const VigilHash *), sizeof(VigilHash),
                              SQLITE_TRANSIENT);
    }
    return cursor;
}

Cursor *index_select(Index *index, const char *sql, const char *types, ...) {
    va_list values;
    va_start(values, types);
    Cursor *cursor = select_with(index, sql, types, values);
    va_end(values);
    return cursor;
}

bool index_next(Index *index, Cursor *cursor) {
    if (index->error || !cursor)
        return false;
    int status = sqlite3_step(cursor);
    return !index_check(index, status) && status == SQLITE_ROW;
}

void index_run(Index *index, const char *sql, const char *types, ...) {
    va_list values;
    va_start(values, types);
    g_autoptr(Cursor) cursor = select_with(index, sql, types, values);
    va_end(values);
    while (index_next(index, cursor))
        continue;
}

int64_t index_number(Index *index, const char *sql, const char *types, ...) {
    va_list values;
    va_start(values, types);
    g_autoptr(Cursor) cursor = select_with(index, sql, types, values);
    va_end(values);
    return index_next(index, cursor) ? sqlite3_column_int64(cursor, 0) : 0;
}

GStrv index_texts(Index *index, const char *sql, const char *types, ...) {
    va_list values;
    va_start(values, types);
    g_autoptr(Cursor) cursor = select_with(index, sql, types, values);
    va_end(values);
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    while (index_next(index, cursor))
        g_strv_builder_add(texts, cursor_text(cursor, 0));
    return g_strv_builder_end(texts);
}

static char *format_with(const char *format, va_list values) {
    char *formatted = sqlite3_vmprintf(format, values);
    char *copy = g_strdup(formatted);
    sqlite3_free(formatted);
    return copy;
}

char *sql_format(const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *sql = format_with(format, values);
    va_end(values);
    return sql;
}

void sql_append(GString *sql, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *more = format_with(format, values);
    va_end(values);
    g_string_append(sql, more);
}

void index_script(Index *index, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *sql = format_with(format, values);
    va_end(values);
    if (!index->error)
        index_check(index, sqlite3_exec(index->db, sql, nullptr, nullptr, nullptr));
}
