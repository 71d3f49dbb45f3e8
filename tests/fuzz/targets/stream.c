/* What a camera sends as MJPEG, and the outer parts of a video file. */
#include "fuzz.h"

#include "operators/sources/container.h"
#include "operators/sources/jpeg_stream.h"

static void split(const uint8_t *bytes, size_t length, size_t piece) {
    g_auto(JpegStream) stream = {};
    uint64_t total = 0;
    for (size_t at = 0; at < length; at += piece) {
        jpeg_stream_add(&stream, bytes + at, MIN(piece, length - at));
        for (VigilBlob *frame; (frame = jpeg_stream_next(&stream)); vigil_blob_unref(frame)) {
            const uint8_t *jpeg;
            must(vigil_blob_bytes(frame, &jpeg));
            size_t size = vigil_blob_length(frame);
            g_assert_true(jpeg_begins(jpeg, size) && memcmp(jpeg + size - 2, "\xff\xd9", 2) == 0);
            total += size;
        }
    }
    g_assert_cmpuint(total, <=, length);
}

void fuzz_stream(const uint8_t *bytes, size_t length) {
    split(bytes, length, length);
    split(bytes, length, 1 + length % 23);
    g_autoptr(VigilBlob) file = vigil_blob_wrap(nullptr, bytes, length, nullptr, nullptr);
    succeeds(container_check(file));
}
