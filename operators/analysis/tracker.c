#include "tracker.h"

#include <glib.h>

constexpr VigilTime SCENERY_INTERVAL = 2 * VIGIL_SECOND;
constexpr VigilTime COMPACT_AFTER = 20 * VIGIL_SECOND;
constexpr int MAX_DECODED_PICTURES = 4;
constexpr int REMEMBERED_PLATES = 8;

typedef struct {
    char plate[VIGIL_PLATE_SIZE];
    VigilTime last_seen;
} Departure;

struct Tracker {
    VisitRules rules;
    Listener listener;
    GPtrArray *visits; /* oldest first */
    VigilBox bounds;
    Scenery *scenery;
    VigilTime scenery_time;
    Departure departures[REMEMBERED_PLATES];
    unsigned departed;
};

static Visit *visit_at(const Tracker *self, guint index) {
    return g_ptr_array_index(self->visits, index);
}

Tracker *tracker_new(const VisitRules *rules, const Listener *listener) {
    Tracker *self = g_new0(Tracker, 1);
    self->rules = *rules;
    self->listener = *listener;
    self->visits = g_ptr_array_new_with_free_func(visit_free);
    return self;
}

void tracker_free(Tracker *self) {
    if (!self)
        return;
    g_ptr_array_unref(self->visits);
    scenery_unref(self->scenery);
    g_free(self);
}

/* Whether `visit` is a stray piece of the visit that was told as `plate`. */
static bool is_piece_of(const Tracker *self, const Visit *visit, const char *plate) {
    const Read *read = visit_read(visit);
    const char *text = read_text(read);
    double likeness = plate_likeness(text, plate);
    if (likeness == 1 || read_confidence(read) < self->rules.sure)
        return likeness >= 0.55;
    return likeness >= 0.7 && strlen(text) < strlen(plate) && strstr(plate, text);
}

static bool is_piece_of_another(const Tracker *self, const Visit *visit) {
    for (guint i = 0; i < self->visits->len; i++) {
        const Visit *other = visit_at(self, i);
        if (other != visit && other->told.count > 0 &&
            !visit_is_overdue(other, visit->trail.first_seen, &self->rules) &&
            is_piece_of(self, visit, other->told.plate))
            return true;
    }
    VigilTime since = visit->trail.first_seen - (VigilTime)(self->rules.gap * VIGIL_SECOND);
    for (unsigned i = 0; i < MIN(self->departed, REMEMBERED_PLATES) && !visit->still; i++)
        if (self->departures[i].last_seen > since &&
            is_piece_of(self, visit, self->departures[i].plate))
            return true;
    return false;
}

static void tell_if_news(Tracker *self, Visit *visit, bool ending) {
    const Read *read = visit_read(visit);
    Told *told = &visit->told;
    bool sure = read_confidence(read) >= self->rules.sure;
    bool other_plate = plate_distance(read_text(read), told->plate) > 0;
    /* Two close readings may swap places many times; only a sure one is worth a correction. */
    bool new_plate = (other_plate ? told->count == 0 || sure || ending : sure && !told->sure) &&
                     visit_is_tellable(visit, ending, &self->rules);
    bool new_place = told->count > 0 && !other_plate &&
                     (visit->zone != told->zone || visit->direction != told->direction);
    if (!visit->picture.frame || !(new_plate || new_place) ||
        (told->count == 0 && is_piece_of_another(self, visit)))
        return;
    EventKind kind = told->count == 0 ? EVENT_SIGHTING : EVENT_CORRECTION;
    *told = (Told){.sure = sure || (told->sure && !other_plate),
                   .zone = visit->zone,
                   .direction = visit->direction,
                   .count = told->count + 1};
    g_strlcpy(told->plate, read_text(read), sizeof told->plate);
    self->listener.tell(self->listener.data, kind, visit);
}

static void end_visit(Tracker *self, Visit *visit) {
    tell_if_news(self, visit, true);
    if (visit->told.count > 0) {
        self->listener.tell(self->listener.data, EVENT_VISIT, visit);
        Departure *departure = &self->departures[self->departed++ % REMEMBERED_PLATES];
        g_strlcpy(departure->plate, visit->told.plate, sizeof departure->plate);
        departure->last_seen = visit->trail.last_seen;
    } else if (visit->picture.frame && visit_is_unreadable_vehicle(visit) &&
               !is_piece_of_another(self, visit)) {
        self->listener.tell(self->listener.data, EVENT_UNREADABLE, visit);
    }
    g_ptr_array_remove(self->visits, visit);
}

/* The visit that is next to settle or to end, if one does by `time`. */
static Visit *next_due(const Tracker *self, VigilTime time, bool *ends) {
    Visit *next = nullptr;
    VigilTime earliest = VIGIL_TIME_END;
    for (guint i = 0; i < self->visits->len; i++) {
        VigilTime deadline = visit_deadline(visit_at(self, i), &self->rules);
        VigilTime due = MIN(deadline, visit_settling_time(visit_at(self, i)));
        if (due < earliest && due <= time) {
            earliest = due;
            next = visit_at(self, i);
            *ends = due == deadline;
        }
    }
    return next;
}

