/* The small grey view that the quick analyses share, so that a frame is decoded for them once. */
#ifndef ANALYSIS_THUMBNAIL_H
#define ANALYSIS_THUMBNAIL_H

#include <vigil/frame.h>

constexpr int THUMBNAIL_MAX_SIDE = 256;

/* The pixels are borrowed from the frame, and `region` gives the frame's size. */
VigilError *thumbnail_of(VigilBlob *frame, VigilImage *thumbnail);

bool frame_is_decoded(const VigilBlob *frame);

#endif
