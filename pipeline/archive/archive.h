/* An open archive, and the transactions of its one writer. */
#ifndef VIGIL_ARCHIVE_ARCHIVE_H
#define VIGIL_ARCHIVE_ARCHIVE_H

#include "archive/files.h"
#include "archive/index.h"

typedef struct Janitor Janitor;

struct VigilArchive {
    char *folder; /* absolute */
    int users;
    /* The rest is for writing. */
    File lock;
    GMutex mutex; /* held through each transaction */
    /* Taken first, by all that changes or deletes rows. Pruning holds it across its transactions,
     * since a row that it has chosen could otherwise go and leave its rowid to a new one. */
    GMutex changes;
    Index *index;
    _Atomic int64_t pack_size;
    Janitor *janitor; /* retention.c's */
};

/* Fails unless the archive is open for writing. */
VigilError *archive_check_writable(const VigilArchive *archive);

/* Waits for the writer's turn. `index` is the archive's own, or another that is open for writing.
 * A failure sticks to it. */
void transaction_begin(VigilArchive *archive, Index *index);

/* Commits unless the index has failed; else undoes everything and returns that failure. */
VigilError *transaction_end(VigilArchive *archive, Index *index);

/* Of the pages in use, in bytes. */
int64_t archive_index_size(Index *index);

/* Deletes the replaced packs that no reader needs any more, and counts the others. */
VigilError *archive_remove_replaced(VigilArchive *archive, int64_t *waiting);

#endif
