/* Running a user's statements on one connection. */
#ifndef VIGIL_ARCHIVE_QUERY_H
#define VIGIL_ARCHIVE_QUERY_H

#include "archive/guard.h"

struct VigilRows {
    Index *index;
    Guard guard;
    int64_t deadline; /* on the monotonic clock, or 0 */
    /* Of the current statement. */
    sqlite3_stmt *statement;
    bool done;
    int count;
    VigilColumn *columns;
    VigilValue *row;
};

/* Owned, with no statement yet. Takes `index`. */
VigilRows *rows_new(Index *index, const VigilQuery *query);

/* Ends the current statement, if any, and begins this one with the query's parameters. */
VigilError *rows_begin(VigilRows *rows, const VigilQuery *query, const char *sql);
void rows_end(VigilRows *rows);

/* Runs the statement to its end, without reading its values. */
VigilError *rows_drain(VigilRows *rows);

#endif
