#include "visit.h"

#include <glib.h>
#include <math.h>

/* A plate lost in mid-picture is probably behind something, and gets this many times `gap`. */
constexpr double HIDDEN_GAPS = 2.5;
/* One that vanished where it stood gets this many times as long as it had stood. */
constexpr int PATIENCE_PER_STAY = 15;

/* No better view is to be expected this long after the last look, or after standing this long. */
constexpr VigilTime SETTLED_AFTER = VIGIL_SECOND / 2;
constexpr VigilTime LONG_STAY = 3 * VIGIL_SECOND;

constexpr double BEYOND_DOUBT = 0.97;
constexpr int LEGIBLE_WIDTH = 64;   /* pixels */
constexpr double CLEAR_SCORE = 0.6; /* of the detector */
constexpr double SURE_SCORE = 0.85;
constexpr int CLEAR_VIEWS_OF_A_VEHICLE = 6;
constexpr int USUAL_LENGTH = 5;
constexpr int READS_OF_AN_ODD_TEXT = 4;

/* One read between two looks this far apart may be all there was to see, if it is beyond doubt. */
constexpr VigilTime UNWATCHED = VIGIL_SECOND / 15;

Visit *visit_new(Scenery *before) {
    Visit *visit = g_new0(Visit, 1);
    visit->before = scenery_ref(before);
    visit->next_look = VIGIL_TIME_END;
    return visit;
}

void visit_free(void *data) {
    Visit *visit = data;
    picture_clear(&visit->picture);
    scenery_unref(visit->before);
    g_free(visit);
}

const Read *visit_read(const Visit *visit) {
    return visit->whole.count ? &visit->whole.result : &visit->grazed.result;
}

static VigilBox in_fractions(VigilBox box, const Look *look) {
    return box_scale(box, 1 / look->bounds.width, 1 / look->bounds.height);
}

static bool is_leaving(const Trail *trail, const Look *look) {
    /* A plate that creeps out of the picture only seems to shrink against the edge. */
    bool slipping = !box_holds(look->bounds, vigil_box_grow(trail->last, 2, 2)) &&
                    (!trail_is_parked(trail) ||
                     vigil_box_area(trail->last) < 0.8 * vigil_box_area(trail->spot));
    return slipping ||
           !box_holds(look->bounds, trail_predict(trail, look->time + VIGIL_SECOND / 2));
}

/* A zone or a direction stays until another takes its place. */
static void locate(Visit *visit, const Look *look, bool whole, const VisitRules *rules) {
    VigilBox last = in_fractions(visit->trail.last, look), centre = box_centre(last);
    const char *zone = vigil_zones_name_at(look->zones, centre.x, centre.y);
    if (zone)
        visit->zone = g_intern_string(zone);
    /* A plate that comes in over an edge grows, whichever way it is going. */
    if (whole && visit->origin.width == 0)
        visit->origin = last;
    const char *direction =
        whole ? vigil_zones_direction(look->zones, visit->origin, last) : nullptr;
    if (direction)
        visit->direction = g_intern_string(direction);
    visit->left_caption_band |=
        last.y + last.height > rules->caption_band && last.y < 1 - rules->caption_band;
    visit->leaving = is_leaving(&visit->trail, look);
}

void visit_see(Visit *visit, const Look *look, const Detection *detection,
               const VisitRules *rules) {
    VigilBox box = detection->box;
    if (visit->trail.length == 0)
        visit->trail = trail_start(box, look->time);
    else
        trail_extend(&visit->trail, box, look->time);
    if (detection->wholeness != PLATE_CUT)
        fusion_add(detection->wholeness == PLATE_WHOLE ? &visit->whole : &visit->grazed,
                   &detection->read, fmin(box.width, 2.5 * LEGIBLE_WIDTH) * detection->score);
    visit->latest = detection->read;
    if (read_confidence(&detection->read) >= rules->least_confidence)
        visit->score = fmax(visit->score, detection->score);
    visit->clear_views += detection->wholeness == PLATE_WHOLE && box.width >= LEGIBLE_WIDTH &&
                          detection->score >= CLEAR_SCORE;
    visit->missed_since = VIGIL_TIME_END;
    visit->vacated = visit->settled = false;
    visit->sparse = look->sparse;
    visit->still = look->still;
    if (trail_is_standing(&visit->trail))
        visit->difference = scenery_difference(visit->before, look->frame, visit->trail.spot);
    locate(visit, look, detection->wholeness == PLATE_WHOLE, rules);
}

