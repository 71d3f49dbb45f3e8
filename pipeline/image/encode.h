/* Makes JPEGs that every browser shows. */
#ifndef VIGIL_IMAGE_ENCODE_H
#define VIGIL_IMAGE_ENCODE_H

#include "image/geometry.h"

/* `*jpeg` is owned. */
VigilError *encode_pixels(Target picture, VigilPixelFormat format, VigilBlob **jpeg);

/* `*jpeg` is owned: I420 or NV12 as it is stored, without a trip through RGB. */
VigilError *encode_video(const VigilPlanes *planes, VigilBlob **jpeg);

/* `*jpeg` is owned: `frame`, with the standard Huffman tables put in before its first scan. */
VigilError *encode_with_tables(VigilBlob *frame, uint64_t first_scan, VigilBlob **jpeg);

#endif
