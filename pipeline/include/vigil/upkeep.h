/* Looking after an archive. Any thread. Each call works in short steps between which others may
 * append, and may be cut off at any moment without harm. */
#ifndef VIGIL_UPKEEP_H
#define VIGIL_UPKEEP_H

#include <vigil/archive.h>

VIGIL_BEGIN_DECLS

/* What a call did. It adds to these, so begin with zeros. */
typedef struct {
    int64_t rows, packs, bytes;
    int64_t problems; /* that a check found; for pruning, 1 if the size is out of reach */
    int64_t waiting;  /* replaced packs that stay until a reader has finished */
} VigilTally;

/* `problem` is borrowed. */
typedef void (*VigilProblemReceiver)(void *data, const char *problem);

/* Checks every stored byte and every reference, and reports each problem with the rows that it
 * touches. An error means that the check could not be made. */
VIGIL_API VigilError *vigil_archive_verify(VigilArchive *archive, VigilProblemReceiver receive,
                                           void *data, VigilTally *checked);

/* Makes `to` a copy of the archive as it is at this moment. If `to` is an earlier backup of it,
 * only new pack bytes are copied. Anything else in that place is refused. */
VIGIL_API VigilError *vigil_archive_backup(VigilArchive *archive, const char *to,
                                           VigilTally *copied);

/* The calls below need an archive that is open for writing. */

/* With neither an age nor a size, every row that meets `where` goes. */
typedef struct {
    const char *const
        *tables; /* ended by nullptr; nullptr for the only table, or all that have times */
    const VigilTime *before;   /* rows from before this time go; may be nullptr */
    int64_t max_size;          /* the oldest rows go until the archive would fit; 0 for any size */
    const char *where;         /* only rows that meet this SQL condition go; may be nullptr */
    VigilFunctions *functions; /* for `where`; may be nullptr */
    /* A row is no older than when it was appended, and the oldest are those appended first. */
    bool by_arrival;
} VigilPruning;

/* Deletes rows. Their bytes stay in the packs until compaction. */
VIGIL_API VigilError *vigil_archive_prune(VigilArchive *archive, const VigilPruning *pruning,
                                          VigilTally *deleted);

/* Rewrites each pack that holds bytes which no row needs. */
VIGIL_API VigilError *vigil_archive_compact(VigilArchive *archive, VigilTally *freed);

/* Moves the packs that were last written before `before` into a subfolder of `to`. */
VIGIL_API VigilError *vigil_archive_move(VigilArchive *archive, const char *to, VigilTime before,
                                         VigilTally *moved);

typedef struct VigilRetention VigilRetention;

/* Owned. Until it is stopped, a thread prunes and compacts: rows of `table` go `keep_for` seconds
 * after their time or their storing, whichever is later, and while the whole archive is over
 * `max_size`, the oldest rows go of all the tables that have such a limit. Either may be 0, for no
 * limit. */
VIGIL_API VigilRetention *vigil_retention_start(VigilArchive *archive, const char *table,
                                                double keep_for, int64_t max_size);

/* Takes `retention`, which may be nullptr, and applies it a last time. Call it before closing. */
VIGIL_API VigilError *vigil_retention_stop(VigilRetention *retention);

VIGIL_END_DECLS

#endif
