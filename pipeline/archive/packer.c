#include "archive/packer.h"
#include "archive/layout.h"

#include <fcntl.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <vigil/time.h>
#include <xxhash.h>

enum {
    /* Left free, so that the index can still record deletions and outboxes can take alerts. */
    RESERVE_BYTES = 32 << 20,
    RESERVE_SHARE = 16,      /* but no more than this part of a small disk */
    BUFFER_SIZE = 128 << 10, /* large, aligned writes cost the kernel least */
    WRITE_BEHIND = 8 * BUFFER_SIZE
};

struct Packer {
    Index *index;
    int64_t pack_size;
    File file; /* the pack being written */
    int64_t pack, length;
    char *buffer; /* holds the last `buffered` bytes of that length */
    size_t buffered;
    bool appends;        /* new bytes, which unlike compaction must leave the reserve free */
    char *extended;      /* the path of the pack that was there before */
    int64_t extended_at; /* and its length then */
    GArray *made;        /* the numbers of new packs */
};

Packer *packer_new(Index *index, int64_t pack_size) {
    Packer *packer = g_new0(Packer, 1);
    packer->index = index;
    packer->pack_size = pack_size;
    packer->made = g_array_new(false, false, sizeof(int64_t));
    return packer;
}

static VigilError *check_room(const char *folder, size_t size) {
    struct statvfs disk;
    if (statvfs(folder, &disk) != 0 || !disk.f_blocks)
        return nullptr;
    uint64_t reserve = MIN(RESERVE_BYTES, disk.f_blocks * disk.f_frsize / RESERVE_SHARE);
    bool fits = disk.f_bavail * disk.f_frsize >= reserve + size;
    return fits ? nullptr : vigil_error_new("%s: the disk is full", folder);
}

void packer_flush(Packer *packer) {
    Index *index = packer->index;
    size_t size = packer->buffered;
    int64_t offset = packer->length - size;
    packer->buffered = 0;
    if (!size || index_fail(index, packer->appends ? check_room(index->folder, size) : nullptr) ||
        index_fail(index, file_write(&packer->file, offset, packer->buffer, size)))
        return;
    /* The disk works while we hash the next blobs, and leaves the sync little to wait for. */
    if (packer->length % WRITE_BEHIND == 0)
        sync_file_range(packer->file.descriptor, packer->length - WRITE_BEHIND, WRITE_BEHIND,
                        SYNC_FILE_RANGE_WRITE);
}

void packer_sync(Packer *packer) {
    packer_flush(packer);
    if (!packer->file.path || packer->index->error)
        return;
    index_fail(packer->index, file_sync(&packer->file));
    index_run(packer->index, "UPDATE vigil_packs SET length = ? WHERE id = ?", "ii", packer->length,
              packer->pack);
    file_close(&packer->file);
}

static bool is_free(const char *archive, const char *folder, int64_t pack) {
    g_autofree char *own = pack_path(archive, nullptr, pack);
    g_autofree char *path = pack_path(archive, folder, pack);
    g_autofree char *marker = pack_marker_path(archive, pack);
    return file_size(own) < 0 && file_size(path) < 0 && file_size(marker) < 0;
}

static VigilError *create_pack(Packer *packer, const char *folder) {
    g_autofree char *path = pack_path(packer->index->folder, folder, packer->pack);
    g_autofree char *parent = g_path_get_dirname(path);
    g_array_append_val(packer->made, packer->pack);
    VIGIL_TRY(pack_mark(packer->index->folder, folder, packer->pack));
    VIGIL_TRY(file_open(&packer->file, path, O_WRONLY | O_CREAT | O_EXCL));
    return folder_sync(parent);
}

int64_t packer_begin_pack(Packer *packer, const char *folder) {
    Index *index = packer->index;
    packer_sync(packer);
    packer->length = 0;
    packer->pack = index_number(index, "SELECT last_pack + 1 FROM vigil_archive", "");
    while (!is_free(index->folder, folder, packer->pack))
        packer->pack++;
    index_run(index, "UPDATE vigil_archive SET last_pack = ?", "i", packer->pack);
    index_run(index, "INSERT INTO vigil_packs (id, folder) VALUES (?, ?)", "it", packer->pack,
              folder);
    if (!index->error)
        index_fail(index, create_pack(packer, folder));
    return packer->pack;
}

static int64_t open_pack(Index *index) {
    return index_number(index, "SELECT open_pack FROM vigil_archive", "");
}

void packer_count_leftovers(Packer *packer) {
    int64_t pack = open_pack(packer->index);
    g_autofree char *path = pack_path(packer->index->folder, nullptr, pack);
    index_run(packer->index,
              "UPDATE vigil_packs SET garbage = garbage + ?1 - length, length = ?1 "
              "WHERE id = ?2 AND length < ?1",
              "ii", file_size(path), pack);
}

static void resume_open_pack(Packer *packer) {
    Index *index = packer->index;
    packer_count_leftovers(packer);
    packer->pack = open_pack(index);
    packer->length =
        index_number(index, "SELECT length FROM vigil_packs WHERE id = ?", "i", packer->pack);
    g_autofree char *path = pack_path(index->folder, nullptr, packer->pack);
    /* A pack that is missing or cut short is left as it is, for `verify` to report. */
    if (index->error || !packer->length || file_size(path) != packer->length ||
        packer->length >= packer->pack_size ||
        index_fail(index, file_open(&packer->file, path, O_WRONLY)))
        return;
    packer->extended = g_steal_pointer(&path);
    packer->extended_at = packer->length;
}

int64_t packer_write(Packer *packer, const void *bytes, size_t size) {
    if (!packer->buffer)
        packer->buffer = g_malloc(BUFFER_SIZE);
    for (size_t done = 0, count; done < size; done += count) {
        count = MIN(size - done, (size_t)(BUFFER_SIZE - packer->length % BUFFER_SIZE));
        memcpy(packer->buffer + packer->buffered, (const char *)bytes + done, count);
        packer->buffered += count;
        packer->length += count;
        if (packer->length % BUFFER_SIZE == 0)
            packer_flush(packer);
    }
    return packer->length - size;
}

Chunk packer_append(Packer *packer, const void *bytes, size_t size) {
    Index *index = packer->index;
    packer->appends = true;
    bool first = !packer->file.path;
    if (first)
        resume_open_pack(packer);
    if (!packer->file.path || packer->length >= packer->pack_size) {
        first = true;
        index_run(index, "UPDATE vigil_archive SET open_pack = ?", "i",
                  packer_begin_pack(packer, nullptr));
    }
    if (first)
        index_run(index, "UPDATE vigil_packs SET written = ? WHERE id = ?", "ii",
                  (VigilTime)g_get_real_time(), packer->pack);
    return (Chunk){nullptr, packer->pack, packer_write(packer, bytes, size), size,
                   XXH3_64bits(bytes, size)};
}

void packer_finish(Packer *packer, Outcome outcome) {
    file_close(&packer->file);
    /* If undoing fails, the bytes stay as they would after a crash, and go later. */
    if (outcome == OUTCOME_ROLLED_BACK && packer->extended)
        (void)!truncate(packer->extended, packer->extended_at);
    for (guint i = 0; outcome != OUTCOME_UNKNOWN && i < packer->made->len; i++)
        vigil_error_free(pack_settle(packer->index->folder, g_array_index(packer->made, int64_t, i),
                                     outcome == OUTCOME_COMMITTED));
    g_array_unref(packer->made);
    g_free(packer->buffer);
    g_free(packer->extended);
    g_free(packer);
}