void tracker_advance(Tracker *self, VigilTime time) {
    bool ends = false;
    for (Visit *visit; (visit = next_due(self, time, &ends));)
        if (ends) {
            end_visit(self, visit);
        } else {
            visit->settled = true;
            tell_if_news(self, visit, false);
        }
}

static void follow_size(Tracker *self, VigilBox bounds) {
    if (bounds.width != self->bounds.width || bounds.height != self->bounds.height)
        for (guint i = 0; i < self->visits->len; i++)
            trail_scale(&visit_at(self, i)->trail, bounds.width / self->bounds.width,
                        bounds.height / self->bounds.height);
    self->bounds = bounds;
}

typedef struct {
    double affinity;
    int detection;
    Visit *visit;
} Pairing;

static int by_affinity(const void *left, const void *right) {
    const Pairing *a = left, *b = right;
    return (a->affinity < b->affinity) - (a->affinity > b->affinity);
}

/* Fills in each detection's visit, the best-fitting pairs first. */
static void pair_up(const Tracker *self, const Look *look, GPtrArray *owners) {
    g_autoptr(GArray) pairings = g_array_new(FALSE, FALSE, sizeof(Pairing));
    for (guint v = 0; v < self->visits->len; v++)
        for (int d = 0; d < look->count; d++) {
            Visit *visit = visit_at(self, v);
            Pairing pairing = {visit_affinity(visit, look, &look->detections[d], &self->rules), d,
                               visit};
            if (pairing.affinity > 0)
                g_array_append_val(pairings, pairing);
        }
    g_array_sort(pairings, by_affinity);
    for (guint i = 0; i < pairings->len; i++) {
        const Pairing *pairing = &g_array_index(pairings, Pairing, i);
        if (!owners->pdata[pairing->detection] &&
            !g_ptr_array_find(owners, pairing->visit, nullptr))
            owners->pdata[pairing->detection] = pairing->visit;
    }
}

/* Whether `missing` must have left, given that `present` is in view. */
static bool is_superseded(const Tracker *self, const Visit *missing, const Visit *present) {
    if (present->told.count == 0 ||
        !visit_is_overdue(missing, present->trail.last_seen, &self->rules))
        return false;
    return plate_distance(missing->told.plate, present->told.plate) == 0 ||
           (trail_is_parked(&present->trail) &&
            vigil_box_overlap(missing->trail.spot, present->trail.spot) > 0.3);
}

static void end_superseded(Tracker *self, const Visit *present) {
    for (guint i = self->visits->len; i-- > 0;)
        if (is_superseded(self, visit_at(self, i), present))
            end_visit(self, visit_at(self, i));
}

static void keep_within_limits(Tracker *self, VigilTime time) {
    while (self->visits->len > TRACKER_MAX_VISITS) {
        Visit *stalest = visit_at(self, 0);
        for (guint i = 1; i < self->visits->len; i++)
            if (visit_at(self, i)->trail.last_seen < stalest->trail.last_seen)
                stalest = visit_at(self, i);
        end_visit(self, stalest);
    }
    int decoded = 0;
    for (guint i = self->visits->len; i-- > 0;) {
        Visit *visit = visit_at(self, i);
        if (picture_is_decoded(&visit->picture) &&
            (++decoded > MAX_DECODED_PICTURES || time - visit->trail.first_seen > COMPACT_AFTER))
            self->listener.fail(self->listener.data, picture_compact(&visit->picture));
    }
}

static void remember_scenery(Tracker *self, const Look *look) {
    if (look->still || !box_holds(look->searched, look->bounds) ||
        (self->scenery && look->time - self->scenery_time < SCENERY_INTERVAL))
        return;
    scenery_unref(self->scenery);
    self->scenery = scenery_new(look->frame);
    self->scenery_time = look->time;
}

static void see_all(Tracker *self, const Look *look, GPtrArray *owners) {
    VigilBlob *copy = nullptr;
    for (int d = 0; d < look->count; d++) {
        if (!owners->pdata[d]) {
            owners->pdata[d] = visit_new(look->still ? nullptr : self->scenery);
            g_ptr_array_add(self->visits, owners->pdata[d]);
        }
        Visit *visit = owners->pdata[d];
        visit_see(visit, look, &look->detections[d], &self->rules);
        if (visit_is_promising(visit, &self->rules))
            self->listener.fail(self->listener.data,
                                picture_offer(&visit->picture, look, &look->detections[d], &copy));
    }
    vigil_blob_unref(copy);
}

void tracker_look(Tracker *self, const Look *look) {
    tracker_advance(self, look->time);
    follow_size(self, look->bounds);
    g_autoptr(GPtrArray) owners = g_ptr_array_new();
    g_ptr_array_set_size(owners, look->count);
    pair_up(self, look, owners);
    for (guint i = 0; i < self->visits->len; i++)
        if (!g_ptr_array_find(owners, visit_at(self, i), nullptr))
            visit_miss(visit_at(self, i), look);
    see_all(self, look, owners);
    for (guint i = 0; i < self->visits->len; i++)
        tell_if_news(self, visit_at(self, i), false);
    for (int d = 0; d < look->count; d++)
        end_superseded(self, owners->pdata[d]);
    keep_within_limits(self, look->time);
    remember_scenery(self, look);
    tracker_advance(self, look->time);
}
