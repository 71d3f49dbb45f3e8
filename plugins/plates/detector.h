/* Vigil's own plate detector, or one trained by the same code. Any thread. */
#ifndef PLATES_DETECTOR_H
#define PLATES_DETECTOR_H

#include "detections.h"
#include "model.h"

bool detector_fits(const Model *model);

/* Adds the places in `region` where there may be a plate at least `min_width` pixels wide. */
VigilError *detector_search(const Model *model, VigilBlob *frame, VigilBox region, double min_width,
                            Detections *found);

/* Looks again at one such place, levelled and at the size that the model knows best. That gives a
 * sounder score, and corners close enough to read by. */
VigilError *detector_refine(const Model *model, VigilBlob *frame, Detection *plate);

#endif
