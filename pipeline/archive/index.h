/* One connection to an archive's index. One thread at a time.
 *
 * The first failure sticks to the connection, and later calls do nothing until index_error() takes
 * it. So a run of statements needs one check, before anything outside the index depends on them. */
#ifndef VIGIL_ARCHIVE_INDEX_H
#define VIGIL_ARCHIVE_INDEX_H

#include "archive/pin.h"
#include "sql/session.h"

#include <glib.h>
#include <vigil/archive.h>

typedef struct Packer Packer;
typedef struct Temporaries Temporaries;

typedef struct {
    sqlite3 *db;
    SqlSession *session;
    const char *folder; /* interned */
    char *path;
    GHashTable *statements; /* prepared ones, by their text */
    VigilError *error;
    Temporaries *temporaries;
    char last_reference[VIGIL_REFERENCE_SIZE]; /* lent to the session */
    Pin *pin;                                  /* of a snapshot */
    Packer *packer;                            /* during a transaction */
    bool has_unused;                           /* the transaction has let go of a blob */
} Index;

/* `*index` is owned: the file `name` in `folder`, for writing. `functions` may be nullptr. */
VigilError *index_open(const char *folder, const char *name, VigilFunctions *functions,
                       Index **index);

/* `*index` is owned, read-only, and sees the archive as it is now for as long as it is open. */
VigilError *index_snapshot(const char *folder, VigilFunctions *functions, Index **index);

void index_close(Index *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Index, index_close)

/* Takes `error`, or nullptr. Returns whether the connection has now failed. */
bool index_fail(Index *index, VigilError *error);

/* Owned: the failure, which no longer sticks. */
VigilError *index_error(Index *index);

/* Takes `error`, from the last call on the connection. If that was the index's fault and not the
 * statement's, the error that it returns says so. */
VigilError *index_explain(const Index *index, VigilError *error);

/* Fails the connection unless SQLite's `status` is a good one. Returns whether it has failed. */
bool index_check(Index *index, int status);

/* A prepared statement, borrowed from the index. Declare it with g_autoptr, which resets it. */
typedef sqlite3_stmt Cursor;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cursor, sqlite3_reset)

/* `types` has a letter for each parameter: `i` int64_t, `t` text or nullptr, `h` VigilHash *. */
Cursor *index_select(Index *index, const char *sql, const char *types, ...);
bool index_next(Index *index, Cursor *cursor);
void index_run(Index *index, const char *sql, const char *types, ...);

/* The first value of the first row, or 0. */
int64_t index_number(Index *index, const char *sql, const char *types, ...);

/* Owned: the first value of each row. */
GStrv index_texts(Index *index, const char *sql, const char *types, ...);

/* Runs any number of statements once. */
void index_script(Index *index, const char *format, ...);

/* Owned. This and index_script() format as SQLite does: "%w" for a name, and %Q for a text. */
char *sql_format(const char *format, ...);
void sql_append(GString *sql, const char *format, ...);

static inline const char *cursor_text(Cursor *cursor, int column) {
    return (const char *)sqlite3_column_text(cursor, column);
}

#endif
