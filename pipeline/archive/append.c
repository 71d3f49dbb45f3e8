/* Adding rows, and the tables and columns that they need. */
#include "archive/archive.h"
#include "archive/arrivals.h"
#include "archive/blobs.h"
#include "archive/tables.h"
#include "core/schema.h"

#include <string.h>

enum { LONGEST_TABLE_NAME = 64 };

typedef struct {
    Index *index;
    const char *table;
    const VigilColumn *columns;
    int count;
} Target;

static void create_table(const Target *target) {
    g_autoptr(GString) columns = g_string_new(nullptr);
    for (int i = 0; i < target->count; i++)
        sql_append(columns, "%s\"%w\" %s", i ? ", " : "", target->columns[i].name,
                   type_declaration(target->columns[i].type));
    index_script(target->index, "CREATE TABLE \"%w\" (%s)", target->table, columns->str);
    table_equip(target->index, target->table);
}

static bool holds(VigilType column, VigilType value) {
    return column == value || column == VIGIL_TYPE_ANY || value == VIGIL_TYPE_ANY ||
           (column == VIGIL_TYPE_DOUBLE && value == VIGIL_TYPE_INT);
}

static void add_columns(const Target *target, const GArray *present) {
    g_autoptr(GString) changes = g_string_new(nullptr);
    for (const VigilColumn *wanted = target->columns; wanted < target->columns + target->count;
         wanted++) {
        const VigilColumn *column = column_find(present, wanted->name, VIGIL_TYPE_ANY);
        if (!column)
            sql_append(changes, "ALTER TABLE \"%w\" ADD COLUMN \"%w\" %s;", target->table,
                       wanted->name, type_declaration(wanted->type));
        else if (!holds(column->type, wanted->type))
            index_fail(target->index,
                       vigil_error_new("column '%s' of table '%s' holds %s, not %s; use another "
                                       "table or another name",
                                       column->name, target->table, vigil_type_name(column->type),
                                       vigil_type_name(wanted->type)));
    }
    if (!changes->len)
        return;
    table_unequip(target->index, target->table, true);
    index_script(target->index, "%s", changes->str);
    table_equip(target->index, target->table);
}

static char *insertion(const Target *target) {
    GString *sql = g_string_new(nullptr);
    sql_append(sql, "INSERT INTO \"%w\" (", target->table);
    for (int i = 0; i < target->count; i++)
        sql_append(sql, "%s\"%w\"", i ? ", " : "", target->columns[i].name);
    g_string_append(sql, ") VALUES (");
    for (int i = 0; i < target->count; i++)
        g_string_append(sql, i ? ", ?" : "?");
    return g_string_free(g_string_append_c(sql, ')'), false);
}

static void bind_value(Index *index, Cursor *cursor, int parameter, const VigilValue *value) {
    char reference[VIGIL_REFERENCE_SIZE];
    if (index->error)
        return;
    if (value->type != VIGIL_TYPE_BLOB)
        index_check(index, sql_bind(index->session, cursor, parameter, value));
    else if (!index_fail(index, blobs_offer(index, value->blob, false, reference)))
        sqlite3_bind_blob(cursor, parameter, reference, (int)strlen(reference), SQLITE_TRANSIENT);
}

static bool finds(Index *index, const char *sql, const VigilValue *id) {
    g_autoptr(Cursor) cursor = index_select(index, sql, "");
    bind_value(index, cursor, 1, id);
    return index_next(index, cursor);
}

static void insert_rows(const Target *target, const VigilValue *rows, size_t count) {
    Index *index = target->index;
    g_autofree char *insert = insertion(target);
    g_autofree char *find = sql_format("SELECT 1 FROM \"%w\" WHERE id = ?", target->table);
    const VigilColumn *id = vigil_column_find(target->columns, target->count, "id", VIGIL_TYPE_ANY);
    bool noted = false;
    for (size_t i = 0; i < count && !index->error; i++) {
        const VigilValue *row = rows + i * target->count;
        if (id && finds(index, find, &row[id - target->columns]))
            continue;
        g_autoptr(Cursor) cursor = index_select(index, insert, "");
        for (int column = 0; column < target->count; column++)
            bind_value(index, cursor, column + 1, &row[column]);
        index_next(index, cursor);
        if (!noted)
            arrivals_note(index, target->table, sqlite3_last_insert_rowid(index->db));
        noted = true;
    }
}

VigilError *vigil_archive_check_table_name(const char *table) {
    if (is_identifier(table) && !name_is_reserved(table) && strlen(table) <= LONGEST_TABLE_NAME)
        return nullptr;
    return vigil_error_new("'%s' can't name a table; use up to %d letters, digits and _, and begin "
                           "with neither a digit nor vigil_",
                           table, LONGEST_TABLE_NAME);
}

VigilError *vigil_archive_append(VigilArchive *archive, const char *table,
                                 const VigilColumn *columns, int column_count,
                                 const VigilValue *rows, size_t row_count) {
    VIGIL_TRY(archive_check_writable(archive));
    VIGIL_TRY(vigil_archive_check_table_name(table));
    Target target = {archive->index, table, columns, column_count};
    transaction_begin(archive, archive->index);
    g_autoptr(GArray) present = table_columns(archive->index, table);
    if (present->len)
        add_columns(&target, present);
    else
        create_table(&target);
    insert_rows(&target, rows, row_count);
    return transaction_end(archive, archive->index);
}
