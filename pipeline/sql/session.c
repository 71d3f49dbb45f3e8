#include "sql/functions.h"
#include "sql/internal.h"

SqlSession *sql_session_new(sqlite3 *db, VigilFunctions *functions, SqlResolver resolve,
                            void *data) {
    SqlSession *session = g_new(SqlSession, 1);
    *session = (SqlSession){
        .db = db,
        .functions = functions,
        .installed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr),
        .resolve = resolve,
        .resolver_data = data,
        .blobs = g_ptr_array_new_with_free_func((GDestroyNotify)vigil_blob_unref),
        .typed_times = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    sqlite3_randomness(sizeof session->generation, &session->generation);
    /* Otherwise a misspelt "field" would quietly become a string. */
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DDL, 0, nullptr);
    sql_install_time_collation(session);
    sql_install_functions(session);
    return session;
}

void sql_session_free(SqlSession *session) {
    if (!session)
        return;
    g_hash_table_unref(session->installed);
    g_ptr_array_unref(session->blobs);
    g_hash_table_unref(session->typed_times);
    vigil_error_free(session->fault);
    g_free(session);
}

void sql_session_set_namer(SqlSession *session, SqlNamer namer) {
    session->name = namer;
}

/* Borrowed from `text`: what follows `prefix`, or nullptr. */
static const char *after(const char *text, const char *prefix) {
    return text && g_str_has_prefix(text, prefix) ? text + strlen(prefix) : nullptr;
}

static VigilError *describe_failure(SqlSession *session, const char *message) {
    const char *name = after(message, "no such function: ");
    if (name && session->functions) {
        g_auto(GStrv) names = functions_names(session->functions);
        g_autofree char *list = g_strjoinv(", ", names);
        return vigil_error_new("no function '%s'; besides SQLite's own there are: %s", name, list);
    }
    const char *call = after(message, "wrong number of arguments to function ");
    if (call && session->functions) {
        g_autofree char *called = g_strndup(call, strcspn(call, "("));
        const VigilFunction *function = functions_find(session->functions, called);
        if (function) {
            g_autofree char *signature = sql_signature(called, function);
            return vigil_error_new("wrong number of arguments: write %s", signature);
        }
    }
    return vigil_error_new("%s", message);
}

static VigilError *refuse_more(SqlSession *session, const char *rest) {
    sqlite3_stmt *second = nullptr;
    int status = sqlite3_prepare_v2(session->db, rest, -1, &second, nullptr);
    sqlite3_finalize(second);
    if (status != SQLITE_OK || second)
        return vigil_error_new("there is more after the ';': give one statement");
    return nullptr;
}

VigilError *sql_prepare(SqlSession *session, const char *sql, sqlite3_stmt **statement) {
    const char *rest = nullptr;
    while (sqlite3_prepare_v2(session->db, sql, -1, statement, &rest) != SQLITE_OK) {
        g_autofree char *message = g_strdup(sqlite3_errmsg(session->db));
        const char *missing = after(message, "no such function: ");
        bool found = missing && session->functions && functions_find(session->functions, missing);
        if (!found || !sql_install_functions(session))
            return describe_failure(session, message);
    }
    VigilError *error = refuse_more(session, rest);
    if (!error)
        error = sql_check_comparisons(session, sql);
    if (error)
        g_clear_pointer(statement, sqlite3_finalize);
    return error;
}

void sql_fault(SqlSession *session, VigilError *error) {
    if (session->fault)
        vigil_error_free(error);
    else
        session->fault = error;
}

VigilError *sql_step(SqlSession *session, sqlite3_stmt *statement, bool *has_row) {
    int status = sqlite3_step(statement);
    *has_row = status == SQLITE_ROW && !session->fault;
    if (session->fault)
        return g_steal_pointer(&session->fault);
    if (status != SQLITE_ROW && status != SQLITE_DONE)
        return vigil_error_new("%s", sqlite3_errmsg(session->db));
    return nullptr;
}
