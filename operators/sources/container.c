#include "container.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

enum {
    HEADER = 16, /* bytes; enough for that of any top-level part */
    MOST_PARTS = 1000000,
};

/* The length of the part that begins with `header`; 0 if it does not say or is not a part. */
typedef uint64_t (*PartLength)(const uint8_t *header);

static uint64_t big_endian(const uint8_t *bytes, int count) {
    uint64_t value = 0;
    for (int i = 0; i < count; i++)
        value = value << 8 | bytes[i];
    return value;
}

static uint64_t mp4_box(const uint8_t *header) {
    static const char *const known[] = {"ftyp", "moov", "mdat", "moof", "free", "skip",
                                        "wide", "uuid", "sidx", "styp", "meta", NULL};
    char type[5] = {0};
    memcpy(type, header + 4, 4);
    if (!g_strv_contains(known, type))
        return 0;
    uint64_t length = big_endian(header, 4);
    return length == 1 ? big_endian(header + 8, 8) : length;
}

static uint64_t riff_chunk(const uint8_t *header) {
    uint32_t length = GUINT32_SWAP_LE_BE((uint32_t)big_endian(header + 4, 4));
    bool stated = memcmp(header, "RIFF", 4) == 0 && length != 0 && length != UINT32_MAX;
    return stated ? (uint64_t)length + 8 : 0;
}

/* The size's leading zeros give its width, and all ones mean that it is unknown. */
static uint64_t matroska_element(const uint8_t *header) {
    const uint64_t ebml = 0x1a45dfa3, segment = 0x18538067;
    uint64_t id = big_endian(header, 4);
    if ((id != ebml && id != segment) || header[4] == 0)
        return 0;
    int width = 9 - (int)g_bit_storage(header[4]);
    uint64_t unknown = (UINT64_C(1) << (7 * width)) - 1;
    uint64_t size = big_endian(header + 4, width) & unknown;
    return size == unknown ? 0 : 4 + width + size;
}

static VigilError *check_parts(VigilBlob *file, PartLength part_length) {
    uint64_t length = vigil_blob_length(file), at = 0;
    for (int parts = 0; parts < MOST_PARTS && at + HEADER <= length; parts++) {
        uint8_t header[HEADER];
        VIGIL_TRY(vigil_blob_read(file, at, header, HEADER));
        uint64_t part = part_length(header);
        if (part == 0)
            break;
        if (part > length - at)
            return vigil_error_new("the file is cut short: it has %" PRIu64 " of at least %" PRIu64
                                   " bytes",
                                   length, at + part);
        at += part;
    }
    return NULL;
}

VigilError *container_check(VigilBlob *file) {
    VIGIL_TRY(check_parts(file, mp4_box));
    VIGIL_TRY(check_parts(file, riff_chunk));
    return check_parts(file, matroska_element);
}