/* Whether its place looks as it did before the vehicle came. */
static bool has_vacated(const Visit *visit, const Look *look) {
    double difference = scenery_difference(visit->before, look->frame, visit->trail.spot);
    return visit->difference > 8 && difference < fmin(visit->difference / 4, 5);
}

void visit_miss(Visit *visit, const Look *look) {
    visit->next_look = MIN(visit->next_look, look->time);
    visit->sparse |= look->sparse && visit->misses == 0;
    bool standing = trail_is_standing(&visit->trail);
    if (standing && !box_holds(look->searched, box_centre(visit->trail.last)))
        return;
    visit->misses++;
    visit->missed_since = MIN(visit->missed_since, look->time);
    visit->vacated = visit->vacated || (standing && has_vacated(visit, look));
}

VigilTime visit_deadline(const Visit *visit, const VisitRules *rules) {
    const Trail *trail = &visit->trail;
    if (visit->still)
        return trail->last_seen;
    double patience = rules->gap * (visit->leaving || visit->vacated ? 1 : HIDDEN_GAPS);
    VigilTime at_most =
        trail->last_seen + (VigilTime)(fmax(rules->longest_gap, patience) * VIGIL_SECOND);
    /* Nothing says that it has gone until somebody has looked. */
    if (visit->missed_since == VIGIL_TIME_END)
        return trail_is_standing(trail) || visit->sparse
                   ? at_most
                   : trail->last_seen + (VigilTime)(patience * VIGIL_SECOND);
    double stay = (double)(visit->missed_since - trail->arrived) / VIGIL_SECOND;
    if (trail->length > 1 && trail_is_standing(trail) && !visit->leaving && !visit->vacated)
        patience = fmax(patience, PATIENCE_PER_STAY * stay);
    return MIN(at_most, visit->missed_since + (VigilTime)(patience * VIGIL_SECOND));
}

VigilTime visit_settling_time(const Visit *visit) {
    bool waits = !visit->settled && visit->missed_since == VIGIL_TIME_END &&
                 visit->trail.last_seen > visit->trail.arrived;
    return waits ? visit->trail.last_seen + SETTLED_AFTER : VIGIL_TIME_END;
}

bool visit_is_overdue(const Visit *visit, VigilTime time, const VisitRules *rules) {
    return visit->missed_since < time - (VigilTime)(rules->gap * HIDDEN_GAPS * VIGIL_SECOND);
}

/* For a detection within reach whose text is no help. */
static bool place_alone_ties(const Visit *visit, const Look *look, VigilBox box, double distance) {
    const Trail *trail = &visit->trail;
    if (trail_is_parked(trail))
        return vigil_box_overlap(trail->last, box) > 0.5; /* not one that only passes near */
    if (trail->length == 1)
        return distance <= 0.6;
    return box_holds(look->bounds, box_centre(trail_predict(trail, look->time)));
}

/* Neighbours' plates share much, but two reads beyond doubt do not differ by much. */
static bool is_plainly_another(const Visit *visit, const char *known, const char *text) {
    return strlen(known) == strlen(text) && plate_distance(known, text) > (visit->vacated ? 0 : 1);
}

