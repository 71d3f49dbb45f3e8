/* One camera's visits: gives each detection to one, and decides when each is told and when it ends.
 */
#ifndef ANALYSIS_TRACKER_H
#define ANALYSIS_TRACKER_H

#include "visit.h"

constexpr int TRACKER_MAX_VISITS = 256; /* at one time; past it, the longest unseen ends */

typedef enum {
    EVENT_SIGHTING,
    EVENT_CORRECTION,
    EVENT_VISIT,
    EVENT_UNREADABLE, /* a visit with no plate */
} EventKind;

/* Where events and failures go. */
typedef struct {
    void (*tell)(void *data, EventKind kind, Visit *visit);
    void (*fail)(void *data, VigilError *error); /* takes the error, or nullptr */
    void *data;
} Listener;

typedef struct Tracker Tracker;

/* Owned. */
Tracker *tracker_new(const VisitRules *rules, const Listener *listener);
void tracker_free(Tracker *self);

void tracker_look(Tracker *self, const Look *look);

/* Settles and ends the visits whose time is up, in the same order however often it is called. */
void tracker_advance(Tracker *self, VigilTime time);

#endif
