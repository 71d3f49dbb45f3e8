/* Stored blobs and their references. In a table, every SQL BLOB is a reference, and the index
 * counts how often each is used. */
#ifndef VIGIL_ARCHIVE_BLOBS_H
#define VIGIL_ARCHIVE_BLOBS_H

#include "archive/index.h"

#include <vigil/archive.h>

void reference_format(const VigilHash *hash, char reference[VIGIL_REFERENCE_SIZE]);
bool reference_parse(const void *bytes, size_t length, VigilHash *hash);

/* Owned: a blob that reads its chunks on demand, or nullptr if none is stored with this hash. */
VigilBlob *blobs_open(Index *index, const VigilHash *hash);

/* The blob's row in the index, or 0. */
int64_t blobs_find(Index *index, const VigilHash *hash);

/* A session's SqlResolver and SqlNamer. `data` is the index. */
VigilError *blobs_resolve(void *data, const uint8_t *bytes, size_t length, VigilBlob **blob);
VigilError *blobs_name(void *data, VigilBlob *blob, const char **name);

/* Gives a blob its reference, and keeps it among the temporaries for when a row uses that. `copy`
 * is for a blob that may be kept for long. */
VigilError *blobs_offer(Index *index, VigilBlob *blob, bool copy,
                        char reference[VIGIL_REFERENCE_SIZE]);

/* Adds the SQL functions with which triggers count uses: vigil_keep(reference), which stores a
 * temporary blob on its first use, and vigil_let_go(reference). */
void blobs_install(Index *index);

/* Forgets the blobs that no row uses, and returns how many bytes of the packs became garbage. */
int64_t blobs_sweep(Index *index);

#endif
