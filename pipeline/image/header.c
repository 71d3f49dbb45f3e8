/* Walks the markers by hand: libjpeg would refuse to describe a file that it cannot decode, and
 * cannot step over a large segment of a blob without loading it. */
#include "image/header.h"

#include <string.h>

enum {
    MARKER_BASELINE = 0xc0,
    MARKER_HUFFMAN_TABLES = 0xc4,
    MARKER_RESERVED = 0xc8,
    MARKER_ARITHMETIC_TABLES = 0xcc,
    MARKER_LAST_FRAME = 0xcf,
    MARKER_FIRST_RESTART = 0xd0,
    MARKER_START = 0xd8,
    MARKER_END = 0xd9,
    MARKER_SCAN = 0xda,
    MARKER_EXIF = 0xe1,
};

/* Enough, nearly always, for all the tables after a segment. */
constexpr int READ_AHEAD = 3072;

static const char header_key;

typedef struct {
    VigilBlob *blob;
    uint64_t at;
    uint64_t buffered_from, buffered_to;
    uint8_t *buffer;
} Cursor;

static VigilError *need(const Cursor *cursor, size_t count) {
    if (cursor->at + count > vigil_blob_length(cursor->blob))
        return vigil_error_new("the JPEG is cut short inside its header");
    return nullptr;
}

/* `*bytes` is borrowed until the next call. */
static VigilError *peek(Cursor *cursor, size_t count, const uint8_t **bytes) {
    VIGIL_TRY(need(cursor, count));
    if (cursor->at + count > cursor->buffered_to) {
        size_t length = MIN(count + READ_AHEAD, vigil_blob_length(cursor->blob) - cursor->at);
        cursor->buffer = g_realloc(cursor->buffer, length);
        VIGIL_TRY(vigil_blob_read(cursor->blob, cursor->at, cursor->buffer, length));
        cursor->buffered_from = cursor->at;
        cursor->buffered_to = cursor->at + length;
    }
    *bytes = cursor->buffer + (cursor->at - cursor->buffered_from);
    return nullptr;
}

static int big_endian(const uint8_t *bytes) {
    return bytes[0] << 8 | bytes[1];
}

/* Moves to the body of the next segment. Like libjpeg, it passes over padding and stray bytes. */
static VigilError *next_segment(Cursor *cursor, int *marker, size_t *length) {
    const uint8_t *bytes = cursor->buffer;
    for (;; cursor->at++) {
        VIGIL_TRY(peek(cursor, 4, &bytes));
        bool bodiless = bytes[1] < MARKER_BASELINE ||
                        (bytes[1] >= MARKER_FIRST_RESTART && bytes[1] <= MARKER_START);
        if (bytes[0] == 0xff && bytes[1] != 0xff && !bodiless)
            break;
    }
    if (bytes[1] == MARKER_END)
        return vigil_error_new("the JPEG holds no picture");
    *marker = bytes[1];
    *length = MAX(big_endian(bytes + 2), 2) - 2;
    cursor->at += 4;
    return need(cursor, *length);
}

static bool describes_frame(int marker) {
    return marker <= MARKER_LAST_FRAME && marker != MARKER_HUFFMAN_TABLES &&
           marker != MARKER_RESERVED && marker != MARKER_ARITHMETIC_TABLES;
}

static VigilError *read_size(Cursor *cursor, int marker, Header *header) {
    const uint8_t *bytes = cursor->buffer;
    VIGIL_TRY(peek(cursor, 5, &bytes));
    header->precision = bytes[0];
    header->exif.height = big_endian(bytes + 1);
    header->exif.width = big_endian(bytes + 3);
    if (marker != MARKER_BASELINE)
        header->lacks_tables = false;
    return nullptr;
}

static VigilError *read_exif(Cursor *cursor, size_t length, Header *header) {
    static const char signature[] = "Exif\0";
    const uint8_t *start = cursor->buffer;
    if (length <= sizeof signature)
        return nullptr;
    VIGIL_TRY(peek(cursor, sizeof signature, &start));
    if (memcmp(start, signature, sizeof signature) != 0)
        return nullptr;
    VIGIL_TRY(peek(cursor, length, &start));
    header_parse_exif(header, start, length);
    return nullptr;
}

static VigilError *read_start(Cursor *cursor) {
    const uint8_t *bytes = cursor->buffer;
    if (vigil_blob_length(cursor->blob) == 0)
        return vigil_error_new("the file is empty");
    VIGIL_TRY(peek(cursor, MIN(2, vigil_blob_length(cursor->blob)), &bytes));
    if (vigil_blob_length(cursor->blob) < 2 || bytes[0] != 0xff || bytes[1] != MARKER_START)
        return vigil_error_new("not a JPEG picture");
    cursor->at = 2;
    return nullptr;
}

static VigilError *walk(Cursor *cursor, Header *header) {
    VIGIL_TRY(read_start(cursor));
    header->lacks_tables = true;
    for (;;) {
        int marker = 0;
        size_t length = 0;
        VIGIL_TRY(next_segment(cursor, &marker, &length));
        if (marker == MARKER_SCAN)
            break;
        if (marker == MARKER_HUFFMAN_TABLES)
            header->lacks_tables = false;
        else if (marker == MARKER_EXIF && !header->tags)
            VIGIL_TRY(read_exif(cursor, length, header));
        else if (describes_frame(marker) && !header->precision)
            VIGIL_TRY(read_size(cursor, marker, header));
        cursor->at += length;
    }
    header->first_scan = cursor->at - 4;
    if (header->exif.width == 0 || header->exif.height == 0)
        return vigil_error_new("the JPEG is corrupt: its header gives no size");
    return nullptr;
}

static void header_free(void *data) {
    Header *header = data;
    g_clear_pointer(&header->tags, exif_data_unref);
    g_clear_pointer(&header->texts, g_ptr_array_unref);
    g_free(header);
}

VigilError *header_read(VigilBlob *frame, const Header **header) {
    if (!frame)
        return vigil_error_new("there is no picture");
    *header = vigil_blob_attached(frame, &header_key);
    if (*header)
        return nullptr;
    Header *made = g_new0(Header, 1);
    Cursor cursor = {.blob = frame, .buffer = g_malloc0(READ_AHEAD)};
    VigilError *error = walk(&cursor, made);
    g_free(cursor.buffer);
    if (error)
        header_free(made);
    else
        *header = vigil_blob_attach(frame, &header_key, made, header_free);
    return error;
}

void header_attach_size(VigilBlob *frame, int width, int height) {
    Header *header = g_new0(Header, 1);
    header->exif = (VigilExif){.width = width, .height = height};
    vigil_blob_attach(frame, &header_key, header, header_free);
}
