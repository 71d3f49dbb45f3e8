/* watchlist: turns sightings of listed plates into alerts, once for each visit and entry. */
#include <string.h>
#include <vigil/operator.h>

#include "cell.h"
#include "dates.h"
#include "list.h"
#include "recent.h"
#include "shelf.h"

constexpr int REMEMBERED_ALERTS = 2048; /* for each camera: far more than are in view at once */
constexpr int REMEMBERED_PLATES = 65536;
constexpr int ID_DIGITS = 32;

/* A video with no date of its own begins at the epoch. */
constexpr VigilTime UNDATED_BEFORE = 365 * DAY_SECONDS * VIGIL_SECOND;

typedef struct {
    const VigilNode *lists;
    int match;
    double cool_down;
    bool unlisted;
    RULE_MEMBERS;
    VigilField plate, confidence, readings, visit, zone, direction, file;
    VigilField event, id, list, entry, kind, note, details;
    Shelf *shelf;
    Rules *rules;
    VigilTime started;

    Recent *raised;  /* ids */
    Recent *cooling; /* plates of each list */
    bool said_undated;
} Watchlist;

static const VigilOption options[] = {
    {VIGIL_OPTION_NODE(Watchlist, lists),
     .help = "A file, or several, each a path or a map of `file` and any of `name`, `column`, "
             "`dates`, `fixed`, `query`, `only`, `alert` and the options below but `unlisted`"},
    {VIGIL_OPTION_CHOICE(Watchlist, match, match_modes),
     .help = "`probable` also weighs a plate's other likely readings; `exact` suits gates"},
    {VIGIL_OPTION_DURATION(Watchlist, cool_down, 0),
     .help = "How long after an alert the same plate stays quiet at that camera"},
    {VIGIL_OPTION_BOOL(Watchlist, unlisted, false),
     .help =
         "Alert on plates that are on no list; a list then alerts only if it has `alert: true`"},
    RULE_OPTIONS(Watchlist),
    {},
};

static const VigilFieldSpec fields[] = {
    {VIGIL_READS(Watchlist, plate, TEXT), .help = "The best reading"},
    {VIGIL_READS(Watchlist, confidence, DOUBLE), .optional = true, .help = "Its probability"},
    {VIGIL_READS(Watchlist, readings, TEXT), .optional = true, .help = "All likely readings"},
    {VIGIL_READS(Watchlist, visit, TEXT), .optional = true,
     .help = "The visit's id; without it each tuple is a visit"},
    {VIGIL_READS(Watchlist, zone, TEXT), .optional = true, .help = "For `zones`"},
    {VIGIL_READS(Watchlist, direction, TEXT), .optional = true, .help = "For `directions`"},
    {VIGIL_READS(Watchlist, file, TEXT), .optional = true,
     .help = "Tells apart the ids of tuples that have no visit"},
    {VIGIL_ADDS(Watchlist, event, TEXT), .help = "`alert`"},
    {VIGIL_ADDS(Watchlist, id, TEXT), .help = "The alert's id, the same on replay"},
    {VIGIL_ADDS(Watchlist, list, TEXT), .help = "The list's name"},
    {VIGIL_ADDS(Watchlist, entry, TEXT), .help = "The plate or pattern, as the list has it"},
    {VIGIL_ADDS_AS(Watchlist, kind, "match", TEXT),
     .help = "`exact`, `probable`, `possible`, `pattern` or `unlisted`"},
    {VIGIL_ADDS(Watchlist, note, TEXT), .help = "The entry's note"},
    {VIGIL_ADDS(Watchlist, details, TEXT), .help = "The entry's other columns, as a JSON object"},
    {},
};

/* One tuple on its way through the lists. */
typedef struct {
    const VigilTuple *in;
    VigilOutput *out;
    VigilReading readings[VIGIL_MAX_READINGS];
    int reading_count;
    char plate[VIGIL_PLATE_SIZE]; /* folded */
    Circumstances circumstances;
    bool listed, alerted;
    const char *silence; /* why a match raised no alert */
} Sighting;

static VigilError *setup(void *state, VigilStage *stage) {
    Watchlist *self = state;
    self->started = g_get_real_time();
    VigilError *error =
        rules_new(self->cameras, self->zones, self->directions, self->hours, &self->rules);
    VIGIL_TRY(vigil_stage_blame(stage, "hours", error));
    NamedList defaults = {
        .match = self->match, .cool_down = self->cool_down, .alert = !self->unlisted};
    return shelf_new(self->lists, &defaults, &self->shelf);
}

