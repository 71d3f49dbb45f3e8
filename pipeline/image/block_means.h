/* The mean luma of each 8x8 block of a JPEG, which is the picture at an eighth of its size. */
#ifndef VIGIL_IMAGE_BLOCK_MEANS_H
#define VIGIL_IMAGE_BLOCK_MEANS_H

#include "image/geometry.h"
#include "image/libjpeg.h"

/* Writes the first rows of what `codec`, started and not yet read from, would give. False for an
 * unusual or damaged file, which is left to libjpeg; `codec` is unchanged either way. */
bool read_block_means(j_decompress_ptr codec, Target to);

#endif
