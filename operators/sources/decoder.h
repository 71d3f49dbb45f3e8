/* Turns the packets of one stream into frames, on the calling thread. */
#ifndef VIGIL_SOURCES_DECODER_H
#define VIGIL_SOURCES_DECODER_H

#include "packet.h"

typedef struct Decoder Decoder;

/* `name` is a GStreamer decoder to prefer, or NULL. Each thread past the first holds a frame back.
 */
VigilError *decoder_new(const char *name, int threads, Decoder **decoder);
void decoder_free(Decoder *decoder);

/* After an error the decoder is of no more use. */
VigilError *decoder_push(Decoder *decoder, const Packet *packet);

/* Ends the stream, so that the frames held back can be pulled. */
void decoder_drain(Decoder *decoder);

/* `*frame` is owned, and NULL if none is ready. `*pts` may be NO_STAMP. */
VigilError *decoder_pull(Decoder *decoder, VigilBlob **frame, int64_t *pts);

#endif