static void teardown(void *state) {
    Watchlist *self = state;
    shelf_free(self->shelf);
    rules_free(self->rules);
}

static VigilError *open_camera(void *state, VigilStage *stage, const char *camera) {
    Watchlist *self = state;
    self->raised = recent_new(REMEMBERED_ALERTS);
    self->cooling = recent_new(REMEMBERED_PLATES);
    return nullptr;
}

static void close_camera(void *state) {
    Watchlist *self = state;
    recent_free(self->raised);
    recent_free(self->cooling);
}

/* Owned. `subject` names the list and entry. */
static char *make_id(const Watchlist *self, const Sighting *sighting, const char *subject) {
    const Circumstances *at = &sighting->circumstances;
    const char *visit = vigil_tuple_text(sighting->in, self->visit);
    const char *file = vigil_tuple_text(sighting->in, self->file);
    g_autofree char *source =
        visit ? g_strjoin("\n", visit, subject, nullptr)
              : g_strdup_printf("%s\n%" G_GINT64_FORMAT "\n%s\n%s\n%s", at->camera, at->time,
                                file ? file : "", sighting->plate, subject);
    char *id = g_compute_checksum_for_string(G_CHECKSUM_SHA256, source, -1);
    id[ID_DIGITS] = '\0';
    return id;
}

/* Owned: a new alert with its id, or nullptr if this one was raised before or is cooling down. */
static VigilTuple *begin_alert(Watchlist *self, Sighting *sighting, const char *subject,
                               const char *vehicle, double cool_down) {
    VigilTime now = sighting->circumstances.time;
    g_autofree char *id = make_id(self, sighting, subject);
    bool repeated = recent_find(self->raised, id);
    recent_note(self->raised, id, now);
    if (repeated) {
        sighting->silence = "this visit has had its alert";
        return nullptr;
    }
    if (cool_down > 0) {
        g_autofree char *key = g_strjoin("\n", subject, vehicle, nullptr);
        const VigilTime *last = recent_find(self->cooling, key);
        if (last && now >= *last && (double)(now - *last) < cool_down * VIGIL_SECOND) {
            sighting->silence = "it is cooling down";
            return nullptr;
        }
        recent_note(self->cooling, key, now);
    }
    sighting->alerted = true;
    VigilTuple *alert = vigil_output_derive(sighting->out, sighting->in);
    vigil_tuple_set_text(alert, self->event, "alert");
    vigil_tuple_set_text(alert, self->id, id);
    return alert;
}

/* Owned: a plate that is listed twice raises one alert, with the notes of all its valid rows. */
static char *gather_notes(const VigilWatchlist *list, uint32_t entry, const VigilListQuery *query) {
    enum { MOST_ROWS = 16 };
    g_autoptr(GPtrArray) notes = g_ptr_array_new_null_terminated(1, g_free, true);
    for (int i = 0; i < MOST_ROWS && entry != NO_ENTRY; i++, entry = list_find_next(list, entry)) {
        g_autoptr(VigilListEntry) row = vigil_watchlist_entry(list, (int)entry);
        if (*row->note && list_is_valid(list, entry, query) &&
            !g_ptr_array_find_with_equal_func(notes, row->note, g_str_equal, nullptr))
            g_ptr_array_add(notes, g_strdup(row->note));
    }
    return g_strjoinv("; ", (GStrv)notes->pdata);
}

static void raise_match(Watchlist *self, Sighting *sighting, const NamedList *named,
                        const VigilWatchlist *list, const VigilListQuery *query,
                        const VigilMatch *match) {
    g_autoptr(VigilListEntry) entry = vigil_watchlist_entry(list, match->entry);
    bool pattern = match->kind == VIGIL_MATCH_PATTERN;
    Cell cell = cell_read(entry->text);
    /* Two lists may share a name, as `a/list.csv` and `b/list.csv` do. */
    g_autofree char *subject = g_strdup_printf("%d\n%s\n%s", (int)(named - self->shelf->lists),
                                               named->name, pattern ? entry->text : cell.plate);
    VigilTuple *alert =
        begin_alert(self, sighting, subject, pattern ? sighting->plate : "", named->cool_down);
    if (!alert)
        return;
    g_autofree char *note = gather_notes(list, match->entry, query);
    vigil_tuple_set_text(alert, self->list, named->name);
    vigil_tuple_set_text(alert, self->entry, entry->text);
    vigil_tuple_set_text(alert, self->kind, vigil_match_kind_name(match->kind));
    vigil_tuple_set_text(alert, self->note, note);
    vigil_tuple_set_text(alert, self->details, entry->details);
    vigil_output_emit(sighting->out, alert);
}

