/* Deleting rows by age, size or condition, in batches between which others may append. */
#include "archive/archive.h"
#include "archive/arrivals.h"
#include "archive/blobs.h"
#include "archive/tables.h"

#include <vigil/log.h>
#include <vigil/upkeep.h>

enum { BATCH_ROWS = 2000 };

typedef struct {
    char *name;
    const char *time; /* its column, or nullptr */
    char *deletion;
} Table;

typedef struct {
    int64_t table, row;
} Victim;

typedef struct {
    VigilArchive *archive;
    const VigilPruning *pruning;
    GArray *tables;
    VigilTally *deleted;
} Pruner;

static void clear_table(void *data) {
    g_free(((Table *)data)->name);
    g_free(((Table *)data)->deletion);
}

/* An archive's tables differ, and a condition on `plate` is meant for those that have one. */
static VigilError *try_condition(const Pruner *pruner, const char *table) {
    const VigilPruning *pruning = pruner->pruning;
    if (!pruning->where)
        return nullptr;
    g_autofree char *sql = sql_format("SELECT 1 FROM \"%w\" WHERE (%s\n)", table, pruning->where);
    VigilRows *rows = nullptr;
    VigilError *error = vigil_archive_query(
        pruner->archive, &(VigilQuery){sql, .functions = pruning->functions}, &rows);
    vigil_rows_free(rows);
    return vigil_error_prefix(error, "table '%s'", table);
}

static VigilError *choose_tables(const Pruner *pruner) {
    const VigilPruning *pruning = pruner->pruning;
    g_autoptr(Index) index = nullptr;
    VIGIL_TRY(index_snapshot(pruner->archive->folder, nullptr, &index));
    g_auto(GStrv) all = tables_list(index);
    bool chosen = pruning->tables || g_strv_length(all) == 1;
    for (const char *const *name = pruning->tables ? pruning->tables : (const char *const *)all;
         *name; name++) {
        g_autoptr(GArray) columns = table_columns(index, *name);
        const char *time = column_of_time(columns);
        VIGIL_TRY(index_error(index));
        if (!columns->len || name_is_reserved(*name))
            return vigil_error_new("%s has no table '%s'", index->folder, *name);
        if (!time && !chosen)
            continue;
        VigilError *unfit = chosen ? nullptr : try_condition(pruner, *name);
        if (unfit) {
            vigil_log(VIGIL_LOG_INFO, "passing over %s", vigil_error_message(unfit));
            vigil_error_free(unfit);
            continue;
        }
        if (!time && pruning->before)
            return vigil_error_new("table '%s' has no time column, so its rows have no age", *name);
        Table table = {g_strdup(*name), time,
                       sql_format("DELETE FROM \"%w\" WHERE _rowid_ = ?", *name)};
        g_array_append_val(pruner->tables, table);
    }
    if (!pruner->tables->len && *all)
        return vigil_error_new("no table with a time column fits; name the tables to prune");
    return index_error(index);
}

/* Selects a table's place, and each row's rowid, period of arrival and time. */
static void select_rows(GString *sql, const VigilPruning *pruning, guint place, const Table *table,
                        bool oldest) {
    g_autofree char *arrival = pruning->by_arrival ? arrival_sql(table->name) : g_strdup("0");
    const char *time = table->time ? table->time : "_rowid_";
    sql_append(sql, "SELECT * FROM (SELECT %u, _rowid_, %s / %lld, \"%w\" FROM \"%w\" WHERE (%s\n)",
               place, arrival, (long long)ARRIVAL_PERIOD, time, table->name,
               pruning->where ? pruning->where : "1");
    if (oldest)
        sql_append(sql, " ORDER BY \"%w\" LIMIT %d", pruning->by_arrival ? "_rowid_" : time,
                   BATCH_ROWS);
    else if (pruning->before)
        sql_append(sql, " AND \"%w\" < ?1", time);
    if (!oldest && pruning->before && pruning->by_arrival)
        sql_append(sql, " AND %s < %lld", arrival, (long long)*pruning->before);
    g_string_append_c(sql, ')');
}

