/* A visit: all that is known of one plate while it stays in view, and what that amounts to. */
#ifndef ANALYSIS_VISIT_H
#define ANALYSIS_VISIT_H

#include "picture.h"
#include "scenery.h"
#include "trail.h"

constexpr int VISIT_ID_SIZE = 33;

typedef struct {
    double sure, least_confidence; /* probabilities */
    double gap, longest_gap;       /* seconds */
    double caption_band;           /* share of the frame's height */
} VisitRules;

/* What the latest sighting said. */
typedef struct {
    char plate[VIGIL_PLATE_SIZE];
    bool sure;
    const char *zone, *direction;
    int count;
} Told;

typedef struct {
    char id[VISIT_ID_SIZE]; /* empty until it is first told */
    Trail trail;
    Fusion whole, grazed;
    Read latest; /* also of a cut plate */
    Picture picture;
    const char *zone, *direction; /* interned */
    VigilBox origin;              /* in fractions: where it was first whole */
    Told told;

    double score;    /* the detector's best, of the views that were legible */
    int clear_views; /* whole, large and surely a plate */
    int misses;
    VigilTime missed_since; /* VIGIL_TIME_END unless it was missed since it was last seen */
    VigilTime next_look;    /* the first after it was first seen, or VIGIL_TIME_END */
    bool sparse, still;     /* as its latest look was */
    bool left_caption_band;
    bool leaving; /* by an edge of the picture */
    bool settled; /* it has stopped, and so have the looks */
    bool vacated; /* its place looks as it did before it came */

    Scenery *before;   /* the scene before it came */
    double difference; /* that the vehicle made to it */
} Visit;

/* Owned, with no detection yet. */
Visit *visit_new(Scenery *before);
void visit_free(void *data);

void visit_see(Visit *visit, const Look *look, const Detection *detection, const VisitRules *rules);

/* For a look in which it was not found. */
void visit_miss(Visit *visit, const Look *look);

/* How well a detection fits: 0 if it is another plate, and more the better. */
double visit_affinity(const Visit *visit, const Look *look, const Detection *detection,
                      const VisitRules *rules);

const Read *visit_read(const Visit *visit);

/* When it ends unless it is seen again. */
VigilTime visit_deadline(const Visit *visit, const VisitRules *rules);

/* When it counts as settled unless it is looked at again, or VIGIL_TIME_END. */
VigilTime visit_settling_time(const Visit *visit);

/* Whether it has been missed for so long that the same plate elsewhere is a new arrival. */
bool visit_is_overdue(const Visit *visit, VigilTime time, const VisitRules *rules);

/* Whether its plate can be reported now. Less will do when no better view is to come. */
bool visit_is_tellable(const Visit *visit, bool ending, const VisitRules *rules);

/* Whether it may come to be told, and so needs a picture. */
bool visit_is_promising(const Visit *visit, const VisitRules *rules);

/* Whether a vehicle plainly passed, even though its plate could not be read. */
bool visit_is_unreadable_vehicle(const Visit *visit);

#endif
