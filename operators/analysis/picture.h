/* The best picture of a visit, copied so that no decoder's buffer or file is held. */
#ifndef ANALYSIS_PICTURE_H
#define ANALYSIS_PICTURE_H

#include "look.h"

/* All zero is none. */
typedef struct {
    VigilBlob *frame, *crop;
    VigilBox box;
    char *file;
    double position, merit;
    uint64_t digest;
} Picture;

/* Takes the detection's picture if it is clearly better. `*copy` is nullptr or an owned copy of the
 * look's frame, which its plates share. */
VigilError *picture_offer(Picture *picture, const Look *look, const Detection *detection,
                          VigilBlob **copy);

/* `*crop` is borrowed: the plate with a margin. */
VigilError *picture_crop(Picture *picture, VigilBlob **crop);

bool picture_is_decoded(const Picture *picture);

/* Encodes a decoded frame, for a visit that will last: a car park's worth would fill memory. */
VigilError *picture_compact(Picture *picture);

void picture_clear(Picture *picture);

#endif
