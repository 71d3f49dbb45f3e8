/* track: ties the plates read in single frames into one visit per vehicle. */
#include <glib.h>
#include <math.h>
#include <vigil/operator.h>

#include "tracker.h"

constexpr VigilTime SPARSE_PERIOD = VIGIL_SECOND / 6;

enum { SIGHTINGS, VISITS };

typedef struct {
    VigilField frame, box, box_score, plate, confidence, readings, look_box, zones, still, file,
        position, number;
} Input;

/* Both outputs have the same fields in the same slots. */
typedef struct {
    VigilField event, id, visit, plate, confidence, readings, box, first_seen, last_seen, frames,
        zone, direction, file, position, frame, crop;
} Event;

typedef struct {
    double sure, least_confidence, gap, longest_gap, caption_band;
    Input in;
    Event out;
    VigilStage *stage;

    Tracker *tracker;
    VigilOutput *output;  /* of the call in progress */
    VigilTuple *gathered; /* the first tuple of the look whose plates are arriving */
    Look look;
    GArray *detections;
    int64_t number; /* of the latest frame, or -1 */
    VigilTime ticked;
    /* How far the ticks were ahead of the latest look. They run on while a camera is silent, and
     * frames that are uploaded late must not each find their visits overdue. */
    VigilTime lead;
} Track;

static const VigilOption options[] = {
    {VIGIL_OPTION_DOUBLE(Track, sure, 0.9), .min = 0.01, .max = 0.999,
     .help = "Confidence at which a plate is reported at once"},
    {VIGIL_OPTION_DOUBLE(Track, least_confidence, 0.5), .min = 0, .max = 0.999,
     .help = "Confidence at which it is reported once it stops or leaves; below it is unreadable"},
    {VIGIL_OPTION_DURATION(Track, gap, 2), .min = 0.04, .max = 86400,
     .help = "How long after a plate leaves the picture its visit ends"},
    {VIGIL_OPTION_DURATION(Track, longest_gap, 12 * 3600), .min = 1, .max = 365 * 86400,
     .help = "The longest that a parked plate can be out of sight and stay the same visit"},
    {VIGIL_OPTION_DOUBLE(Track, caption_band, 0.09), .min = 0, .max = 0.5,
     .help = "Share of the height, at top and bottom, where text that never moves is a caption"},
    {},
};