static VigilTime time_for_dates(Watchlist *self, const Circumstances *at,
                                const VigilWatchlist *list) {
    bool has_dates = list->info.from_column >= 0 || list->info.until_column >= 0;
    if (!has_dates || at->time < 0 || at->time >= UNDATED_BEFORE)
        return at->time;
    if (!self->said_undated)
        vigil_log(VIGIL_LOG_WARNING,
                  "%s: the footage has no date, so entries count if they are valid today; "
                  "give it one with --start",
                  at->camera);
    self->said_undated = true;
    return self->started;
}

static void consult(Watchlist *self, Sighting *sighting, const NamedList *named) {
    const Circumstances *at = &sighting->circumstances;
    if (rules_objection(named->rules, at))
        return;
    g_autoptr(VigilWatchlist) list = live_get(named->live);
    VigilListQuery query = {sighting->readings, sighting->reading_count, named->match == MODE_EXACT,
                            time_for_dates(self, at, list), at->time_zone};
    VigilMatch matches[VIGIL_MAX_MATCHES];
    int count = vigil_watchlist_match(list, &query, matches);
    sighting->listed |= count > 0;
    for (int i = 0; named->alert && i < count; i++)
        raise_match(self, sighting, named, list, &query, &matches[i]);
}

static void raise_unlisted(Watchlist *self, Sighting *sighting) {
    VigilTuple *alert = begin_alert(self, sighting, "unlisted", sighting->plate, self->cool_down);
    if (!alert)
        return;
    vigil_tuple_set_text(alert, self->kind, "unlisted");
    vigil_tuple_set_text(alert, self->note, "");
    vigil_output_emit(sighting->out, alert);
}

/* False if the tuple has no plate. */
static bool take_readings(const Watchlist *self, Sighting *sighting) {
    const VigilTuple *in = sighting->in;
    const char *plate = vigil_tuple_text(in, self->plate);
    VigilReading best = {.probability = vigil_tuple_is_null(in, self->confidence)
                                            ? 1
                                            : vigil_tuple_double(in, self->confidence)};
    if (!plate || !vigil_plate_normalise(plate, best.text))
        return false;
    vigil_plate_fold(memcpy(sighting->plate, best.text, VIGIL_PLATE_SIZE));
    sighting->reading_count =
        vigil_readings_parse(vigil_tuple_text(in, self->readings), sighting->readings);
    /* A stage on the way may have rewritten `plate` and left `readings` behind. */
    if (!sighting->reading_count || !cell_equal(sighting->readings[0].text, best.text)) {
        sighting->readings[0] = best;
        sighting->reading_count = 1;
    }
    return true;
}

static VigilError *process(void *state, const VigilTuple *in, VigilOutput *out) {
    Watchlist *self = state;
    Sighting sighting = {in, out};
    if (!take_readings(self, &sighting))
        return vigil_output_discard(out, in, "it has no plate");
    sighting.circumstances = (Circumstances){
        .camera = vigil_tuple_text(in, VIGIL_FIELD_CAMERA),
        .zone = vigil_tuple_text(in, self->zone),
        .direction = vigil_tuple_text(in, self->direction),
        .time = vigil_tuple_time(in, VIGIL_FIELD_TIME),
        .time_zone = vigil_tuple_text(in, VIGIL_FIELD_TIME_ZONE),
    };
    const char *plate = sighting.readings[0].text;
    const char *objection = rules_objection(self->rules, &sighting.circumstances);
    if (objection)
        return vigil_output_discard(out, in, "%s is outside `%s`", plate, objection);

    for (int i = 0; i < self->shelf->count; i++)
        consult(self, &sighting, &self->shelf->lists[i]);
    if (self->unlisted && !sighting.listed)
        raise_unlisted(self, &sighting);
    if (sighting.alerted)
        return nullptr;
    const char *reason = sighting.listed ? "it is listed" : "it is on no list that applies";
    return vigil_output_discard(out, in, "%s: %s", plate,
                                sighting.silence ? sighting.silence : reason);
}

const VigilOperator vigil_operator_watchlist = {
    .name = "watchlist",
    .summary = "Raise an alert when a plate is on a list, or on none",
    .concurrency = VIGIL_PER_CAMERA,
    .state_size = sizeof(Watchlist),
    .options = options,
    .fields = fields,
    .setup = setup,
    .teardown = teardown,
    .open = open_camera,
    .close = close_camera,
    .process = process,
};
