/* A camera's learned background, and what moves against it. It works on thumbnails. */
#ifndef ANALYSIS_BACKGROUND_H
#define ANALYSIS_BACKGROUND_H

#include <vigil/frame.h>
#include <vigil/zones.h>

typedef struct Background Background;

/* Boxes are in the frame's pixels, and have no area if nothing moves. */
typedef struct {
    double amount;     /* the share of the watched picture that moves */
    double fresh;      /* the share of that which began to move only a moment ago */
    VigilBox box;      /* around what moves */
    VigilBox look_box; /* with a margin, and around what moved a moment ago too */
    double brightness; /* of the whole picture, 0 to 255 */
} Movement;

/* Owned: a background that begins as `thumbnail`. */
Background *background_new(const VigilImage *thumbnail, double sensitivity);
void background_free(Background *self);

/* Whether the thumbnail is of a frame of the size that was learned. */
bool background_fits(const Background *self, const VigilImage *thumbnail);

void background_set_zones(Background *self, const VigilZones *zones);

/* Learns nothing, so that earlier frames can still be compared afterwards. */
Movement background_compare(Background *self, const VigilImage *thumbnail);

/* Learns from the thumbnail last compared, which came `seconds` after the one last learned. */
void background_learn(Background *self, double seconds);

#endif
