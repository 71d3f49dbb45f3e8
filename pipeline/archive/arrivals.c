#include "archive/arrivals.h"

static void forget_deleted_rows(Index *index, const char *table) {
    g_autofree char *sql = sql_format(
        "DELETE FROM vigil_arrivals WHERE name = ?1 AND first_row < (SELECT max(first_row) FROM "
        "vigil_arrivals WHERE name = ?1 AND first_row <= (SELECT min(_rowid_) FROM \"%w\"))",
        table);
    index_run(index, sql, "t", table);
}

void arrivals_note(Index *index, const char *table, int64_t first_row) {
    VigilTime now = g_get_real_time();
    /* The rowids of the newest rows are given out again once those are deleted. */
    index_run(index, "DELETE FROM vigil_arrivals WHERE name = ? AND first_row >= ?", "ti", table,
              first_row);
    index_run(index,
              "UPDATE vigil_arrivals SET time = ?2 WHERE name = ?1 AND time / ?3 = ?2 / ?3 AND "
              "first_row = (SELECT max(first_row) FROM vigil_arrivals WHERE name = ?1)",
              "tii", table, now, ARRIVAL_PERIOD);
    if (sqlite3_changes(index->db))
        return;
    index_run(index, "INSERT INTO vigil_arrivals VALUES (?, ?, ?)", "tii", table, first_row, now);
    forget_deleted_rows(index, table);
}

char *arrival_sql(const char *table) {
    return sql_format("ifnull((SELECT time FROM vigil_arrivals WHERE name = %Q AND "
                      "first_row <= \"%w\"._rowid_ ORDER BY first_row DESC LIMIT 1), 0)",
                      table, table);
}
