/* A change to a list's file, from taking its lock to replacing it. */
#ifndef WATCHLIST_DRAFT_H
#define WATCHLIST_DRAFT_H

#include "list.h"

typedef struct {
    const char *path;
    VigilWatchlist *list; /* as it was */
    GString *text;        /* as it will be, but for the header */
    GPtrArray *names;     /* of the columns, with those that were added */
    int entry_count;      /* that the new file must have */
    int revised_line;     /* of the one row whose entries may change; 0 if rows are only added */

    char *target; /* the path without links */
    int folder;   /* locked */
    bool byte_order_mark;
    const char *line_end;
    GHashTable *columns; /* by the names asked for so far, plus one */
} Draft;

/* A draft needs clearing, also on failure. A missing file counts as an empty one. */
VigilError *draft_open(Draft *draft, const char *path);
void draft_clear(Draft *draft);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, draft_clear)

/* The column with this heading. One that the file lacks is added if `add`, and else is -1. */
int draft_column(Draft *draft, const char *heading, bool add);

/* Replaces the text from `start` to `end` with a row of `cells`, in which nullptr is empty. */
void draft_write_row(Draft *draft, size_t start, size_t end, const GPtrArray *cells);

VigilError *draft_commit(Draft *draft);

#endif
