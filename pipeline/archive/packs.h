/* Pack files: where they are, and the chunks in them. */
#ifndef VIGIL_ARCHIVE_PACKS_H
#define VIGIL_ARCHIVE_PACKS_H

#include "archive/files.h"
#include "archive/index.h"

typedef struct {
    const char *folder; /* interned; where a moved pack is, else nullptr */
    int64_t pack, offset, size;
    uint64_t checksum;
} Chunk;

/* Begins a query whose rows suit chunk_at(). The chunk is `c`. */
#define SELECT_CHUNKS                                                                              \
    "SELECT p.folder, c.pack, c.offset, c.size, c.checksum, c.blob FROM vigil_chunks c "           \
    "LEFT JOIN vigil_packs p ON p.id = c.pack "
enum { CHUNK_BLOB_COLUMN = 5 };
Chunk chunk_at(Cursor *cursor);

/* Reads a chunk as it is stored, into CHUNK_SIZE bytes or at least its size, and checks it.
 * `file` is left open on its pack for the next call. */
VigilError *chunk_read(const char *archive, const Chunk *chunk, File *file, uint8_t *bytes);

/* Owned. `folder` is nullptr unless the pack has been moved out of `archive`. */
char *pack_path(const char *archive, const char *folder, int64_t pack);

/* Owned: the file whose presence says that a transaction, perhaps unfinished, made this pack. */
char *pack_marker_path(const char *archive, int64_t pack);

/* Owned: the int64_t numbers of the files with this suffix in the archive's own pack folder. */
GArray *packs_on_disk(const char *archive, const char *suffix);

/* Whether the index has the pack, in use or replaced. */
bool pack_is_known(Index *index, int64_t pack);

/* Durably. It fails if the pack's folder is away, but not if only the pack is. */
VigilError *pack_remove(const char *archive, const char *folder, int64_t pack);

/* Durably gives a pack its marker: from now on it goes unless the index knows it. */
VigilError *pack_mark(const char *archive, const char *folder, int64_t pack);

/* Removes a pack's marker, and first the pack itself unless it was committed. */
VigilError *pack_settle(const char *archive, int64_t pack, bool committed);

/* Removes the packs that transactions made and never committed. */
VigilError *packs_recover(Index *index);

#endif
