/* Pictures for the image tests. Every blob is owned. */
#ifndef VIGIL_TEST_PICTURES_H
#define VIGIL_TEST_PICTURES_H

#include "support.h"

#include <glib.h>
#include <vigil/autoptr.h>
#include <vigil/frame.h>

/* Seeded noise in rows of an odd stride, which end exactly where their memory does. */
VigilBlob *noise_frame(VigilPlanes planes);

/* The bundled still. */
VigilBlob *still_frame();

/* A new blob, with nothing decoded, of the first `length` bytes. */
VigilBlob *first_bytes(VigilBlob *blob, uint64_t length);

/* A JPEG with `bytes` put in after its start marker. */
VigilBlob *with_inserted(VigilBlob *jpeg, const void *bytes, size_t length);

VigilImage view_of(VigilBlob *frame, VigilView view);

/* The mean difference between the samples of two images of one size. */
double difference(VigilImage a, VigilImage b);

/* Checks a JPEG's whole blocks, at an eighth of their size, against libjpeg's own scaling. */
void assert_eighth_as_libjpeg(VigilBlob *jpeg);

/* A region inside the frame, and a size for it, both at random. */
VigilView random_view(GRand *random, VigilBlob *frame, VigilPixelFormat format);

#endif
