/* Compacting and moving packs. Both copy the chunks in use to a new pack, which replaces the old
 * one in a single commit. */
#include "archive/archive.h"
#include "archive/layout.h"
#include "archive/packer.h"

#include <fcntl.h>
#include <vigil/upkeep.h>

typedef struct {
    int64_t id, length;
    const char *folder; /* interned, or nullptr */
} Pack;

#define SELECT_PACKS "SELECT id, length, folder FROM vigil_packs "

/* Owned. Takes `cursor`. */
static GArray *list_packs(Index *index, Cursor *cursor) {
    GArray *packs = g_array_new(false, false, sizeof(Pack));
    while (index_next(index, cursor)) {
        Pack pack = {sqlite3_column_int64(cursor, 0), sqlite3_column_int64(cursor, 1),
                     g_intern_string(cursor_text(cursor, 2))};
        g_array_append_val(packs, pack);
    }
    sqlite3_reset(cursor);
    return packs;
}

/* Bytes are copied as they are, with their checksums, so damage stays known and blocks nothing. */
static VigilError *copy_chunks(Index *index, const Pack *old, int64_t new, int64_t *copied) {
    g_autofree char *path = pack_path(index->folder, old->folder, old->id);
    g_autofree uint8_t *bytes = g_malloc(CHUNK_SIZE);
    g_auto(File) file = {};
    VIGIL_TRY(file_open(&file, path, O_RDONLY));
    for (;;) {
        g_autoptr(Cursor) first = index_select(
            index, SELECT_CHUNKS "WHERE c.pack = ? ORDER BY c.offset LIMIT 1", "i", old->id);
        if (!index_next(index, first))
            return nullptr;
        Chunk chunk = chunk_at(first);
        size_t size = CLAMP(chunk.size, 0, CHUNK_SIZE);
        VIGIL_TRY(file_read(&file, chunk.offset, bytes, size));
        index_run(index,
                  "UPDATE vigil_chunks SET pack = ?, offset = ? WHERE pack = ? AND offset = ?",
                  "iiii", new, packer_write(index->packer, bytes, size), old->id, chunk.offset);
        *copied += size;
    }
}

/* `*copied` is the length of the new pack, in `folder`; there is none if nothing is in use. */
static VigilError *replace_pack(VigilArchive *archive, const Pack *old, const char *folder,
                                int64_t *copied) {
    Index *index = archive->index;
    int64_t new = 0;
    transaction_begin(archive, index);
    if (index_number(index, "SELECT 1 FROM vigil_chunks WHERE pack = ?", "i", old->id)) {
        new = packer_begin_pack(index->packer, folder);
        index_fail(index, copy_chunks(index, old, new, copied));
        index_run(index,
                  "UPDATE vigil_packs SET written = (SELECT written FROM vigil_packs WHERE id = ?) "
                  "WHERE id = ?",
                  "ii", old->id, new);
    }
    index_run(index,
              "INSERT INTO vigil_replaced SELECT p.id, p.folder, generation "
              "FROM vigil_packs p, vigil_archive WHERE p.id = ?",
              "i", old->id);
    index_run(index, "DELETE FROM vigil_packs WHERE id = ?", "i", old->id);
    index_run(index,
              "UPDATE vigil_archive SET generation = generation + 1,"
              " open_pack = iif(open_pack = ?, nullif(?, 0), open_pack)",
              "ii", old->id, folder ? 0 : new);
    return transaction_end(archive, index);
}

VigilError *archive_remove_replaced(VigilArchive *archive, int64_t *waiting) {
    Index *index = archive->index;
    transaction_begin(archive, index);
    g_autoptr(GArray) packs =
        list_packs(index, index_select(index, "SELECT pack, 0, folder FROM vigil_replaced", ""));
    VigilError *error = nullptr;
    *waiting = 0;
    for (guint i = 0; i < packs->len; i++) {
        const Pack *pack = &g_array_index(packs, Pack, i);
        int64_t generation = index_number(
            index, "SELECT generation FROM vigil_replaced WHERE pack = ?", "i", pack->id);
        if (index->error || pin_is_held(archive->folder, generation)) {
            ++*waiting;
            continue;
        }
        VigilError *failure = pack_remove(archive->folder, pack->folder, pack->id);
        if (failure) {
            vigil_error_free(error);
            error = failure;
        } else {
            index_run(index, "DELETE FROM vigil_replaced WHERE pack = ?", "i", pack->id);
        }
    }
    return first_error(transaction_end(archive, index), error);
}

/* One pack that fails does not hold up the others. `to` is nullptr for each pack's own folder. */
static VigilError *replace_packs(VigilArchive *archive, const GArray *packs, const char *to,
                                 VigilTally *tally) {
    VigilError *error = archive_remove_replaced(archive, &tally->waiting);
    for (guint i = 0; i < packs->len; i++) {
        const Pack *pack = &g_array_index(packs, Pack, i);
        int64_t copied = 0;
        VigilError *failure = replace_pack(archive, pack, to ? to : pack->folder, &copied);
        if (!failure) {
            tally->packs++;
            tally->bytes += to ? copied : pack->length - copied;
            failure = archive_remove_replaced(archive, &tally->waiting);
        }
        error = first_error(error, failure);
    }
    return error;
}

/* Deleted rows are zeroed in the index, but live on in its log until that is emptied. */
static VigilError *compact_index(VigilArchive *archive) {
    Index *index = archive->index;
    transaction_begin(archive, index);
    index_script(index, "PRAGMA incremental_vacuum");
    VIGIL_TRY(transaction_end(archive, index));
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&archive->mutex);
    /* It does not wait for a long query, since every write would wait behind it. */
    int64_t patience = index_number(index, "PRAGMA busy_timeout", "");
    index_script(index, "PRAGMA busy_timeout = 100; PRAGMA wal_checkpoint(TRUNCATE)");
    sqlite3_busy_timeout(index->db, (int)patience);
    return index_error(index);
}

VigilError *vigil_archive_compact(VigilArchive *archive, VigilTally *freed) {
    VIGIL_TRY(archive_check_writable(archive));
    Index *index = archive->index;
    transaction_begin(archive, index);
    packer_count_leftovers(index->packer);
    /* The emptiest first, since on a full disk they make room for copying the others. */
    g_autoptr(GArray) packs = list_packs(
        index, index_select(index, SELECT_PACKS "WHERE garbage > 0 ORDER BY length - garbage", ""));
    VIGIL_TRY(transaction_end(archive, index));
    VigilError *error = replace_packs(archive, packs, nullptr, freed);
    return first_error(error, compact_index(archive));
}

VigilError *vigil_archive_move(VigilArchive *archive, const char *to, VigilTime before,
                               VigilTally *moved) {
    VIGIL_TRY(archive_check_writable(archive));
    Index *index = archive->index;
    transaction_begin(archive, index);
    /* A subfolder of its own lets archives share a slow disk. */
    g_auto(GStrv) id = index_texts(index, "SELECT 'vigil-' || id FROM vigil_archive", "");
    g_autofree char *absolute = g_canonicalize_filename(to, nullptr);
    g_autofree char *folder = g_build_filename(absolute, id[0], nullptr);
    g_autoptr(GArray) packs = list_packs(
        index, index_select(index, SELECT_PACKS "WHERE written < ? AND folder IS NOT ? ORDER BY id",
                            "it", before, folder));
    VIGIL_TRY(transaction_end(archive, index));
    VIGIL_TRY(folder_make(folder));
    return replace_packs(archive, packs, folder, moved);
}
