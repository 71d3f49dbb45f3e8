/* A packet is one frame as its camera sent it. Every kind of source makes packets, and a recording
 * stores them, so a replay goes the same way as the first run. */
#ifndef VIGIL_SOURCES_PACKET_H
#define VIGIL_SOURCES_PACKET_H

#include <vigil/value.h>

constexpr int64_t NO_STAMP = INT64_MIN;

/* It borrows all that it points to. */
typedef struct {
    VigilBlob *bytes;
    const char *format; /* GStreamer's caps; nullptr for a JPEG, which needs no decoder */
    const char *file;   /* nullptr for a live camera */
    VigilTime time;
    int64_t position; /* microseconds into a video or sequence, else NO_STAMP */
    int64_t pts, dts; /* when the stream shows and decodes it, in microseconds, or NO_STAMP */
    int orientation;  /* as in EXIF */
    bool key;         /* decoding can begin here */
    bool first;       /* of its file or connection */
    bool still;
} Packet;

static inline Packet packet_of_jpeg(VigilBlob *jpeg, VigilTime time) {
    return (Packet){.bytes = jpeg,
                    .time = time,
                    .position = NO_STAMP,
                    .pts = NO_STAMP,
                    .dts = NO_STAMP,
                    .key = true};
}

#endif
