/* When rows were stored. A row's own time may be anything: an old clip's, or that of a camera whose
 * clock was reset. So one entry a minute notes the first rowid appended to each table. */
#ifndef VIGIL_ARCHIVE_ARRIVALS_H
#define VIGIL_ARCHIVE_ARRIVALS_H

#include "archive/index.h"

constexpr VigilTime ARRIVAL_PERIOD = 60 * VIGIL_SECOND;

/* Notes that the rows from this one on are being stored now. */
void arrivals_note(Index *index, const char *table, int64_t first_row);

/* Owned: SQL for the VigilTime by which a row of the table was stored, or 0 if that is unknown. */
char *arrival_sql(const char *table);

#endif
