/* From references to blobs and back, and reading stored blobs. */
#include "archive/blobs.h"
#include "archive/layout.h"
#include "archive/packer.h"
#include "archive/temporaries.h"

#include <string.h>
#include <vigil/frame.h>
#include <zstd.h>

enum { PREFIX_LENGTH = sizeof REFERENCE_PREFIX - 1 };

static const char reference_key;

void reference_format(const VigilHash *hash, char reference[VIGIL_REFERENCE_SIZE]) {
    static const char digits[] = "0123456789abcdef";
    char *at = g_stpcpy(reference, REFERENCE_PREFIX);
    for (size_t i = 0; i < sizeof hash->bytes; i++) {
        *at++ = digits[hash->bytes[i] >> 4];
        *at++ = digits[hash->bytes[i] & 15];
    }
    *at = '\0';
}

bool reference_parse(const void *bytes, size_t length, VigilHash *hash) {
    if (length != VIGIL_REFERENCE_SIZE - 1 || memcmp(bytes, REFERENCE_PREFIX, PREFIX_LENGTH) != 0)
        return false;
    const char *digits = (const char *)bytes + PREFIX_LENGTH;
    *hash = (VigilHash){};
    for (size_t i = 0; i < 2 * sizeof hash->bytes; i++) {
        if (!g_ascii_isxdigit(digits[i]) || g_ascii_isupper(digits[i]))
            return false;
        hash->bytes[i / 2] = hash->bytes[i / 2] << 4 | g_ascii_xdigit_value(digits[i]);
    }
    return true;
}

const char *vigil_archive_reference(const VigilBlob *blob) {
    return vigil_blob_attached(blob, &reference_key);
}

static const char *label(VigilBlob *blob, const VigilHash *hash) {
    char *reference = g_malloc(VIGIL_REFERENCE_SIZE);
    reference_format(hash, reference);
    return vigil_blob_attach(blob, &reference_key, reference, g_free);
}

typedef struct {
    const char *archive;
    Pin *pin;
    uint64_t length;
    GArray *chunks;
    GMutex mutex;   /* over the last chunk that was read in part, which the next read often wants */
    uint8_t *bytes; /* that chunk, plain, or nullptr */
    uint64_t number;
} Stored;

static size_t plain_size(const Stored *stored, uint64_t number) {
    return MIN(CHUNK_SIZE, stored->length - number * CHUNK_SIZE);
}

static VigilError *read_plain(const Stored *stored, uint64_t number, File *file, uint8_t *plain) {
    if (number >= stored->chunks->len)
        return vigil_error_new("%s: the index lacks part of a blob", stored->archive);
    const Chunk *chunk = &g_array_index(stored->chunks, Chunk, number);
    size_t size = plain_size(stored, number);
    if ((size_t)chunk->size == size)
        return chunk_read(stored->archive, chunk, file, plain);
    g_autofree uint8_t *packed = g_malloc(CHUNK_SIZE);
    VIGIL_TRY(chunk_read(stored->archive, chunk, file, packed));
    if (ZSTD_decompress(plain, size, packed, chunk->size) != size)
        return vigil_error_new("%s: a chunk does not decompress", file->path);
    return nullptr;
}

static VigilError *read_part(Stored *stored, uint64_t offset, File *file, uint8_t *buffer,
                             size_t length) {
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&stored->mutex);
    uint64_t number = offset / CHUNK_SIZE;
    if (!stored->bytes || stored->number != number) {
        g_autofree uint8_t *plain = g_malloc(plain_size(stored, number));
        VIGIL_TRY(read_plain(stored, number, file, plain));
        g_free(stored->bytes);
        stored->bytes = g_steal_pointer(&plain);
        stored->number = number;
    }
    memcpy(buffer, stored->bytes + offset % CHUNK_SIZE, length);
    return nullptr;
}

static VigilError *read_stored(void *data, uint64_t offset, void *buffer, size_t length) {
    Stored *stored = data;
    g_auto(File) file = {};
    for (size_t done = 0, count; done < length; done += count) {
        uint64_t at = offset + done, number = at / CHUNK_SIZE;
        size_t size = plain_size(stored, number);
        count = MIN(length - done, size - at % CHUNK_SIZE);
        uint8_t *to = (uint8_t *)buffer + done;
        VIGIL_TRY(count == size ? read_plain(stored, number, &file, to)
                                : read_part(stored, at, &file, to, count));
    }
    return nullptr;
}

