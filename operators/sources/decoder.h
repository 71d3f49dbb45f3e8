/* Turns the packets of one stream into frames, on the calling thread. */
#ifndef VIGIL_SOURCES_DECODER_H
#define VIGIL_SOURCES_DECODER_H

#include "packet.h"

typedef struct Decoder Decoder;

/* Each thread past the first holds a frame back. */
VigilError *decoder_new(int threads, Decoder **decoder);
void decoder_free(Decoder *decoder);

/* A damaged packet is only counted. After an error the decoder is of no more use. */
VigilError *decoder_push(Decoder *decoder, const Packet *packet);

int decoder_damaged(const Decoder *decoder);

/* Ends the stream, so that the frames held back can be pulled. */
void decoder_drain(Decoder *decoder);

/* `*frame` is owned, and nullptr if none is ready. `*pts` may be NO_STAMP. */
VigilError *decoder_pull(Decoder *decoder, VigilBlob **frame, int64_t *pts);

#endif
