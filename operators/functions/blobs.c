/* Functions on any blob. None loads more of it than it needs. */
#include <glib.h>
#include <vigil/autoptr.h>

#include "results.h"

enum {
    MAX_READ_MIB = 256,
    MAX_PART_BYTES = 1 << 20,
    SEARCH_PIECE_BYTES = 1 << 18,
};

static VigilError *blob_length(const VigilValue *arguments, VigilResult *result) {
    return give_int(result, (int64_t)vigil_blob_length(arguments[0].blob));
}

const VigilFunction vigil_function_blob_length = {
    .name = "blob_length",
    .summary = "The number of bytes in a blob, without reading them",
    .arguments = {{"blob", VIGIL_TYPE_BLOB}},
    .result = VIGIL_TYPE_INT,
    .call = blob_length,
};

static VigilError *blob_type(const VigilValue *arguments, VigilResult *result) {
    return give_text(result, vigil_blob_media_type(arguments[0].blob));
}

const VigilFunction vigil_function_blob_type = {
    .name = "blob_type",
    .summary = "A blob's media type, such as image/jpeg",
    .arguments = {{"blob", VIGIL_TYPE_BLOB}},
    .result = VIGIL_TYPE_TEXT,
    .call = blob_type,
};

/* `range` is an optional offset and length. The result is cut to the blob. */
static VigilError *read_range(const VigilValue *range, const VigilBlob *blob, uint64_t *offset,
                              uint64_t *length) {
    if ((range[0].type && range[0].integer < 0) || (range[1].type && range[1].integer < 0))
        return vigil_error_new("the offset and length count bytes from 0, and can't be negative");
    uint64_t size = vigil_blob_length(blob);
    *offset = range[0].type ? MIN((uint64_t)range[0].integer, size) : 0;
    *length = range[1].type ? MIN((uint64_t)range[1].integer, size - *offset) : size - *offset;
    return nullptr;
}

static VigilError *read_blob(const VigilValue *arguments, VigilResult *result) {
    uint64_t offset = 0, length = 0;
    VIGIL_TRY(read_range(arguments + 1, arguments[0].blob, &offset, &length));
    if (length > (uint64_t)MAX_READ_MIB << 20)
        return vigil_error_new("it reads at most %d MiB at once: give an offset and a length",
                               MAX_READ_MIB);
    g_autofree char *bytes = g_malloc(length + 1);
    VIGIL_TRY(vigil_blob_read(arguments[0].blob, offset, bytes, length));
    vigil_result_set_bytes(result, bytes, length);
    return nullptr;
}

const VigilFunction vigil_function_read_blob = {
    .name = "read_blob",
    .summary = "A blob's content from byte `offset`, counted from 0: text if it is UTF-8, "
               "otherwise bytes for hex()",
    .arguments = {{"blob", VIGIL_TYPE_BLOB},
                  {"offset", VIGIL_TYPE_INT, .optional = true},
                  {"length", VIGIL_TYPE_INT, .optional = true}},
    .result = VIGIL_TYPE_TEXT,
    .call = read_blob,
};

/* Owned. */
static VigilBlob *as_blob(const VigilValue *value) {
    if (value->type == VIGIL_TYPE_BLOB)
        return vigil_blob_ref(value->blob);
    g_autofree char *text = vigil_value_format(value);
    return vigil_blob_new(VIGIL_MEDIA_TEXT, text, strlen(text));
}

static VigilError *to_blob(const VigilValue *arguments, VigilResult *result) {
    g_autoptr(VigilBlob) whole = as_blob(&arguments[0]);
    uint64_t offset = 0, length = 0;
    VIGIL_TRY(read_range(arguments + 1, whole, &offset, &length));
    if (length == vigil_blob_length(whole))
        return give_blob(result, vigil_blob_ref(whole));
    /* Part of a picture or a document is no longer one. */
    bool is_text = vigil_blob_kind(whole) != VIGIL_BLOB_BINARY;
    return give_blob(result, vigil_blob_slice(whole, offset, length,
                                              is_text ? VIGIL_MEDIA_TEXT : VIGIL_MEDIA_BINARY));
}

const VigilFunction vigil_function_to_blob = {
    .name = "to_blob",
    .summary =
        "A blob from text, bytes or another blob, or from a range of it, which is not copied",
    .arguments = {{"value", VIGIL_TYPE_ANY},
                  {"offset", VIGIL_TYPE_INT, .optional = true},
                  {"length", VIGIL_TYPE_INT, .optional = true}},
    .result = VIGIL_TYPE_BLOB,
    .call = to_blob,
};

static VigilError *blob_contains(const VigilValue *arguments, VigilResult *result) {
    g_autoptr(VigilBlob) part = as_blob(&arguments[1]);
    uint64_t size = vigil_blob_length(arguments[0].blob), part_size = vigil_blob_length(part);
    if (part_size > MAX_PART_BYTES)
        return vigil_error_new("it looks for at most 1 MiB: compare blob_hash() instead");
    const uint8_t *wanted;
    VIGIL_TRY(vigil_blob_bytes(part, &wanted));
    /* Windows overlap by the part's length, so that none is missed at a seam. */
    uint64_t step = MAX(SEARCH_PIECE_BYTES, part_size), room = MIN(step + part_size, size);
    g_autofree char *window = g_malloc(room + 1);
    bool found = part_size == 0;
    for (uint64_t offset = 0; !found && offset + part_size <= size; offset += step) {
        size_t length = MIN(room, size - offset);
        VIGIL_TRY(vigil_blob_read(arguments[0].blob, offset, window, length));
        found = memmem(window, length, wanted, part_size) != nullptr;
    }
    return give_bool(result, found);
}

const VigilFunction vigil_function_blob_contains = {
    .name = "blob_contains",
    .summary = "Whether a blob holds some text or bytes, exactly as given",
    .arguments = {{"blob", VIGIL_TYPE_BLOB}, {"part", VIGIL_TYPE_ANY}},
    .result = VIGIL_TYPE_BOOL,
    .call = blob_contains,
};

static VigilError *blob_hash(const VigilValue *arguments, VigilResult *result) {
    VigilHash hash;
    VIGIL_TRY(vigil_blob_hash(arguments[0].blob, &hash));
    char text[2 * sizeof hash.bytes + 1];
    for (size_t i = 0; i < sizeof hash.bytes; i++)
        g_snprintf(text + 2 * i, 3, "%02x", hash.bytes[i]);
    return give_text(result, text);
}

const VigilFunction vigil_function_blob_hash = {
    .name = "blob_hash",
    .summary = "The XXH3-128 of a blob's content in hex, as `xxh128sum` prints it",
    .arguments = {{"blob", VIGIL_TYPE_BLOB}},
    .result = VIGIL_TYPE_TEXT,
    .call = blob_hash,
};
