/* What one transaction writes to pack files. Failures stick to its index. */
#ifndef VIGIL_ARCHIVE_PACKER_H
#define VIGIL_ARCHIVE_PACKER_H

#include "archive/packs.h"

/* Owned. */
Packer *packer_new(Index *index, int64_t pack_size);

/* Appends a chunk to the open pack, or to a new one once that is full, and says where. */
Chunk packer_append(Packer *packer, const void *bytes, size_t size);

/* Begins a pack in `folder`, or for nullptr in the archive itself, and returns its number. */
int64_t packer_begin_pack(Packer *packer, const char *folder);

/* Appends to the pack that was last begun, however full, and returns the offset. */
int64_t packer_write(Packer *packer, const void *bytes, size_t size);

/* Hands what was written to the system, so that it can be read back. */
void packer_flush(Packer *packer);

/* Counts what a crash left at the end of the open pack as garbage. */
void packer_count_leftovers(Packer *packer);

/* Makes all that was written durable, and notes the pack's length in the index. */
void packer_sync(Packer *packer);

typedef enum {
    OUTCOME_COMMITTED,
    OUTCOME_ROLLED_BACK,
    OUTCOME_UNKNOWN, /* the commit failed, but may have reached the disk */
} Outcome;

/* Takes `packer`, and removes what it wrote if that is surely not needed. */
void packer_finish(Packer *packer, Outcome outcome);

#endif