/* Owned: the query for the rows that may go, all that are old or else the oldest batch. */
static char *candidates(const Pruner *pruner, bool oldest) {
    GString *sql = g_string_new(nullptr);
    for (guint i = 0; i < pruner->tables->len; i++)
        select_rows(g_string_append(sql, i ? " UNION ALL " : ""), pruner->pruning, i,
                    &g_array_index(pruner->tables, Table, i), oldest);
    if (oldest)
        sql_append(sql, " ORDER BY 3, 4 LIMIT %d", BATCH_ROWS);
    return g_string_free(sql, false);
}

/* The condition is judged once, by a reader, and that is over before the deleting starts: a reader
 * that stayed would keep the index's log growing. */
static VigilError *find_victims(const Pruner *pruner, bool oldest, GArray *victims) {
    const VigilPruning *pruning = pruner->pruning;
    g_autofree char *sql = candidates(pruner, oldest);
    VigilValue before = {VIGIL_TYPE_TIME, .time = pruning->before ? *pruning->before : 0};
    VigilRows *rows;
    VIGIL_TRY(vigil_archive_query(pruner->archive,
                                  &(VigilQuery){sql, &before, 1, pruning->functions}, &rows));
    VigilError *error;
    for (const VigilValue *row; !(error = vigil_rows_next(rows, &row)) && row;) {
        Victim victim = {row[0].integer, row[1].integer};
        if (victim.table >= 0 && victim.table < pruner->tables->len)
            g_array_append_val(victims, victim);
    }
    vigil_rows_free(rows);
    return error;
}

/* With `fits`, it stops as soon as the archive does. */
static VigilError *delete_batch(const Pruner *pruner, const Victim *victims, size_t count,
                                bool *fits) {
    Index *index = pruner->archive->index;
    transaction_begin(pruner->archive, index);
    int64_t in_packs = index_number(index, "SELECT sum(length - garbage) FROM vigil_packs", "");
    size_t done = 0;
    for (;; done++) {
        if (fits) {
            in_packs -= blobs_sweep(index);
            *fits = in_packs + archive_index_size(index) <= pruner->pruning->max_size;
        }
        if (done == count || (fits && *fits))
            break;
        index_run(index, g_array_index(pruner->tables, Table, victims[done].table).deletion, "i",
                  victims[done].row);
    }
    VIGIL_TRY(transaction_end(pruner->archive, index));
    pruner->deleted->rows += done;
    return nullptr;
}

static VigilError *prune_matching(const Pruner *pruner) {
    g_autoptr(GArray) victims = g_array_new(false, false, sizeof(Victim));
    VIGIL_TRY(find_victims(pruner, false, victims));
    for (guint done = 0; done < victims->len; done += BATCH_ROWS)
        VIGIL_TRY(delete_batch(pruner, &g_array_index(victims, Victim, done),
                               MIN(BATCH_ROWS, victims->len - done), nullptr));
    return nullptr;
}

static VigilError *prune_oldest(const Pruner *pruner) {
    for (bool fits = false; !fits;) {
        g_autoptr(GArray) victims = g_array_new(false, false, sizeof(Victim));
        VIGIL_TRY(find_victims(pruner, true, victims));
        VIGIL_TRY(delete_batch(pruner, (const Victim *)victims->data, victims->len, &fits));
        if (!fits && !victims->len) {
            pruner->deleted->problems++;
            break;
        }
    }
    return nullptr;
}

VigilError *vigil_archive_prune(VigilArchive *archive, const VigilPruning *pruning,
                                VigilTally *deleted) {
    VIGIL_TRY(archive_check_writable(archive));
    if (!pruning->before && !pruning->max_size && !pruning->where)
        return vigil_error_new("pruning needs an age, a size or a condition");
    g_autoptr(GArray) tables = g_array_new(false, false, sizeof(Table));
    g_array_set_clear_func(tables, clear_table);
    Pruner pruner = {archive, pruning, tables, deleted};
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&archive->changes);
    VIGIL_TRY(choose_tables(&pruner));
    if (tables->len && (pruning->before || !pruning->max_size))
        VIGIL_TRY(prune_matching(&pruner));
    return tables->len && pruning->max_size ? prune_oldest(&pruner) : nullptr;
}
