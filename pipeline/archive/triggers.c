/* The indexes beside a table, and the triggers that keep them and the uses of blobs up to date.
 * Each is named "TABLE(what)". */
#include "archive/plates.h"
#include "archive/tables.h"

#include <string.h>

/* A table that mirrors some columns. In its SQL, the row is NEW or OLD. */
typedef struct {
    const char *table, *name;
    const char *columns;   /* whose change makes it stale */
    const char *creation;  /* the statement that makes it */
    const char *values;    /* of the entries for a row */
    const char *source;    /* of several such entries, or nullptr */
    const char *condition; /* under which a row has entries */
    const char *removal;   /* the condition that finds them again */
} Mirror;

static bool exists(Index *index, const char *name) {
    return index_number(index, "SELECT 1 FROM sqlite_schema WHERE name = ? COLLATE NOCASE", "t",
                        name);
}

static void add_trigger(Index *index, const char *table, const char *name, const char *event,
                        const char *condition, const char *body) {
    index_script(index, "CREATE TRIGGER \"%w %s\" AFTER %s ON \"%w\" WHEN %s BEGIN %s END", name,
                 event, event, table, condition, body);
}

static void add_mirror(Index *index, const Mirror *mirror) {
    const char *source = mirror->source;
    g_autofree char *insert =
        sql_format("INSERT INTO \"%w\" SELECT %s", mirror->name, mirror->values);
    if (!exists(index, mirror->name))
        index_script(index, "%s; %s FROM \"%w\" AS NEW%s%s WHERE %s", mirror->creation, insert,
                     mirror->table, source ? ", " : "", source, mirror->condition);
    g_autofree char *add =
        sql_format("%s%s%s WHERE %s;", insert, source ? " FROM " : "", source, mirror->condition);
    g_autofree char *remove =
        sql_format("DELETE FROM \"%w\" WHERE %s;", mirror->name, mirror->removal);
    g_autoptr(GString) before = g_string_new(mirror->columns);
    g_string_replace(before, "NEW.", "OLD.", 0);
    g_autofree char *changed =
        sql_format("(NEW._rowid_, %s) IS NOT (OLD._rowid_, %s)", mirror->columns, before->str);
    g_autofree char *replace = g_strconcat(remove, add, nullptr);
    add_trigger(index, mirror->table, mirror->name, "insert", "1", add);
    add_trigger(index, mirror->table, mirror->name, "delete", "1", remove);
    add_trigger(index, mirror->table, mirror->name, "update", changed, replace);
}

static void add_tree(Index *index, Mirror *tree) {
    g_autofree char *creation = sql_format(
        "CREATE VIRTUAL TABLE \"%w\" USING rtree(id, min_x, max_x, min_y, max_y)", tree->name);
    tree->creation = creation;
    tree->removal = "id = OLD._rowid_";
    add_mirror(index, tree);
}

static void index_boxes(Index *index, const char *table, const char *column) {
    g_autofree char *name = g_strdup_printf("%s(%s)", table, column);
    g_autofree char *box = sql_format("NEW.\"%w\"", column);
    g_autofree char *values = sql_format("NEW._rowid_, %s->>0, (%s->>0) + max(%s->>2, 0),"
                                         " %s->>1, (%s->>1) + max(%s->>3, 0)",
                                         box, box, box, box, box, box);
    g_autofree char *condition = sql_format("%s->>3 IS NOT NULL", box);
    add_tree(index, &(Mirror){table, name, box, .values = values, .condition = condition});
}

static void index_places(Index *index, const char *table, const GArray *columns,
                         const char *prefix) {
    g_autofree char *y = g_strconcat(prefix, "latitude", nullptr);
    g_autofree char *x = g_strconcat(prefix, "longitude", nullptr);
    if (!column_find(columns, y, VIGIL_TYPE_DOUBLE) || !column_find(columns, x, VIGIL_TYPE_DOUBLE))
        return;
    g_autofree char *name = g_strdup_printf("%s(%s,%s)", table, x, y);
    g_autofree char *pair = sql_format("NEW.%s, NEW.%s", x, y);
    g_autofree char *values = sql_format("NEW._rowid_, NEW.%s, NEW.%s, NEW.%s, NEW.%s", x, x, y, y);
    g_autofree char *condition = sql_format("NEW.%s + NEW.%s IS NOT NULL", x, y);
    add_tree(index, &(Mirror){table, name, pair, .values = values, .condition = condition});
}

