#include "trail.h"

#include <math.h>

constexpr VigilTime PARKED_AFTER = VIGIL_SECOND;
constexpr double PREDICT_SECONDS = 1.0; /* a speed says little about the time beyond */

VigilBox box_scale(VigilBox box, double x, double y) {
    return (VigilBox){box.x * x, box.y * y, box.width * x, box.height * y};
}

bool box_holds(VigilBox outer, VigilBox inner) {
    return inner.x >= outer.x && inner.x + inner.width <= outer.x + outer.width &&
           inner.y >= outer.y && inner.y + inner.height <= outer.y + outer.height;
}

VigilBox box_centre(VigilBox box) {
    return (VigilBox){box.x + box.width / 2, box.y + box.height / 2, 0, 0};
}

static double seconds_since_seen(const Trail *trail, VigilTime time) {
    return fmax(time - trail->last_seen, 0) / VIGIL_SECOND;
}

Trail trail_start(VigilBox box, VigilTime time) {
    return (Trail){.first = box,
                   .last = box,
                   .spot = box,
                   .first_seen = time,
                   .last_seen = time,
                   .arrived = time,
                   .length = 1};
}

/* A half-hidden plate has a smaller box, but one that stays inside the spot. One stray box may be
 * the detector's slip; two, or one that is clear of the spot, mean that the plate has moved. */
static void update_spot(Trail *trail, VigilBox box, VigilTime time) {
    VigilBox spot = trail->spot;
    bool inside = box_holds(vigil_box_grow(spot, spot.width / 5, spot.height / 3), box);
    trail->strays = inside ? 0 : trail->strays + 1;
    if (trail->strays >= 2 || (!inside && vigil_box_overlap(spot, box) < 0.2)) {
        trail->spot = box;
        trail->arrived = time;
        trail->strays = 0;
        trail->moves++;
    }
    VigilBox first = trail->first;
    trail->has_moved |= !box_holds(vigil_box_grow(first, first.width / 2, first.height / 2), box);
}

void trail_extend(Trail *trail, VigilBox box, VigilTime time) {
    double seconds = seconds_since_seen(trail, time);
    if (seconds > 0) {
        VigilBox from = box_centre(trail->last), to = box_centre(box);
        double trust = trail->length == 1 ? 1 : fmin(1, 0.4 + 2 * seconds);
        trail->speed_x += trust * ((to.x - from.x) / seconds - trail->speed_x);
        trail->speed_y += trust * ((to.y - from.y) / seconds - trail->speed_y);
    }
    update_spot(trail, box, time);
    trail->last = box;
    trail->last_seen = time;
    trail->length++;
}

void trail_scale(Trail *trail, double x, double y) {
    trail->first = box_scale(trail->first, x, y);
    trail->last = box_scale(trail->last, x, y);
    trail->spot = box_scale(trail->spot, x, y);
    trail->speed_x *= x;
    trail->speed_y *= y;
}

bool trail_is_standing(const Trail *trail) {
    return trail->length == 1 || trail->last_seen > trail->arrived;
}

bool trail_is_parked(const Trail *trail) {
    return trail->last_seen - trail->arrived >= PARKED_AFTER;
}

VigilBox trail_predict(const Trail *trail, VigilTime time) {
    if (trail_is_parked(trail))
        return trail->spot;
    double seconds = fmin(seconds_since_seen(trail, time), PREDICT_SECONDS);
    VigilBox box = trail->last;
    box.x += trail->speed_x * seconds;
    box.y += trail->speed_y * seconds;
    return box;
}

double trail_distance(const Trail *trail, VigilBox box, VigilTime time) {
    VigilBox expected = trail_predict(trail, time);
    double seconds = fmin(seconds_since_seen(trail, time), PREDICT_SECONDS);
    double size = fmax(expected.width, box.width), reach = 0.6 * size;
    if (trail->length == 1)
        reach += size * fmin(20 * seconds, 4); /* its speed is not known yet */
    else if (!trail_is_parked(trail))
        reach += seconds * (size + 0.6 * hypot(trail->speed_x, trail->speed_y));
    VigilBox from = box_centre(expected), to = box_centre(box);
    double distance = hypot(to.x - from.x, to.y - from.y) / reach;
    /* It may have stopped, or gone out of sight, since. */
    from = box_centre(trail->last);
    distance = fmin(distance, 0.3 + hypot(to.x - from.x, to.y - from.y) / (0.6 * size));
    return fmax(distance, fabs(log2(box.height / expected.height)) / (1 + seconds));
}
