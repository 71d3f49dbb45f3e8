/* A thumbnail of the scene, kept to tell later whether a vehicle has gone or is only hidden. */
#ifndef ANALYSIS_SCENERY_H
#define ANALYSIS_SCENERY_H

#include <vigil/frame.h>

typedef struct Scenery Scenery;

/* Owned, and nullptr if the frame cannot be decoded. Both of the next calls accept nullptr. */
Scenery *scenery_new(VigilBlob *frame);
Scenery *scenery_ref(Scenery *scenery);
void scenery_unref(Scenery *scenery);

/* The mean difference in grey levels around a plate's place; NAN if there is no telling. */
double scenery_difference(const Scenery *scenery, VigilBlob *frame, VigilBox plate);

#endif
