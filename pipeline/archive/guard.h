/* What a user's statement may do: nothing outside the index, and no harm to the archive's own
 * tables, whose counts decide which bytes are deleted. */
#ifndef VIGIL_ARCHIVE_GUARD_H
#define VIGIL_ARCHIVE_GUARD_H

#include "archive/index.h"

typedef struct {
    const Index *index;
    bool active;         /* only while a user's statement is being prepared */
    const char *refusal; /* static: why the statement may not run */
    /* What the statement turned out to do. */
    bool changes_schema, drops_table;
    const char *changed_table; /* interned: the one that it alters or drops */
} Guard;

/* `guard` must outlive every use of the connection. */
void guard_install(Guard *guard, const Index *index);

/* `*statement` is owned, and nullptr if `sql` holds none. */
VigilError *guard_prepare(Guard *guard, const char *sql, sqlite3_stmt **statement);

#endif
