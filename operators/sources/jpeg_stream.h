/* Finds the whole JPEGs in a run of bytes, whatever lies between them. It follows their markers, so
 * it needs no multipart headers, which cameras get wrong, and a cut frame costs only itself. */
#ifndef VIGIL_SOURCES_JPEG_STREAM_H
#define VIGIL_SOURCES_JPEG_STREAM_H

#include <glib.h>
#include <vigil/blob.h>

/* A longer frame is dropped. */
constexpr int JPEG_STREAM_MAX_FRAME = 64 << 20;

/* All zero is an empty stream. */
typedef struct {
    GByteArray *bytes;
    size_t start, at; /* of the frame being read, and of the first byte not yet looked at */
    bool in_frame;
    int broken; /* frames that were dropped */
} JpegStream;

void jpeg_stream_add(JpegStream *stream, const void *bytes, size_t length);

/* Owned, or nullptr until more is added. */
VigilBlob *jpeg_stream_next(JpegStream *stream);

void jpeg_stream_clear(JpegStream *stream);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JpegStream, jpeg_stream_clear)

bool jpeg_begins(const uint8_t *bytes, size_t length);

#endif
