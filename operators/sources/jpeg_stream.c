#include "jpeg_stream.h"

#include <string.h>

enum {
    MARK = 0xff,
    FIRST_RESTART = 0xd0,
    LAST_RESTART = 0xd7,
    START = 0xd8,
    END = 0xd9,
    FIRST_APPLICATION = 0xe0,
    FIRST_DEFINED = 0xc0,
};

static const uint8_t beginning[] = {MARK, START, MARK};

bool jpeg_begins(const uint8_t *bytes, size_t length) {
    return length >= sizeof beginning && memcmp(bytes, beginning, sizeof beginning) == 0;
}

void jpeg_stream_add(JpegStream *stream, const void *bytes, size_t length) {
    if (!stream->bytes)
        stream->bytes = g_byte_array_new();
    size_t used = stream->in_frame ? stream->start : stream->at;
    g_byte_array_remove_range(stream->bytes, 0, used);
    stream->start = 0;
    stream->at -= used;
    g_byte_array_append(stream->bytes, bytes, length);
}

void jpeg_stream_clear(JpegStream *stream) {
    if (stream->bytes)
        g_byte_array_unref(stream->bytes);
    *stream = (JpegStream){};
}

static bool find_beginning(JpegStream *stream) {
    const uint8_t *bytes = stream->bytes->data;
    size_t left = stream->bytes->len - stream->at;
    if (left < sizeof beginning)
        return false;
    const uint8_t *found = memmem(bytes + stream->at, left, beginning, sizeof beginning);
    if (!found) {
        stream->at += left - (sizeof beginning - 1);
        return false;
    }
    stream->start = found - bytes;
    stream->at = stream->start + 2;
    stream->in_frame = true;
    return true;
}

static void drop_frame(JpegStream *stream, size_t resume_at) {
    stream->broken++;
    stream->in_frame = false;
    stream->at = resume_at;
}

/* False if the segment has not all arrived. */
static bool skip_segment(JpegStream *stream) {
    const uint8_t *segment = stream->bytes->data + stream->at;
    size_t left = stream->bytes->len - stream->at;
    size_t length = left < 4 ? left : 2 + MAX((size_t)segment[2] << 8 | segment[3], 2);

    /* A frame that begins inside a segment shows that this one was cut, unless it is a thumbnail
     * in an application segment that ends where it says. */
    bool whole = length < left;
    bool application = segment[1] >= FIRST_APPLICATION;
    const uint8_t *inner = nullptr;
    if (!application || (whole && segment[length] != MARK))
        inner = memmem(segment, MIN(length + 2, left), beginning, sizeof beginning);
    if (inner)
        drop_frame(stream, inner - stream->bytes->data);
    else if (whole)
        stream->at += length;
    return inner || whole;
}

/* Moves to the next marker that means something; false if there is none yet. */
static bool find_marker(JpegStream *stream) {
    const uint8_t *bytes = stream->bytes->data;
    size_t length = stream->bytes->len;
    while (stream->at + 1 < length) {
        const uint8_t *mark = memchr(bytes + stream->at, MARK, length - 1 - stream->at);
        stream->at = mark ? (size_t)(mark - bytes) : length - 1;
        if (!mark)
            break;
        uint8_t code = mark[1];
        if (code >= FIRST_DEFINED && code != MARK && (code < FIRST_RESTART || code > LAST_RESTART))
            return true;
        stream->at++;
    }
    return false;
}

VigilBlob *jpeg_stream_next(JpegStream *stream) {
    while (stream->bytes && (stream->in_frame || find_beginning(stream))) {
        bool found = find_marker(stream);
        uint8_t code = found ? stream->bytes->data[stream->at + 1] : 0;
        if (code == START || stream->at - stream->start > JPEG_STREAM_MAX_FRAME) {
            drop_frame(stream, stream->at);
        } else if (code == END) {
            stream->at += 2;
            stream->in_frame = false;
            return vigil_blob_new(VIGIL_MEDIA_JPEG, stream->bytes->data + stream->start,
                                  stream->at - stream->start);
        } else if (!found || !skip_segment(stream)) {
            break;
        }
    }
    return nullptr;
}
