/* A look: one frame that was searched for plates, and what was found in it. */
#ifndef ANALYSIS_LOOK_H
#define ANALYSIS_LOOK_H

#include <vigil/time.h>
#include <vigil/zones.h>

#include "fusion.h"

typedef enum {
    PLATE_WHOLE,
    PLATE_GRAZED, /* touches the top or bottom edge: probably legible, perhaps short of a row */
    PLATE_CUT,    /* touches a side, or is mostly outside the search: characters may be missing */
} Wholeness;

typedef struct {
    VigilBox box;
    double score; /* the detector's */
    Read read;
    Wholeness wholeness;
} Detection;

/* Everything is borrowed. */
typedef struct {
    VigilTime time;
    VigilBlob *frame;
    VigilBox bounds;   /* of the frame */
    VigilBox searched; /* the part of it */
    const VigilZones *zones;
    const char *file;
    double position; /* NAN if there is none */
    bool still;
    bool sparse; /* frames are so far apart that a passing plate may be in only one */
    const Detection *detections;
    int count;
} Look;

#endif
