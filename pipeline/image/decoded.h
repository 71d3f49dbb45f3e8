/* Views of a JPEG, and the decoded pixels that they share. Any thread. */
#ifndef VIGIL_IMAGE_DECODED_H
#define VIGIL_IMAGE_DECODED_H

#include "image/geometry.h"
#include "image/header.h"

/* Draws `region`, which is in stored pixels, upright. */
VigilError *decoded_render(VigilBlob *jpeg, const Header *header, Rect region,
                           VigilPixelFormat format, Target to);

#endif
