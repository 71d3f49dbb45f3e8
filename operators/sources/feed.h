/* A feed is one camera: packets go in, and tuples go to the engine. */
#ifndef VIGIL_SOURCES_FEED_H
#define VIGIL_SOURCES_FEED_H

#include "decoder.h"
#include "input.h"

typedef struct {
    Input *input;
    VigilCameraInfo info; /* owns its texts */
    VigilCamera *camera;
    int64_t frames;   /* so far; of a recording alone, packets */
    int64_t damaged;  /* packets that its past decoders refused */
    VigilTime latest; /* of the latest frame */

    /* Optional: sees each frame before the engine does. */
    void (*observe)(void *data, VigilBlob *frame);
    void *observer;

    /* The stream being decoded. */
    Decoder *decoder;
    Packet last; /* without its bytes and format; it owns its file name */
    int64_t position;

    /* The recording. */
    char *format;
    GQueue held;
} Feed;

/* The input's own camera. */
VigilCameraInfo feed_camera(const Input *input, VigilPace pace);

VigilError *feed_new(Input *input, VigilCameraInfo info, Feed **feed);

/* Emits what the decoder still holds, and ends the camera. */
void feed_free(Feed *feed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Feed, feed_free)

/* After an error the next packet starts a new decoder. Once the input should end this does
 * nothing, and input_wait() says so. */
VigilError *feed_packet(Feed *feed, const Packet *original);

/* Emits the frames that the decoder still holds, and lets it go. */
VigilError *feed_drain(Feed *feed);

/* Takes `tuple`. */
void feed_emit(Feed *feed, VigilTuple *tuple);

/* Counts an input that may decode flat out, so that each takes its share of the cores. */
void feed_count_batch(int change);

#endif
