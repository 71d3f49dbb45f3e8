/* Blobs in memory or behind a backend; blob_file.c has those in files. */
#include <glib.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>
#include <vigil/blob.h>
#include <xxhash.h>

enum { DEFAULT_PIECE = 1 << 20 };

typedef struct Attachment {
    struct Attachment *next;
    const void *key;
    void *data;
    VigilRelease release;
} Attachment;

struct VigilBlob {
    atomic_int references;
    uint64_t length;
    _Atomic(const uint8_t *) bytes;  /* with a backend: nullptr until loaded, and then our own */
    const VigilBlobBackend *backend; /* nullptr for bytes that were given */
    VigilRelease release;
    void *data;
    _Atomic(Attachment *) attachments; /* only ever prepended to, so readers need no lock */
    char media_type[];
};

static VigilBlob *allocate(const char *media_type, uint64_t length, const void *bytes,
                           VigilRelease release, void *data) {
    if (!media_type)
        media_type = VIGIL_MEDIA_BINARY;
    size_t type_size = strlen(media_type) + 1;
    VigilBlob *blob = g_malloc(sizeof *blob + type_size);
    *blob = (VigilBlob){
        .references = 1, .length = length, .bytes = bytes, .release = release, .data = data};
    memcpy(blob->media_type, media_type, type_size);
    return blob;
}

VigilBlob *vigil_blob_wrap(const char *media_type, const void *bytes, size_t length,
                           VigilRelease release, void *data) {
    return allocate(media_type, length, bytes ? bytes : "", release, data);
}

VigilBlob *vigil_blob_new(const char *media_type, const void *bytes, size_t length) {
    void *copy = g_memdup2(bytes, length);
    return vigil_blob_wrap(media_type, copy, length, g_free, copy);
}

VigilBlob *vigil_blob_lazy(const char *media_type, uint64_t length, const VigilBlobBackend *backend,
                           void *data) {
    VigilBlob *blob = allocate(media_type, length, nullptr, backend->release, data);
    blob->backend = backend;
    return blob;
}

VigilBlob *vigil_blob_ref(VigilBlob *blob) {
    if (blob)
        atomic_fetch_add_explicit(&blob->references, 1, memory_order_relaxed);
    return blob;
}

static void free_attachment(Attachment *attachment) {
    if (attachment->release)
        attachment->release(attachment->data);
    g_free(attachment);
}

void vigil_blob_unref(VigilBlob *blob) {
    if (!blob || atomic_fetch_sub_explicit(&blob->references, 1, memory_order_acq_rel) > 1)
        return;
    for (Attachment *attachment = blob->attachments, *next; attachment; attachment = next) {
        next = attachment->next;
        free_attachment(attachment);
    }
    if (blob->backend)
        g_free((void *)blob->bytes);
    if (blob->release)
        blob->release(blob->data);
    g_free(blob);
}

uint64_t vigil_blob_length(const VigilBlob *blob) {
    return blob->length;
}

const char *vigil_blob_media_type(const VigilBlob *blob) {
    return blob->media_type;
}

VigilBlobKind vigil_blob_kind(const VigilBlob *blob) {
    g_autofree char *type =
        g_ascii_strdown(blob->media_type, (gssize)strcspn(blob->media_type, "; "));
    if (g_str_has_suffix(type, "/xml") || g_str_has_suffix(type, "+xml"))
        return VIGIL_BLOB_XML;
    if (g_str_has_prefix(type, "text/") || g_str_has_suffix(type, "json") ||
        g_str_has_suffix(type, "yaml"))
        return VIGIL_BLOB_TEXT;
    return VIGIL_BLOB_BINARY;
}

VigilError *vigil_blob_read(VigilBlob *blob, uint64_t offset, void *buffer, size_t length) {
    if (offset > blob->length || length > blob->length - offset)
        return vigil_error_new("%zu bytes at %" PRIu64 " lie past the end of a blob of %" PRIu64,
                               length, offset, blob->length);
    if (!length)
        return nullptr;
    const uint8_t *bytes = blob->bytes;
    if (!bytes)
        return blob->backend->read(blob->data, offset, buffer, length);
    memcpy(buffer, bytes + offset, length);
    return nullptr;
}