static void index_plates(Index *index, const char *table, const GArray *columns) {
    if (!column_find(columns, "plate", VIGIL_TYPE_TEXT))
        return;
    bool readings = column_find(columns, "readings", VIGIL_TYPE_TEXT);
    const char *new = readings ? "NEW.plate, NEW.readings" : "NEW.plate, NULL";
    const char *old = readings ? "OLD.plate, OLD.readings" : "OLD.plate, NULL";
    g_autofree char *name = g_strdup_printf("%s" PLATE_SHAPES, table);
    g_autofree char *creation = sql_format(
        "CREATE TABLE \"%w\" (shape TEXT, id INTEGER, PRIMARY KEY (shape, id)) WITHOUT ROWID",
        name);
    g_autofree char *source = sql_format("json_each(plate_shapes(%s)) AS shapes", new);
    g_autofree char *removal = sql_format(
        "id = OLD._rowid_ AND shape IN (SELECT value FROM json_each(plate_shapes(%s)))", old);
    add_mirror(index, &(Mirror){table, name, new, creation, "shapes.value, NEW._rowid_", source,
                                "NEW.plate IS NOT NULL", removal});
}

static void index_column(Index *index, const char *table, const char *column) {
    index_script(index, "CREATE INDEX IF NOT EXISTS \"%w(%w)\" ON \"%w\" (\"%w\")", table, column,
                 table, column);
}

/* Left to guess, SQLite takes a camera to have ten rows, and prefers this index to better ones. */
static void index_cameras(Index *index, const char *table, const char *time) {
    g_autofree char *name = g_strdup_printf("%s(camera,%s)", table, time);
    if (!exists(index, name))
        index_script(index,
                     "CREATE INDEX \"%w\" ON \"%w\" (camera, \"%w\"); ANALYZE sqlite_schema;"
                     "INSERT INTO sqlite_stat1 VALUES (%Q, %Q, '1000000 100000 1')",
                     name, table, time, table, name);
}

static void add_indexes(Index *index, const char *table, const GArray *columns) {
    static const char *const looked_up[] = {"id", "visit", "plate"};
    for (size_t i = 0; i < G_N_ELEMENTS(looked_up); i++)
        if (column_find(columns, looked_up[i], VIGIL_TYPE_ANY) &&
            !column_find(columns, looked_up[i], VIGIL_TYPE_BOX))
            index_column(index, table, looked_up[i]);
    const char *time = column_of_time(columns);
    if (time)
        index_column(index, table, time);
    if (time && column_find(columns, "camera", VIGIL_TYPE_TEXT))
        index_cameras(index, table, time);
    for (guint i = 0; i < columns->len; i++)
        if (g_array_index(columns, VigilColumn, i).type == VIGIL_TYPE_BOX)
            index_boxes(index, table, g_array_index(columns, VigilColumn, i).name);
    index_places(index, table, columns, "");
    index_places(index, table, columns, "camera_");
    index_plates(index, table, columns);
}

/* Owned: `statement`, with each $ as a column's name, once for each column of `type`. */
static char *for_columns(const GArray *columns, VigilType type, const char *statement) {
    GString *sql = g_string_new(nullptr);
    g_auto(GStrv) parts = g_strsplit(statement, "$", -1);
    for (guint i = 0; i < columns->len; i++) {
        const VigilColumn *column = &g_array_index(columns, VigilColumn, i);
        g_autofree char *name = sql_format("\"%w\"", column->name);
        g_autofree char *filled = g_strjoinv(name, parts);
        if (type == VIGIL_TYPE_ANY || column->type == type)
            g_string_append(sql, filled);
    }
    return g_string_free(sql, false);
}

