/* Takes the video packets out of any GStreamer source, without decoding them. */
#ifndef VIGIL_SOURCES_CAPTURE_H
#define VIGIL_SOURCES_CAPTURE_H

#include "gstreamer.h"
#include "packet.h"

typedef struct Capture Capture;

/* `source` is sunk if floating, and is an element whose pads give a file's bytes, a stream or
 * pictures. A `paced` source that could go faster is held to the clock. */
VigilError *capture_new(GstElement *source, bool paced, Capture **capture);
void capture_free(Capture *capture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Capture, capture_free)

/* Waits a moment at most. `*packet` is borrowed until the next call, and nullptr if none came. Its
 * time is that of its arrival, and it has no position. */
VigilError *capture_next(Capture *capture, const Packet **packet);

bool capture_has_ended(const Capture *capture);

/* These describe the stream, once a packet has come. */
VigilTime capture_date(const Capture *capture);       /* the container's, else the epoch */
int64_t capture_frame_length(const Capture *capture); /* microseconds, or 0 if it states no rate */
int64_t capture_length(const Capture *capture);       /* microseconds, or 0 if unknown */

#endif
