/* The virtual table `tuple`: one row, whose fields are converted only if they are read. */
#include "sql/internal.h"

typedef struct {
    sqlite3_vtab base;
    TupleView *view;
} Table;

typedef struct {
    sqlite3_vtab_cursor base;
    bool done;
} Cursor;

static const char *declared_type(VigilType type) {
    switch (type) {
    case VIGIL_TYPE_BOOL:
    case VIGIL_TYPE_INT:
        return "INTEGER";
    case VIGIL_TYPE_DOUBLE:
        return "REAL";
    case VIGIL_TYPE_TIME:
        return "TEXT " SQL_TIME_COLLATION;
    case VIGIL_TYPE_BLOB:
        return "BLOB";
    default:
        return "TEXT";
    }
}

static int connect_table(sqlite3 *db, void *data, int argc, const char *const *argv,
                         sqlite3_vtab **result, char **message) {
    TupleView *view = data;
    g_autoptr(GString) sql = g_string_new("CREATE TABLE tuple(");
    for (VigilField field = 0; field < vigil_schema_count(view->schema); field++)
        g_string_append_printf(sql, "%s\"%s\" %s", field ? "," : "",
                               vigil_schema_name(view->schema, field),
                               declared_type(vigil_schema_type(view->schema, field)));
    int status = sqlite3_declare_vtab(db, g_string_append_c(sql, ')')->str);
    if (status == SQLITE_OK)
        *result = g_memdup2(&(Table){.view = view}, sizeof(Table));
    return status;
}

static int disconnect_table(sqlite3_vtab *table) {
    g_free(table);
    return SQLITE_OK;
}

static int plan(sqlite3_vtab *table, sqlite3_index_info *info) {
    info->estimatedCost = 1;
    info->estimatedRows = 1;
    return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **cursor) {
    *cursor = g_malloc0(sizeof(Cursor));
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *cursor) {
    g_free(cursor);
    return SQLITE_OK;
}

static int start(sqlite3_vtab_cursor *cursor, int plan_number, const char *plan_name, int argc,
                 sqlite3_value **argv) {
    ((Cursor *)cursor)->done = false;
    return SQLITE_OK;
}

static int advance(sqlite3_vtab_cursor *cursor) {
    ((Cursor *)cursor)->done = true;
    return SQLITE_OK;
}

static int is_done(sqlite3_vtab_cursor *cursor) {
    return ((Cursor *)cursor)->done;
}

static int read_column(sqlite3_vtab_cursor *cursor, sqlite3_context *context, int field) {
    const TupleView *view = ((Table *)cursor->pVtab)->view;
    if (view->tuple)
        sql_return(view->session, context, vigil_tuple_value(view->tuple, field));
    else
        sql_return_sample(view->session, context, vigil_schema_type(view->schema, field));
    return SQLITE_OK;
}

static int read_row_id(sqlite3_vtab_cursor *cursor, sqlite3_int64 *id) {
    *id = 1;
    return SQLITE_OK;
}

void sql_install_tuple_table(TupleView *view) {
    static const sqlite3_module module = {
        .xConnect = connect_table,
        .xDisconnect = disconnect_table,
        .xBestIndex = plan,
        .xOpen = open_cursor,
        .xClose = close_cursor,
        .xFilter = start,
        .xNext = advance,
        .xEof = is_done,
        .xColumn = read_column,
        .xRowid = read_row_id,
    };
    sqlite3_create_module(view->session->db, "tuple", &module, view);
}
