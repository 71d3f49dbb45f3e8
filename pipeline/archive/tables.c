/* The names, columns and types of users' tables; triggers.c has what is kept beside them. */
#include "archive/tables.h"

#include <string.h>

bool name_is_reserved(const char *name) {
    return strchr(name, '(') || g_ascii_strncasecmp(name, "vigil_", strlen("vigil_")) == 0;
}

GStrv tables_list(Index *index) {
    g_auto(GStrv) all = index_texts(index,
                                    "SELECT name FROM sqlite_schema WHERE type = 'table' AND "
                                    "name NOT GLOB 'sqlite_*' ORDER BY name",
                                    "");
    g_autoptr(GStrvBuilder) tables = g_strv_builder_new();
    for (char **name = all; *name; name++)
        if (!name_is_reserved(*name))
            g_strv_builder_add(tables, *name);
    return g_strv_builder_end(tables);
}

const char *type_declaration(VigilType type) {
    static const char time[] = "TIME TEXT " SQL_TIME_COLLATION;
    static const char *const declarations[VIGIL_TYPE_ANY + 1] = {
        [VIGIL_TYPE_BOOL] = "BOOL", [VIGIL_TYPE_INT] = "INT", [VIGIL_TYPE_DOUBLE] = "DOUBLE",
        [VIGIL_TYPE_TEXT] = "TEXT", [VIGIL_TYPE_TIME] = time, [VIGIL_TYPE_BOX] = "BOX",
        [VIGIL_TYPE_BLOB] = "BLOB",
    };
    return declarations[type] ? declarations[type] : "";
}

VigilType vigil_column_type(const char *declaration) {
    static const VigilColumn beginnings[] = {
        {"BOOL", VIGIL_TYPE_BOOL},    {"INT", VIGIL_TYPE_INT},      {"DOUBLE", VIGIL_TYPE_DOUBLE},
        {"REAL", VIGIL_TYPE_DOUBLE},  {"FLOAT", VIGIL_TYPE_DOUBLE}, {"TEXT", VIGIL_TYPE_TEXT},
        {"VARCHAR", VIGIL_TYPE_TEXT}, {"TIME", VIGIL_TYPE_TIME},    {"BOX", VIGIL_TYPE_BOX},
        {"BLOB", VIGIL_TYPE_BLOB},
    };
    for (size_t i = 0; declaration && i < G_N_ELEMENTS(beginnings); i++)
        if (g_ascii_strncasecmp(declaration, beginnings[i].name, strlen(beginnings[i].name)) == 0)
            return beginnings[i].type;
    return VIGIL_TYPE_ANY;
}

GArray *table_columns(Index *index, const char *table) {
    GArray *columns = g_array_new(false, false, sizeof(VigilColumn));
    g_autoptr(Cursor) cursor =
        index_select(index, "SELECT name, type FROM pragma_table_info(?)", "t", table);
    while (index_next(index, cursor)) {
        VigilColumn column = {g_intern_string(cursor_text(cursor, 0)),
                              vigil_column_type(cursor_text(cursor, 1))};
        g_array_append_val(columns, column);
    }
    return columns;
}

const VigilColumn *vigil_column_find(const VigilColumn *columns, int count, const char *name,
                                     VigilType type) {
    for (int i = 0; i < count; i++)
        if ((!name || g_ascii_strcasecmp(columns[i].name, name) == 0) &&
            (type == VIGIL_TYPE_ANY || columns[i].type == type))
            return &columns[i];
    return nullptr;
}

const VigilColumn *column_find(const GArray *columns, const char *name, VigilType type) {
    return vigil_column_find((VigilColumn *)columns->data, (int)columns->len, name, type);
}

const char *column_of_time(const GArray *columns) {
    const VigilColumn *column = column_find(columns, "time", VIGIL_TYPE_TIME);
    if (!column)
        column = column_find(columns, nullptr, VIGIL_TYPE_TIME);
    return column ? column->name : nullptr;
}

static void call_time(sqlite3_context *context, int count, sqlite3_value **arguments) {
    const char *typed = (const char *)sqlite3_value_text(arguments[0]);
    VigilTime time;
    char stored[VIGIL_TIME_TEXT_SIZE];
    VigilError *error = vigil_time_parse(typed ? typed : "", nullptr, &time);
    if (error)
        sqlite3_result_error(context, vigil_error_message(error), -1);
    else
        sqlite3_result_text(context, vigil_time_format(time, stored), -1, SQLITE_TRANSIENT);
    vigil_error_free(error);
}

void tables_install(sqlite3 *db) {
    sqlite3_create_function(db, "vigil_time", 1, SQLITE_UTF8, nullptr, call_time, nullptr, nullptr);
}