double visit_affinity(const Visit *visit, const Look *look, const Detection *detection,
                      const VisitRules *rules) {
    const Read *known = visit_read(visit)->count ? visit_read(visit) : &visit->latest;
    const char *text = read_text(&detection->read);
    double likeness = fmax(plate_likeness(text, read_text(known)),
                           0.9 * plate_likeness(text, read_text(&visit->latest)));
    double certainty = fmin(read_confidence(known), read_confidence(&detection->read));
    if (detection->wholeness != PLATE_WHOLE || visit->whole.count == 0)
        certainty /= 2;
    if (certainty >= BEYOND_DOUBT && is_plainly_another(visit, read_text(known), text))
        return 0;
    double distance = trail_distance(&visit->trail, detection->box, look->time);

    /* A told visit wins its own plate back from any stray piece of itself. */
    double by_text = 3 * likeness * likeness + (likeness == 1 && visit->told.count > 0 ? 2.5 : 0);

    if (distance <= 1 &&
        (likeness >= 0.5 ||
         (certainty < 0.6 && place_alone_ties(visit, look, detection->box, distance))))
        return 2 - distance + by_text;
    if (visit_is_overdue(visit, look->time, rules))
        return 0;
    /* Out of reach, only the text can tie them. Fleets have plates that differ in one character. */
    bool tied = likeness == 1 || (likeness >= 0.7 && certainty < rules->sure &&
                                  !trail_is_parked(&visit->trail) && !visit->leaving);
    return tied ? by_text : 0;
}

/* Burnt-in text stands still at the top or bottom, or jumps along its line as its wording changes.
 */
static bool may_be_caption(const Visit *visit) {
    VigilBox first = visit->trail.first, last = visit->trail.last;
    bool left_its_line =
        fabs(box_centre(last).y - box_centre(first).y) > 0.4 * fmax(first.height, last.height);
    return !visit->left_caption_band && visit->trail.moves < 3 && !left_its_line && !visit->still;
}

/* What is asked of a plate that was read only once or twice. */
static double fair_confidence(const VisitRules *rules) {
    return (2 * rules->sure + rules->least_confidence) / 3;
}

/* Short texts and those with no digit are mostly parts of plates, signs and trade names. */
static bool is_odd(const char *text) {
    return strlen(text) < USUAL_LENGTH || !strpbrk(text, "0123456789");
}

static bool is_fluke(const Visit *visit, bool ending, const VisitRules *rules) {
    const Read *read = visit_read(visit);
    int reads = visit->whole.count + visit->grazed.count;
    if (visit->still)
        return false;
    if (is_odd(read_text(read)))
        return visit->score >= SURE_SCORE ? reads < 2 && !visit->sparse
                                          : reads < READS_OF_AN_ODD_TEXT || !visit->trail.has_moved;
    if (reads >= 2)
        return false;
    if (visit->score < CLEAR_SCORE)
        return true;
    if (visit->sparse || (visit->trail.length >= 2 && ending))
        return read_confidence(read) < fair_confidence(rules);
    return !ending || read_confidence(read) < BEYOND_DOUBT || visit->next_look == VIGIL_TIME_END ||
           visit->next_look - visit->trail.first_seen < UNWATCHED;
}

bool visit_is_tellable(const Visit *visit, bool ending, const VisitRules *rules) {
    const Read *read = visit_read(visit);
    double confidence = read_confidence(read);
    if (read->count == 0 || may_be_caption(visit) || is_fluke(visit, ending, rules))
        return false;
    bool last_chance = ending || visit->still || visit->settled ||
                       visit->trail.last_seen - visit->trail.arrived >= LONG_STAY;
    bool usual = strlen(read_text(read)) >= USUAL_LENGTH;
    if (visit->whole.count == 0)
        return last_chance && usual && confidence >= rules->sure;
    if (confidence >= rules->sure)
        return usual || last_chance;
    if (!usual)
        return false;
    /* A sign or a grille is found now and then, never moves, and is never read surely. */
    bool flickers = !visit->trail.has_moved && visit->misses > visit->trail.length;
    bool glimpsed = !visit->sparse && !visit->still && visit->whole.count < 3;
    double bar = glimpsed ? fair_confidence(rules) : rules->least_confidence;
    return last_chance && !flickers && confidence >= bar;
}

bool visit_is_promising(const Visit *visit, const VisitRules *rules) {
    return read_confidence(visit_read(visit)) >= rules->least_confidence ||
           visit->clear_views >= CLEAR_VIEWS_OF_A_VEHICLE;
}

bool visit_is_unreadable_vehicle(const Visit *visit) {
    return visit->trail.has_moved && visit->clear_views >= CLEAR_VIEWS_OF_A_VEHICLE;
}