/* nullptr if there is no room. */
static uint8_t *allocate_bytes(uint64_t length) {
    return length <= VIGIL_BLOB_MAX_LOADED ? g_try_malloc(MAX(length, 1)) : nullptr;
}

static VigilError *too_large(uint64_t length) {
    return vigil_error_new(
        "can't load %" PRIu64 " bytes at once; the limit is 1 GiB, or the free memory", length);
}

VigilError *vigil_blob_bytes(VigilBlob *blob, const uint8_t **bytes) {
    *bytes = blob->bytes;
    if (*bytes)
        return nullptr;
    g_autofree uint8_t *loaded = allocate_bytes(blob->length);
    if (!loaded)
        return too_large(blob->length);
    VIGIL_TRY(vigil_blob_read(blob, 0, loaded, blob->length));
    /* If another thread was quicker, this leaves its bytes in `*bytes`. */
    if (atomic_compare_exchange_strong(&blob->bytes, bytes, loaded))
        *bytes = g_steal_pointer(&loaded);
    return nullptr;
}

VigilError *vigil_blob_stream(VigilBlob *blob, size_t piece, VigilBlobReceiver receive,
                              void *data) {
    piece = MIN(piece ? piece : DEFAULT_PIECE, blob->length);
    const uint8_t *bytes = blob->bytes;
    g_autofree uint8_t *buffer = bytes ? nullptr : allocate_bytes(piece);
    if (!bytes && !buffer)
        return too_large(piece);
    for (uint64_t offset = 0; offset < blob->length; offset += piece) {
        size_t length = MIN(piece, blob->length - offset);
        if (buffer)
            VIGIL_TRY(vigil_blob_read(blob, offset, buffer, length));
        VIGIL_TRY(receive(data, bytes ? bytes + offset : buffer, length));
    }
    return nullptr;
}

static VigilError *hash_piece(void *state, const uint8_t *bytes, size_t length) {
    XXH3_128bits_update(state, bytes, length);
    return nullptr;
}

VigilError *vigil_blob_hash(VigilBlob *blob, VigilHash *hash) {
    XXH3_state_t *state = XXH3_createState();
    XXH3_128bits_reset(state);
    VigilError *error = vigil_blob_stream(blob, 0, hash_piece, state);
    XXH128_canonicalFromHash((XXH128_canonical_t *)hash->bytes, XXH3_128bits_digest(state));
    XXH3_freeState(state);
    return error;
}

typedef struct {
    VigilBlob *whole;
    uint64_t offset;
} Slice;

static VigilError *read_slice(void *data, uint64_t offset, void *buffer, size_t length) {
    const Slice *slice = data;
    return vigil_blob_read(slice->whole, slice->offset + offset, buffer, length);
}

static void release_slice(void *data) {
    Slice *slice = data;
    vigil_blob_unref(slice->whole);
    g_free(slice);
}

VigilBlob *vigil_blob_slice(VigilBlob *blob, uint64_t offset, uint64_t length,
                            const char *media_type) {
    static const VigilBlobBackend backend = {read_slice, release_slice};
    offset = MIN(offset, blob->length);
    length = MIN(length, blob->length - offset);
    if (!media_type)
        media_type = blob->media_type;
    Slice *slice = g_new(Slice, 1);
    *slice = (Slice){vigil_blob_ref(blob), offset};
    const uint8_t *bytes = blob->bytes;
    return bytes ? vigil_blob_wrap(media_type, bytes + offset, length, release_slice, slice)
                 : vigil_blob_lazy(media_type, length, &backend, slice);
}

static void *find_attached(const Attachment *attachment, const void *key) {
    while (attachment && attachment->key != key)
        attachment = attachment->next;
    return attachment ? attachment->data : nullptr;
}

void *vigil_blob_attached(const VigilBlob *blob, const void *key) {
    return find_attached(atomic_load(&((VigilBlob *)blob)->attachments), key);
}

void *vigil_blob_attach(VigilBlob *blob, const void *key, void *data, VigilRelease release) {
    Attachment *added = g_new(Attachment, 1);
    *added = (Attachment){blob->attachments, key, data, release};
    do {
        void *earlier = find_attached(added->next, key);
        if (earlier) {
            free_attachment(added);
            return earlier;
        }
    } while (!atomic_compare_exchange_weak(&blob->attachments, &added->next, added));
    return data;
}
