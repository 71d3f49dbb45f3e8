/* Boxes: upright pixels in a frame, or any other two-dimensional range. Any thread. */
#ifndef VIGIL_BOX_H
#define VIGIL_BOX_H

#include <vigil/api.h>

VIGIL_BEGIN_DECLS

typedef struct {
    double x, y, width, height;
} VigilBox;

VIGIL_API double vigil_box_area(VigilBox box);

/* Whether they share a point. Touching edges count, so a box with no size works as a point. */
VIGIL_API bool vigil_box_intersects(VigilBox a, VigilBox b);

/* The shared part; all zero if there is none. */
VIGIL_API VigilBox vigil_box_intersection(VigilBox a, VigilBox b);

/* The smallest box around both. */
VIGIL_API VigilBox vigil_box_union(VigilBox a, VigilBox b);

/* Shared area over combined area, from 0 to 1. */
VIGIL_API double vigil_box_overlap(VigilBox a, VigilBox b);

/* `box` with a margin added on every side. */
VIGIL_API VigilBox vigil_box_grow(VigilBox box, double margin_x, double margin_y);

VIGIL_END_DECLS

#endif
