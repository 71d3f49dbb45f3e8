/* Decoded pixels, in any of the layouts of VigilPlanes. */
#ifndef VIGIL_IMAGE_PLANES_H
#define VIGIL_IMAGE_PLANES_H

#include "image/geometry.h"

/* Checks all but the number of pixels. */
VigilError *planes_check(const VigilPlanes *planes);

/* The planes as bytes: one after another, with no padding. */
uint64_t planes_length(const VigilPlanes *planes);
void planes_read(const VigilPlanes *planes, uint64_t offset, uint8_t *buffer, size_t length);

/* Owned: the memory of `*copy`. */
uint8_t *planes_copy(const VigilPlanes *planes, VigilPlanes *copy);

uint64_t planes_digest(const VigilPlanes *planes);

/* Draws `window`, which is in stored pixels, upright. */
void planes_render(const VigilPlanes *planes, VigilBox window, VigilPixelFormat format, Target to);

/* Draws the stored rows from an even `y` on, of I420 or NV12, as a JPEG's Y, Cb and Cr. `to` has
 * the luma's width, and half of that for chroma; each stride is a multiple of 16. */
void planes_render_ycc(const VigilPlanes *planes, int y, Target to[3]);

#endif
