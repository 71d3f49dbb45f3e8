/* Decodes part of a JPEG. A pixel is the same whichever part it is decoded with. */
#ifndef VIGIL_IMAGE_DECODE_H
#define VIGIL_IMAGE_DECODE_H

#include "image/geometry.h"

typedef struct {
    VigilPixelFormat format;
    int reduction; /* 1, 2, 4 or 8 */
    Rect rect;     /* in stored pixels, after the reduction */
} Part;

typedef struct {
    uint8_t *memory;       /* owned */
    const uint8_t *corner; /* the part's first pixel */
    int stride;
} Pixels;

VigilError *decode_part(VigilBlob *jpeg, Part part, Pixels *pixels);

#endif
