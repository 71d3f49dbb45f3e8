/* The best few things that a detector saw in one frame. */
#ifndef PLATES_DETECTIONS_H
#define PLATES_DETECTIONS_H

#include "quad.h"

constexpr int MAX_DETECTIONS = 300;

typedef struct {
    Quad quad;
    double score;
    int class;
} Detection;

typedef struct {
    int count;
    Detection items[MAX_DETECTIONS]; /* best first */
} Detections;

/* When the list is full, the worst is dropped. */
void detections_add(Detections *list, Detection detection);

/* Drops each one whose `overlap` with a better one of its class is over `limit`. */
void detections_suppress(Detections *list, double (*overlap)(VigilBox, VigilBox), double limit);

/* How much of the smaller box lies in the other. Plates do not overlap, so a half means the same
 * plate. A far smaller box counts for less, so that a false large one can't hide a plate. */
double box_containment(VigilBox a, VigilBox b);
constexpr double SAME_PLATE = 0.5;

#endif
