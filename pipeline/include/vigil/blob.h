/* Blobs: immutable, reference-counted bytes with a media type, loaded only when read.
 * Any thread, except that one writer belongs to one thread at a time. */
#ifndef VIGIL_BLOB_H
#define VIGIL_BLOB_H

#include <vigil/error.h>

VIGIL_BEGIN_DECLS

typedef struct VigilBlob VigilBlob;

typedef enum { VIGIL_BLOB_BINARY, VIGIL_BLOB_TEXT, VIGIL_BLOB_XML } VigilBlobKind;

#define VIGIL_MEDIA_BINARY "application/octet-stream"
#define VIGIL_MEDIA_TEXT "text/plain"
#define VIGIL_MEDIA_JPEG "image/jpeg"

/* The most that vigil_blob_bytes() loads. Larger blobs are read in pieces. */
#define VIGIL_BLOB_MAX_LOADED ((uint64_t)1 << 30)

/* Where the bytes of a blob that is not in memory come from. */
typedef struct {
    /* Fills all of `buffer` from a range that is inside the blob. Calls may overlap. */
    VigilError *(*read)(void *data, uint64_t offset, void *buffer, size_t length);
    VigilRelease release;
} VigilBlobBackend;

/* Owned: a copy of `bytes`. */
VIGIL_API VigilBlob *vigil_blob_new(const char *media_type, const void *bytes, size_t length);

/* Owned: `bytes` without a copy. They must not change until `release(data)`, which may be nullptr.
 */
VIGIL_API VigilBlob *vigil_blob_wrap(const char *media_type, const void *bytes, size_t length,
                                     VigilRelease release, void *data);

/* Owned: bytes that `backend` reads on demand. Takes `data`; `backend` must outlive the blob. */
VIGIL_API VigilBlob *vigil_blob_lazy(const char *media_type, uint64_t length,
                                     const VigilBlobBackend *backend, void *data);

/* `*blob` is owned: a regular file, read on demand. A read fails if the file has changed since.
 * A nullptr `media_type` is guessed from the name and first bytes. */
VIGIL_API VigilError *vigil_blob_open(const char *path, const char *media_type, VigilBlob **blob);

/* Owned: part of `blob`, cut short at its end, without a copy. nullptr keeps the media type. */
VIGIL_API VigilBlob *vigil_blob_slice(VigilBlob *blob, uint64_t offset, uint64_t length,
                                      const char *media_type);

/* `*copy` is owned: the same bytes, independent of the file, buffer or archive behind `blob`. */
VIGIL_API VigilError *vigil_blob_copy(VigilBlob *blob, VigilBlob **copy);

/* Returns `blob`, now also owned by the caller. nullptr stays nullptr. */
VIGIL_API VigilBlob *vigil_blob_ref(VigilBlob *blob);
VIGIL_API void vigil_blob_unref(VigilBlob *blob);

VIGIL_API uint64_t vigil_blob_length(const VigilBlob *blob);

/* Borrowed from the blob. */
VIGIL_API const char *vigil_blob_media_type(const VigilBlob *blob);

/* Follows from the media type. JSON counts as text. */
VIGIL_API VigilBlobKind vigil_blob_kind(const VigilBlob *blob);

/* `*bytes` is borrowed from the blob: all of it, loaded at most once. */
VIGIL_API VigilError *vigil_blob_bytes(VigilBlob *blob, const uint8_t **bytes);

/* Copies exactly `length` bytes and loads no others. A range past the end is an error. */
VIGIL_API VigilError *vigil_blob_read(VigilBlob *blob, uint64_t offset, void *buffer,
                                      size_t length);

/* Gives `receive` the whole blob in borrowed pieces of at most `piece` bytes, or of a fitting size
 * for 0. Stops at the first error. */
typedef VigilError *(*VigilBlobReceiver)(void *data, const uint8_t *bytes, size_t length);
VIGIL_API VigilError *vigil_blob_stream(VigilBlob *blob, size_t piece, VigilBlobReceiver receive,
                                        void *data);

/* XXH3-128 of the bytes, in canonical order. It tells contents apart but is not cryptographic. */
typedef struct {
    uint8_t bytes[16];
} VigilHash;
VIGIL_API VigilError *vigil_blob_hash(VigilBlob *blob, VigilHash *hash);

/* Keeps `data` with the blob under `key`, the address of any static object; this is how decoded
 * views are shared. Takes `data`. Returns, borrowed, what is attached now: if something already
 * was, it stays and `data` is released. */
VIGIL_API void *vigil_blob_attach(VigilBlob *blob, const void *key, void *data,
                                  VigilRelease release);

/* Borrowed from the blob, or nullptr. */
VIGIL_API void *vigil_blob_attached(const VigilBlob *blob, const void *key);

/* Builds a blob from pieces. Past a few megabytes they go to a nameless temporary file. */
typedef struct VigilBlobWriter VigilBlobWriter;

/* Owned. */
VIGIL_API VigilBlobWriter *vigil_blob_writer_new(const char *media_type);
VIGIL_API VigilError *vigil_blob_writer_append(VigilBlobWriter *writer, const void *bytes,
                                               size_t length);

/* Takes `writer`. The blob is owned. */
VIGIL_API VigilBlob *vigil_blob_writer_finish(VigilBlobWriter *writer);
VIGIL_API void vigil_blob_writer_free(VigilBlobWriter *writer);

VIGIL_END_DECLS

#endif
