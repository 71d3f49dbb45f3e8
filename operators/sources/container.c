#include "container.h"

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

static uint64_t box_length(const uint8_t *header) {
    uint64_t length = big_endian(header, 4);
    return length == 1 ? big_endian(header + 8, 8) : length;
}

static uint64_t mp4_box(const uint8_t *header) {
    static const char *const known[] = {"ftyp", "moov", "mdat", "moof", "free", "skip",
                                        "wide", "uuid", "sidx", "styp", "meta", nullptr};
    char type[5] = {};
    memcpy(type, header + 4, 4);
    return g_strv_contains(known, type) ? box_length(header) : 0;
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
    return nullptr;
}

VigilError *container_check(VigilBlob *file) {
    VIGIL_TRY(check_parts(file, mp4_box));
    VIGIL_TRY(check_parts(file, riff_chunk));
    return check_parts(file, matroska_element);
}

static bool read_at(VigilBlob *file, uint64_t at, uint8_t *bytes, size_t length) {
    VigilError *error = vigil_blob_read(file, at, bytes, length);
    vigil_error_free(error); /* the demuxer will meet the same trouble, and report it */
    return !error;
}

/* An edit list is a version, a count and entries of a length, a start and a rate. This notes the
 * high byte of the last length, or of its low half, if that edit starts late. */
static void note_late_edit(VigilBlob *file, uint64_t list, GArray *places) {
    uint8_t head[8], entry[16];
    if (!read_at(file, list, head, sizeof head) || big_endian(head + 4, 4) == 0)
        return;
    int width = head[0] == 0 ? 4 : 8;
    uint64_t last = list + sizeof head + (big_endian(head + 4, 4) - 1) * (2 * width + 4);
    if (!read_at(file, last, entry, 2 * width))
        return;
    bool empty = entry[width] == 0xff;
    uint64_t place = last + width - 4;
    if (!empty && big_endian(entry + width, width) > 0)
        g_array_append_val(places, place);
}

static void find_edits(VigilBlob *file, uint64_t at, uint64_t end, const char *const *path,
                       GArray *places) {
    uint8_t header[HEADER];
    for (int parts = 0; parts < MOST_PARTS && at < end && read_at(file, at, header, HEADER);
         parts++) {
        uint64_t length = box_length(header);
        if (length < 8 || length > end - at)
            return;
        uint64_t inside = at + (big_endian(header, 4) == 1 ? 16 : 8);
        if (memcmp(header + 4, path[0], 4) == 0 && path[1])
            find_edits(file, inside, at + length, path + 1, places);
        else if (memcmp(header + 4, path[0], 4) == 0)
            note_late_edit(file, inside, places);
        at += length;
    }
}

static GstPadProbeReturn lengthen(GstPad *pad, GstPadProbeInfo *info, gpointer data) {
    const GArray *places = data;
    for (guint i = 0; i < places->len; i++) {
        uint64_t place = g_array_index(places, uint64_t, i), start = GST_BUFFER_OFFSET(info->data);
        if (place < start || place - start >= gst_buffer_get_size(info->data))
            continue;
        info->data = gst_buffer_make_writable(info->data);
        gst_buffer_memset(info->data, place - start, 0xfe, 1);
    }
    return GST_PAD_PROBE_OK;
}

void container_lengthen_edits(VigilBlob *file, GstElement *reader) {
    static const char *const path[] = {"moov", "trak", "edts", "elst", nullptr};
    GArray *places = g_array_new(false, false, sizeof(uint64_t));
    find_edits(file, 0, vigil_blob_length(file), path, places);
    g_autoptr(GstPad) pad = gst_element_get_static_pad(reader, "src");
    gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, lengthen, places,
                      (GDestroyNotify)g_array_unref);
}
