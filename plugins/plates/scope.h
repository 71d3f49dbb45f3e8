/* Where in a frame to look: what moves, inside the zones and outside the masks. */
#ifndef PLATES_SCOPE_H
#define PLATES_SCOPE_H

#include "detections.h"

#include <vigil/zones.h>

typedef struct {
    VigilBox frame;
    VigilBox region; /* whole pixels; all zero if there is nowhere to look */
    const VigilZones *zones;
} Scope;

/* `look_box` with no area, and nullptr `zones`, each mean everywhere. */
VigilError *scope_of(VigilBlob *frame, VigilBox look_box, VigilBlob *zones, Scope *scope);

/* Keeps those that score at least `threshold` and whose centres are in scope. */
void scope_filter(const Scope *scope, double threshold, Detections *list);

/* The detection's box in whole pixels of the frame. */
VigilBox scope_box(const Scope *scope, const Detection *detection);

#endif