/* SQLite lets any column hold a blob, so every one is looked at. */
#define KEEP "SELECT vigil_keep(NEW.$) WHERE typeof(NEW.$) = 'blob'"
#define LET_GO "SELECT vigil_let_go(OLD.$) WHERE typeof(OLD.$) = 'blob'"
#define IF_CHANGED " AND NEW.$ IS NOT OLD.$;"

static void count_uses(Index *index, const char *table, const GArray *columns) {
    g_autofree char *name = g_strdup_printf("%s(*)", table);
    g_autofree char *keep = for_columns(columns, VIGIL_TYPE_ANY, KEEP ";");
    g_autofree char *let_go = for_columns(columns, VIGIL_TYPE_ANY, LET_GO ";");
    g_autofree char *swap = for_columns(columns, VIGIL_TYPE_ANY, LET_GO IF_CHANGED KEEP IF_CHANGED);
    add_trigger(index, table, name, "insert", "1", keep);
    add_trigger(index, table, name, "delete", "1", let_go);
    add_trigger(index, table, name, "update", "1", swap);
}

void table_count_blobs(Index *index, const char *table, bool keep) {
    g_autoptr(GArray) columns = table_columns(index, table);
    for (guint i = 0; i < columns->len; i++) {
        const char *name = g_array_index(columns, VigilColumn, i).name;
        index_script(index, "SELECT %s(\"%w\") FROM \"%w\" WHERE typeof(\"%w\") = 'blob'",
                     keep ? "vigil_keep" : "vigil_let_go", name, table, name);
    }
}

/* A time that was typed into a statement is stored as all others are. */
static void respell_times(Index *index, const char *table, const GArray *columns) {
    if (!column_of_time(columns))
        return;
    g_autofree char *name = g_strdup_printf("%s(typed times)", table);
    g_autofree char *typed =
        for_columns(columns, VIGIL_TYPE_TIME, " OR NEW.$ NOT LIKE '____-__-__T__:__:__.______Z'");
    g_autofree char *changes =
        for_columns(columns, VIGIL_TYPE_TIME, ", $ = iif($ IS NULL, NULL, vigil_time($))");
    g_autofree char *update = sql_format("UPDATE \"%w\" SET %s WHERE _rowid_ = NEW._rowid_;", table,
                                         changes + strlen(", "));
    add_trigger(index, table, name, "insert", typed + strlen(" OR "), update);
    add_trigger(index, table, name, "update", typed + strlen(" OR "), update);
}

void table_equip(Index *index, const char *table) {
    if (index_number(index,
                     "SELECT 1 FROM pragma_table_list(?1) WHERE wr UNION ALL "
                     "SELECT 1 FROM pragma_table_xinfo(?1) WHERE hidden OR lower(name) = '_rowid_'",
                     "t", table))
        index_fail(index, vigil_error_new("table '%s' must have a rowid, and no generated columns",
                                          table));
    g_autoptr(GArray) columns = table_columns(index, table);
    count_uses(index, table, columns);
    respell_times(index, table, columns);
    add_indexes(index, table, columns);
}

bool table_is_equipped(Index *index, const char *table) {
    g_autofree char *name = g_strdup_printf("%s(*) insert", table);
    return exists(index, name);
}

void table_unequip(Index *index, const char *table, bool keep_indexes) {
    g_auto(GStrv) drops = index_texts(
        index,
        "SELECT format('DROP %s \"%w\"', type, name) FROM sqlite_schema "
        "WHERE substr(name, 1, length(?1) + 1) = ?1 || '(' COLLATE NOCASE "
        "AND (type = 'trigger' OR NOT ?2 AND name GLOB '*)') ORDER BY type != 'trigger'",
        "ti", table, (int64_t)keep_indexes);
    for (char **drop = drops; *drop; drop++)
        index_script(index, "%s", *drop);
}
