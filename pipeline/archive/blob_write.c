/* Storing blobs and counting their uses. */
#include "archive/blobs.h"
#include "archive/layout.h"
#include "archive/packer.h"
#include "archive/temporaries.h"

#include <string.h>
#include <zstd.h>

typedef struct {
    Index *index;
    int64_t blob, number;
    uint8_t *packed; /* room for a compressed chunk; nullptr for a binary blob */
} Writing;

static void free_compressor(void *context) {
    ZSTD_freeCCtx(context);
}

/* Setting one up costs more than compressing a small document does. */
static ZSTD_CCtx *compressor() {
    static GPrivate of_thread = G_PRIVATE_INIT(free_compressor);
    if (!g_private_get(&of_thread))
        g_private_set(&of_thread, ZSTD_createCCtx());
    return g_private_get(&of_thread);
}

static VigilError *write_chunk(void *data, const uint8_t *bytes, size_t size) {
    Writing *writing = data;
    if (writing->packed) {
        /* Only a chunk that shrinks is stored compressed, which is how a reader tells. */
        size_t packed_size = ZSTD_compressCCtx(compressor(), writing->packed, size - 1, bytes, size,
                                               ZSTD_CLEVEL_DEFAULT);
        if (!ZSTD_isError(packed_size)) {
            bytes = writing->packed;
            size = packed_size;
        }
    }
    Chunk chunk = packer_append(writing->index->packer, bytes, size);
    index_run(writing->index, "INSERT INTO vigil_chunks VALUES (?, ?, ?, ?, ?, ?)", "iiiiii",
              writing->blob, writing->number++, chunk.pack, chunk.offset, chunk.size,
              (int64_t)chunk.checksum);
    return index_error(writing->index);
}

static void write_chunks(Index *index, int64_t id, VigilBlob *blob) {
    g_autofree uint8_t *packed =
        vigil_blob_kind(blob) == VIGIL_BLOB_BINARY ? nullptr : g_malloc(CHUNK_SIZE);
    Writing writing = {index, id, 0, packed};
    if (!index->error)
        index_fail(index, vigil_blob_stream(blob, CHUNK_SIZE, write_chunk, &writing));
}

/* Returns the bytes that they took. */
static int64_t drop_chunks(Index *index, int64_t id) {
    int64_t dropped = 0;
    g_autoptr(Cursor) chunks = index_select(
        index, "DELETE FROM vigil_chunks WHERE blob = ? RETURNING pack, size", "i", id);
    while (index_next(index, chunks)) {
        int64_t size = sqlite3_column_int64(chunks, 1);
        index_run(index, "UPDATE vigil_packs SET garbage = garbage + ? WHERE id = ?", "ii", size,
                  (int64_t)sqlite3_column_int64(chunks, 0));
        dropped += size;
    }
    return dropped;
}

typedef struct {
    VigilBlob *stored;
    uint64_t offset;
    uint8_t *buffer;
    bool damaged;
} Comparing;

static VigilError *collision() {
    return vigil_error_new("a different blob with the same hash is stored already");
}

static VigilError *compare_piece(void *data, const uint8_t *bytes, size_t length) {
    Comparing *comparing = data;
    VigilError *error =
        vigil_blob_read(comparing->stored, comparing->offset, comparing->buffer, length);
    comparing->offset += length;
    comparing->damaged = error != nullptr;
    return error || memcmp(bytes, comparing->buffer, length) == 0 ? error : collision();
}

/* The hash is not cryptographic, and the stored copy may have rotted, so a second copy is compared
 * with the first before it is dropped. If the first can't be read, the second replaces it. */
static void match_stored(Index *index, int64_t id, const VigilHash *hash, VigilBlob *offered) {
    uint64_t length = vigil_blob_length(offered);
    g_autofree uint8_t *buffer = g_malloc(MIN(CHUNK_SIZE, length));
    Comparing comparing = {blobs_open(index, hash), 0, buffer};
    if (!comparing.stored)
        return;
    VigilError *error = vigil_blob_length(comparing.stored) == length
                            ? vigil_blob_stream(offered, CHUNK_SIZE, compare_piece, &comparing)
                            : collision();
    vigil_blob_unref(comparing.stored);
    if (comparing.damaged) {
        vigil_error_free(error);
        drop_chunks(index, id);
        write_chunks(index, id, offered);
    } else {
        index_fail(index, error);
    }
}

static void keep(Index *index, const VigilHash *hash) {
    VigilBlob *offered = temporaries_find(index->temporaries, hash);
    int64_t id = blobs_find(index, hash);
    if (id) {
        index_run(index, "UPDATE vigil_blobs SET uses = uses + 1 WHERE id = ?", "i", id);
        if (offered)
            match_stored(index, id, hash, offered);
    } else if (offered) {
        index_run(index, "INSERT INTO vigil_blobs (hash, length, type, uses) VALUES (?, ?, ?, 1)",
                  "hit", hash, (int64_t)vigil_blob_length(offered), vigil_blob_media_type(offered));
        write_chunks(index, sqlite3_last_insert_rowid(index->db), offered);
    } else {
        index_fail(index, vigil_error_new("a row refers to a blob that is not in this archive"));
    }
    temporaries_remove(index->temporaries, hash);
}

static bool argument_hash(sqlite3_value *value, VigilHash *hash) {
    const void *bytes = sqlite3_value_blob(value);
    return reference_parse(bytes, sqlite3_value_bytes(value), hash);
}

/* The real failure sticks to the index, and so comes before the statement's own. */
static void stop_if_failed(sqlite3_context *context, const Index *index) {
    if (index->error)
        sqlite3_result_error(context, vigil_error_message(index->error), -1);
}

static void call_keep(sqlite3_context *context, int count, sqlite3_value **arguments) {
    Index *index = sqlite3_user_data(context);
    VigilHash hash;
    if (argument_hash(arguments[0], &hash))
        keep(index, &hash);
    else
        index_fail(index, vigil_error_new("to store bytes, wrap them in to_blob()"));
    stop_if_failed(context, index);
}

static void call_let_go(sqlite3_context *context, int count, sqlite3_value **arguments) {
    Index *index = sqlite3_user_data(context);
    VigilHash hash;
    if (argument_hash(arguments[0], &hash))
        index_run(index, "UPDATE vigil_blobs SET uses = uses - 1 WHERE hash = ?", "h", &hash);
    index->has_unused = true;
    stop_if_failed(context, index);
}

void blobs_install(Index *index) {
    sqlite3_create_function(index->db, "vigil_keep", 1, SQLITE_UTF8, index, call_keep, nullptr,
                            nullptr);
    sqlite3_create_function(index->db, "vigil_let_go", 1, SQLITE_UTF8, index, call_let_go, nullptr,
                            nullptr);
}

int64_t blobs_sweep(Index *index) {
    if (!index->has_unused)
        return 0;
    index->has_unused = false;
    int64_t dropped = 0;
    g_autoptr(Cursor) unused =
        index_select(index, "DELETE FROM vigil_blobs WHERE uses = 0 RETURNING id", "");
    while (index_next(index, unused))
        dropped += drop_chunks(index, sqlite3_column_int64(unused, 0));
    return dropped;
}