static void release_stored(void *data) {
    Stored *stored = data;
    pin_unref(stored->pin);
    g_array_unref(stored->chunks);
    g_mutex_clear(&stored->mutex);
    g_free(stored->bytes);
    g_free(stored);
}

int64_t blobs_find(Index *index, const VigilHash *hash) {
    return index_number(index, "SELECT id FROM vigil_blobs WHERE hash = ?", "h", hash);
}

VigilBlob *blobs_open(Index *index, const VigilHash *hash) {
    static const VigilBlobBackend backend = {read_stored, release_stored};
    g_autoptr(Cursor) found =
        index_select(index, "SELECT id, length, type FROM vigil_blobs WHERE hash = ?", "h", hash);
    if (!index_next(index, found))
        return nullptr;
    if (index->packer)
        packer_flush(index->packer);
    Stored *stored = g_new(Stored, 1);
    *stored = (Stored){index->folder, pin_ref(index->pin), sqlite3_column_int64(found, 1),
                       g_array_new(false, false, sizeof(Chunk))};
    g_mutex_init(&stored->mutex);
    g_autoptr(Cursor) chunks =
        index_select(index, SELECT_CHUNKS "WHERE c.blob = ? ORDER BY c.number", "i",
                     (int64_t)sqlite3_column_int64(found, 0));
    while (index_next(index, chunks)) {
        Chunk chunk = chunk_at(chunks);
        g_array_append_val(stored->chunks, chunk);
    }
    VigilBlob *blob = vigil_blob_lazy(cursor_text(found, 2), stored->length, &backend, stored);
    label(blob, hash);
    if (index->error)
        g_clear_pointer(&blob, vigil_blob_unref);
    return blob;
}

VigilError *blobs_resolve(void *data, const uint8_t *bytes, size_t length, VigilBlob **blob) {
    Index *index = data;
    VigilHash hash;
    *blob = nullptr;
    if (!reference_parse(bytes, length, &hash))
        return nullptr;
    VigilBlob *temporary = temporaries_find(index->temporaries, &hash);
    if (temporary) {
        /* A slice, so that what is decoded from it goes when its user is done. */
        *blob = vigil_blob_slice(temporary, 0, vigil_blob_length(temporary), nullptr);
        label(*blob, &hash);
        return nullptr;
    }
    *blob = blobs_open(index, &hash);
    VIGIL_TRY(index_error(index));
    return *blob ? nullptr : vigil_error_new("%s has no %.*s", index->folder, (int)length, bytes);
}

static VigilError *hold(Index *index, VigilBlob *blob, bool copy, VigilHash *hash) {
    VIGIL_TRY(vigil_blob_hash(blob, hash));
    if (temporaries_find(index->temporaries, hash))
        return nullptr;
    if (copy)
        return temporaries_hold_copy(index->temporaries, hash, blob);
    temporaries_hold(index->temporaries, hash, blob);
    return nullptr;
}

VigilError *blobs_offer(Index *index, VigilBlob *blob, bool copy,
                        char reference[VIGIL_REFERENCE_SIZE]) {
    VigilHash hash;
    const char *known = vigil_archive_reference(blob);
    if (!known || !reference_parse(known, strlen(known), &hash) || !blobs_find(index, &hash)) {
        VigilBlob *jpeg = nullptr;
        if (strcmp(vigil_blob_media_type(blob), VIGIL_MEDIA_RAW_FRAME) == 0)
            VIGIL_TRY(vigil_frame_jpeg(blob, &jpeg));
        VigilError *error = hold(index, jpeg ? jpeg : blob, copy, &hash);
        vigil_blob_unref(jpeg);
        VIGIL_TRY(error);
    }
    reference_format(&hash, reference);
    return nullptr;
}

VigilError *blobs_name(void *data, VigilBlob *blob, const char **name) {
    Index *index = data;
    *name = index->last_reference;
    return blobs_offer(index, blob, true, index->last_reference);
}
