/* Where a plate has been, and where it should be next. */
#ifndef ANALYSIS_TRAIL_H
#define ANALYSIS_TRAIL_H

#include <vigil/box.h>
#include <vigil/time.h>

typedef struct {
    VigilBox first, last;
    VigilTime first_seen, last_seen;
    double speed_x, speed_y; /* pixels a second */
    int length;              /* detections */
    VigilBox spot;           /* where it has stood since `arrived` */
    VigilTime arrived;
    int strays;     /* detections in a row off the spot */
    int moves;      /* changes of spot */
    bool has_moved; /* well clear of where it was first */
} Trail;

Trail trail_start(VigilBox box, VigilTime time);
void trail_extend(Trail *trail, VigilBox box, VigilTime time);

/* For a frame that has changed its size by these factors. */
void trail_scale(Trail *trail, double x, double y);

VigilBox trail_predict(const Trail *trail, VigilTime time);

/* How far `box` is from where the plate should be: up to 1 is within reach. */
double trail_distance(const Trail *trail, VigilBox box, VigilTime time);

/* Whether it had not left its spot when last seen. */
bool trail_is_standing(const Trail *trail);

/* The same, and for long enough to be more than slow. */
bool trail_is_parked(const Trail *trail);

VigilBox box_scale(VigilBox box, double x, double y);
bool box_holds(VigilBox outer, VigilBox inner);

/* A box of no size. */
VigilBox box_centre(VigilBox box);

#endif