#define READS(member, TYPE) VIGIL_READS_AS(Track, in.member, #member, TYPE)
#define ADDS(member, TYPE, text)                                                                   \
    {VIGIL_ADDS_AS(Track, out.member, #member, TYPE), .output = SIGHTINGS, .help = (text)}, {      \
        VIGIL_ADDS_AS(Track, out.member, #member, TYPE), .output = VISITS, .help = (text)          \
    }

static const VigilFieldSpec fields[] = {
    {READS(frame, BLOB), .help = "The picture"},
    {READS(box, BOX), .help = "Where a plate is; null for a frame that was searched in vain"},
    {READS(plate, TEXT), .help = "Its text; null if unreadable"},
    {READS(confidence, DOUBLE), .help = "The probability that the text is right"},
    {READS(readings, TEXT), .optional = true, .help = "The likeliest texts"},
    {READS(box_score, DOUBLE), .optional = true, .help = "How sure the detector is"},
    {READS(look_box, BOX), .optional = true, .help = "The part that was searched"},
    {READS(zones, BLOB), .optional = true, .help = "Zones, masks and directions"},
    {READS(still, BOOL), .optional = true, .help = "A separate still, whose visits end with it"},
    {READS(file, TEXT), .optional = true, .help = "The frame's file"},
    {READS(position, DOUBLE), .optional = true, .help = "Seconds into it"},
    {READS(number, INT), .optional = true,
     .help = "The frame's number, which gives the frame rate"},
    ADDS(event, TEXT, "sighting, correction or visit"),
    ADDS(id, TEXT, "Of this event; the same on replay"),
    ADDS(visit, TEXT, "The id of the visit event that this one leads to"),
    ADDS(plate, TEXT, "Fused over the frames so far; null for a visit that was unreadable"),
    ADDS(confidence, DOUBLE, "The probability that the plate is right"),
    ADDS(readings, TEXT, "The likeliest texts with their probabilities"),
    ADDS(box, BOX, "Where the plate is in the best picture"),
    ADDS(first_seen, TIME, "When the plate was first found"),
    ADDS(last_seen, TIME, "When it was last found"),
    ADDS(frames, INT, "In how many frames"),
    ADDS(zone, TEXT, "The zone that it was last in"),
    ADDS(direction, TEXT, "The named direction that it moved in, or unknown"),
    ADDS(file, TEXT, "The file of the best picture"),
    ADDS(position, DOUBLE, "Seconds into that file"),
    ADDS(frame, BLOB, "The best picture"),
    ADDS(crop, BLOB, "The plate, cut from it"),
    {},
};

static const VigilOutputSpec outputs[] = {
    {"sightings", "A plate when first sure, and again if its text, zone or direction changes",
     .own_schema = true},
    {"visits", "Each vehicle once, when it has left", .own_schema = true},
    {},
};

/* Takes `description`. */
static void make_id(char *description, char id[VISIT_ID_SIZE]) {
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, description, -1);
    g_strlcpy(id, digest, VISIT_ID_SIZE);
    g_free(description);
}

static void set_identity(const Track *self, VigilTuple *event, bool ended, Visit *visit) {
    if (!*visit->id)
        make_id(g_strdup_printf("%s\n%" G_GINT64_FORMAT " %" G_GUINT64_FORMAT " %d %d %s",
                                vigil_output_camera(self->output), visit->trail.first_seen,
                                visit->picture.digest, (int)visit->picture.box.x,
                                (int)visit->picture.box.y, visit->told.plate),
                visit->id);
    char id[VISIT_ID_SIZE];
    make_id(g_strdup_printf("%s %d", visit->id, visit->told.count), id);
    vigil_tuple_set_text(event, self->out.id, ended ? visit->id : id);
    vigil_tuple_set_text(event, self->out.visit, visit->id);
}

static void set_plate(const Track *self, VigilTuple *event, const Read *read) {
    char readings[VIGIL_READINGS_TEXT_SIZE];
    vigil_tuple_set_text(event, self->out.plate, read_text(read));
    vigil_tuple_set_double(event, self->out.confidence, round(read_confidence(read) * 1000) / 1000);
    vigil_tuple_set_text(event, self->out.readings,
                         vigil_readings_format(read->readings, read->count, readings));
}

static void set_picture(const Track *self, VigilTuple *event, Picture *picture) {
    VigilBlob *crop = nullptr;
    vigil_stage_report(self->stage, picture_crop(picture, &crop));
    vigil_tuple_set_blob(event, self->out.crop, crop);
    vigil_tuple_set_blob(event, self->out.frame, picture->frame);
    vigil_tuple_set_box(event, self->out.box, picture->box);
    vigil_tuple_set_text(event, self->out.file, picture->file);
    if (!isnan(picture->position))
        vigil_tuple_set_double(event, self->out.position, picture->position);
}

static void tell(void *data, EventKind kind, Visit *visit) {
    static const char *const names[] = {"sighting", "correction", "visit", "visit"};
    const Track *self = data;
    bool ended = kind >= EVENT_VISIT;
    VigilOutput *out = vigil_output_select(self->output, ended ? VISITS : SIGHTINGS);
    VigilTuple *event = vigil_output_new(out, visit->trail.last_seen);
    vigil_tuple_set_text(event, self->out.event, names[kind]);
    set_identity(self, event, ended, visit);
    if (kind != EVENT_UNREADABLE)
        set_plate(self, event, visit_read(visit));
    vigil_tuple_set_time(event, self->out.first_seen, visit->trail.first_seen);
    vigil_tuple_set_time(event, self->out.last_seen, visit->trail.last_seen);
    vigil_tuple_set_int(event, self->out.frames, visit->trail.length);
    vigil_tuple_set_text(event, self->out.zone, visit->zone);
    vigil_tuple_set_text(event, self->out.direction,
                         visit->direction ? visit->direction : "unknown");
    set_picture(self, event, &visit->picture);
    vigil_output_emit(out, event);
}

static void fail(void *data, VigilError *error) {
    vigil_stage_report(((Track *)data)->stage, error);
}

static double number_or(const VigilTuple *in, VigilField field, double otherwise) {
    return vigil_tuple_is_null(in, field) ? otherwise : vigil_tuple_double(in, field);
}

static VigilError *begin_look(Track *self, const VigilTuple *in) {
    Look look = {
        .time = vigil_tuple_time(in, VIGIL_FIELD_TIME),
        .frame = vigil_tuple_blob(in, self->in.frame),
        .searched = vigil_tuple_box(in, self->in.look_box),
        .zones = vigil_zones_of(vigil_tuple_blob(in, self->in.zones)),
        .file = vigil_tuple_text(in, self->in.file),
        .position = number_or(in, self->in.position, NAN),
        .still = vigil_tuple_bool(in, self->in.still),
    };
    int width, height;
    VIGIL_TRY(vigil_frame_size(look.frame, &width, &height));
    look.bounds = (VigilBox){0, 0, width, height};
    if (look.searched.width <= 0)
        look.searched = look.bounds;
    int64_t number = vigil_tuple_is_null(in, self->in.number)
                         ? self->number + 1
                         : vigil_tuple_int(in, self->in.number);
    look.sparse = self->number >= 0 && number > self->number &&
                  (look.time - self->look.time) / (number - self->number) > SPARSE_PERIOD;
    self->number = number;
    self->lead = self->ticked > look.time ? self->ticked - look.time : 0;
    self->look = look;
    self->gathered = vigil_tuple_ref(in);
    return nullptr;
}

static void end_look(Track *self) {
    if (!self->gathered)
        return;
    self->look.detections = (const Detection *)self->detections->data;
    self->look.count = self->detections->len;
    tracker_look(self->tracker, &self->look);
    g_array_set_size(self->detections, 0);
    g_clear_pointer(&self->gathered, vigil_tuple_unref);
}

static Wholeness wholeness_of(VigilBox box, const Look *look) {
    if (box.width > look->bounds.width * 0.7)
        return PLATE_WHOLE; /* a close-up has no margin to spare */
    /* A detector's box around a cut plate may stop a little short of the edge. */
    double margin = 1 + fmin(box.height / 5, look->bounds.width / 100);
    VigilBox across = {box.x - margin, box_centre(box).y, box.width + 2 * margin, 0};
    if (!box_holds(look->bounds, across) || !box_holds(look->searched, box_centre(box)))
        return PLATE_CUT;
    return box_holds(look->bounds, vigil_box_grow(box, 0, 1.5)) ? PLATE_WHOLE : PLATE_GRAZED;
}

static Read read_of(const Track *self, const VigilTuple *in) {
    Read read = {};
    const char *plate = vigil_tuple_text(in, self->in.plate);
    read.count = vigil_readings_parse(vigil_tuple_text(in, self->in.readings), read.readings);
    if (read.count == 0 && plate && vigil_plate_normalise(plate, read.readings[0].text))
        read.readings[read.count++].probability = number_or(in, self->in.confidence, 1);
    while (read.count > 0 && !(read.readings[read.count - 1].probability > 0))
        read.count--;
    return read;
}

static VigilError *process(void *state, const VigilTuple *in, VigilOutput *out) {
    Track *self = state;
    self->output = out;
    if (vigil_tuple_blob(in, self->in.frame) != self->look.frame ||
        vigil_tuple_time(in, VIGIL_FIELD_TIME) != self->look.time)
        end_look(self);
    if (!self->gathered)
        VIGIL_TRY(begin_look(self, in));

    const Look *look = &self->look;
    VigilBox box = vigil_tuple_box(in, self->in.box), centre = box_centre(box);
    if (!(box.width >= 1 && box.height >= 1 && box_holds(look->bounds, centre)))
        return vigil_output_discard(out, in, "no plate");
    if (!vigil_zones_allow(look->zones, centre.x / look->bounds.width,
                           centre.y / look->bounds.height))
        return vigil_output_discard(out, in, "masked, or in no zone");
    if (self->detections->len == TRACKER_MAX_VISITS)
        return vigil_error_new("a frame can have at most %d plates", TRACKER_MAX_VISITS);
    Detection detection = {box, number_or(in, self->in.box_score, 1), read_of(self, in),
                           wholeness_of(box, look)};
    g_array_append_val(self->detections, detection);
    return nullptr;
}

static VigilError *tick(void *state, VigilTime time, VigilOutput *out) {
    Track *self = state;
    self->output = out;
    end_look(self);
    self->ticked = MAX(self->ticked, time);
    tracker_advance(self->tracker, time == VIGIL_TIME_END ? time : time - self->lead);
    return nullptr;
}

static VigilError *open_camera(void *state, VigilStage *stage, const char *camera) {
    Track *self = state;
    VisitRules rules = {self->sure, fmin(self->least_confidence, self->sure), self->gap,
                        self->longest_gap, self->caption_band};
    self->stage = stage;
    self->tracker = tracker_new(&rules, &(Listener){tell, fail, self});
    self->detections = g_array_new(FALSE, FALSE, sizeof(Detection));
    self->number = -1;
    self->ticked = VIGIL_TIME_START;
    return nullptr;
}

static void close_camera(void *state) {
    Track *self = state;
    tracker_free(self->tracker);
    g_array_unref(self->detections);
    vigil_tuple_unref(self->gathered);
}

const VigilOperator vigil_operator_track = {
    .name = "track",
    .summary = "Tie the plates read in single frames into one visit per vehicle",
    .concurrency = VIGIL_PER_CAMERA,
    .state_size = sizeof(Track),
    .options = options,
    .fields = fields,
    .outputs = outputs,
    .open = open_camera,
    .close = close_camera,
    .process = process,
    .tick = tick,
};
