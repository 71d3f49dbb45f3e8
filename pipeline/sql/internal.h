/* What the files of this folder share. */
#ifndef VIGIL_SQL_INTERNAL_H
#define VIGIL_SQL_INTERNAL_H

#include <glib.h>
#include <vigil/tuple.h>

#include "sql/session.h"

struct SqlSession {
    sqlite3 *db;
    VigilFunctions *functions;
    GHashTable *installed; /* names of functions */
    SqlResolver resolve;
    SqlNamer name;
    void *resolver_data;

    GPtrArray *blobs; /* the temporary ones */
    uint64_t blob_bytes;
    uint64_t generation; /* in each reference, so that a stale or made-up one names nothing */

    GHashTable *typed_times; /* as typed -> as stored */
    VigilError *fault;       /* the first since the last step, from where SQLite takes none */

    /* Only check types: fields and calls give samples, and a mismatch becomes the fault. */
    bool trial;
};

/* Takes `error`, which may be nullptr, and makes the current step fail with it. */
void sql_fault(SqlSession *session, VigilError *error);

/* Takes `error`, and makes it the outcome of a call. */
void sql_return_error(sqlite3_context *context, VigilError *error);

/* Returns some value of `type`, for a trial. */
void sql_return_sample(SqlSession *session, sqlite3_context *context, VigilType type);

/* Installs the functions that the connection does not have yet. False if there were none. */
bool sql_install_functions(SqlSession *session);

/* Owned: "crop(frame blob, box box [, margin double])". */
char *sql_signature(const char *name, const VigilFunction *function);

void sql_install_time_collation(SqlSession *session);

/* Refuses the comparisons that SQLite would quietly get wrong. */
VigilError *sql_check_comparisons(SqlSession *session, const char *sql);

/* What the one-row table `tuple` shows. In a trial there is no tuple. */
typedef struct {
    SqlSession *session;
    const VigilSchema *schema;
    const VigilTuple *tuple;
} TupleView;

/* Borrows `view`. */
void sql_install_tuple_table(TupleView *view);

#endif
