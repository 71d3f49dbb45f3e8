/* What live cameras share: reconnecting, the watchdog, health events and shedding. */
#ifndef VIGIL_SOURCES_LIVE_H
#define VIGIL_SOURCES_LIVE_H

#include "capture.h"
#include "input.h"

typedef struct Live Live;

/* Makes one connection and reads it for as long as live_wait() agrees, or until it fails. */
typedef VigilError *(*LiveConnection)(Live *live, const Input *input);

/* Connects again and again until the input should end. */
VigilError *live_run(Input *input, LiveConnection connection);

/* Sleeps, which does not count as silence, or for 0 only asks. False once the connection has been
 * silent for too long, or the input should end. */
bool live_wait(Live *live, double seconds);

VigilError *live_packet(Live *live, const Packet *packet);

/* The rest of a connection through GStreamer. `source` is sunk if floating. */
VigilError *live_capture(Live *live, GstElement *source);

/* A connection to any URL that GStreamer has a source for. */
VigilError *url_connect(Live *live, const Input *input);

#endif
