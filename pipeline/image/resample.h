/* Cuts, scales and turns one plane of bytes in a single sweep. */
#ifndef VIGIL_IMAGE_RESAMPLE_H
#define VIGIL_IMAGE_RESAMPLE_H

#include "image/geometry.h"

typedef struct {
    const uint8_t *pixels;
    int stride;
    VigilBox window; /* may end inside a pixel; only the pixels that it touches are read */
    Turn turn;
    bool limited_range; /* to be stretched to full range */
} Sampling;

/* Each result is the mean of the area that it covers, or bilinear when enlarging. */
void resample(const Sampling *from, Target to);

#endif
