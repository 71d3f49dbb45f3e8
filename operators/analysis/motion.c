/* motion: measures movement, and picks the frames and the places worth searching for plates.
 * Every choice follows from the frames and their times, so a replay makes the same ones. */
#include <glib.h>
#include <math.h>
#include <stdatomic.h>
#include <vigil/operator.h>

#include "background.h"
#include "thumbnail.h"

constexpr int MAX_HELD = 32;
constexpr int OPENING_SURVEYS = 2; /* a plate counts once it has been seen twice */
constexpr VigilTime REST_SURVEY_INTERVAL = 5 * VIGIL_SECOND;
constexpr VigilTime OUTAGE = 5 * VIGIL_SECOND;

/* Movement that is mostly on fresh ground has just begun or is fast, may soon be gone, and gets
 * extra looks. They are rationed, so that a storm cannot take them all the time. */
constexpr double MOSTLY_FRESH = 0.7;
constexpr VigilTime HURRY_INTERVAL = VIGIL_SECOND / 35;
constexpr double MAX_EXTRA_LOOKS = 12.0;
constexpr double EXTRA_LOOKS_A_SECOND = 2.0;

/* In the dark each frame is a noisy witness, and more of them are needed to settle a plate. */
constexpr int DARK = 50;
constexpr double DARK_LOOKS = 2.5;

/* A JPEG whose length changes by this share has probably changed its content. */
constexpr double TELLING_LENGTH_CHANGE = 0.03;

typedef struct {
    double sensitivity, look_rate, quiet_rate, recheck;
    VigilField frame, still, zones, motion, motion_box, look, look_box;
    VigilStage *stage;

    Background *background;
    VigilBlob *applied_zones;
    Movement movement;
    VigilTime arrived, measured, surveyed;
    uint64_t measured_length;
    double extra_looks;
    int surveys_due; /* looks at the whole picture */
    VigilTuple *held[MAX_HELD];
    int held_count;

    /* For `prepare`, which guesses the frames that will be measured. */
    _Atomic VigilTime frame_period;
    _Atomic double measuring_rate;
} Motion;

static const VigilOption options[] = {
    {VIGIL_OPTION_DOUBLE(Motion, sensitivity, 1), .min = 0.1, .max = 10,
     .help = "Above 1, fainter changes count as motion; below 1, only stronger ones"},
    {VIGIL_OPTION_DOUBLE(Motion, look_rate, 10), .min = 0.1, .max = 1000,
     .help = "Frames a second to measure and look at while something moves; a fast pass or a dark "
             "picture gets more"},
    {VIGIL_OPTION_DOUBLE(Motion, quiet_rate, 5), .min = 0.1, .max = 1000,
     .help = "JPEG frames a second to decode while nothing moves; the others are gone back over"},
    {VIGIL_OPTION_DURATION(Motion, recheck, 10), .min = 0.01, .max = 86400,
     .help = "Time between looks at the whole picture, whether or not anything moves"},
    {},
};

static const VigilFieldSpec fields[] = {
    {VIGIL_READS(Motion, frame, BLOB), .help = "The picture"},
    {VIGIL_READS(Motion, still, BOOL), .optional = true,
     .help = "A separate still, which is always looked at in full"},
    {VIGIL_READS(Motion, zones, BLOB), .optional = true, .help = "Where motion counts"},
    {VIGIL_ADDS(Motion, motion, DOUBLE),
     .help = "Share of the watched picture that moves, 0 to 1, as last measured; 1 for a still"},
    {VIGIL_ADDS(Motion, motion_box, BOX), .help = "Around what moves; null if nothing does"},
    {VIGIL_ADDS(Motion, look, BOOL), .help = "Whether this frame is worth searching for plates"},
    {VIGIL_ADDS(Motion, look_box, BOX), .help = "Where to search; null for everywhere"},
    {},
};

static VigilTime time_of(const VigilTuple *tuple) {
    return vigil_tuple_time(tuple, VIGIL_FIELD_TIME);
}

/* Time is cut into slots, `rate` to the second, and the first frame of each is measured. The
 * millisecond keeps rounded frame times on their side of the boundary. */
static bool starts_slot(VigilTime before, VigilTime time, double rate) {
    VigilTime length = VIGIL_SECOND / rate;
    return (before + 1000) / length != (time + 1000) / length;
}

static bool is_due(const Motion *self, VigilTime time, double rate) {
    /* A camera that runs at about this rate must not lose frames to jitter. */
    return starts_slot(self->measured, time, rate) ||
           time - self->measured >= 0.85 * VIGIL_SECOND / rate;
}

static bool is_active(const Motion *self) {
    return self->movement.amount > 0 || self->surveys_due > 0;
}

static double look_rate_now(const Motion *self) {
    bool moves_in_the_dark = self->movement.amount > 0 && self->movement.brightness < DARK;
    return self->look_rate * (moves_in_the_dark ? DARK_LOOKS : 1);
}

static void set_box(VigilTuple *tuple, VigilField field, VigilBox box) {
    if (box.width > 0)
        vigil_tuple_set_box(tuple, field, box);
}

static VigilError *emit(const Motion *self, const VigilTuple *in, const Movement *movement,
                        bool look, VigilOutput *out) {
    VigilTuple *result = vigil_output_derive(out, in);
    vigil_tuple_set_double(result, self->motion, movement->amount);
    set_box(result, self->motion_box, movement->box);
    vigil_tuple_set_bool(result, self->look, look);
    if (look)
        set_box(result, self->look_box, movement->look_box);
    return vigil_output_emit(out, result);
}

/* Starts afresh after a change of size, and follows a change of zones. */
static void adapt(Motion *self, const VigilTuple *in, const VigilImage *thumbnail) {
    bool restart = !self->background || !background_fits(self->background, thumbnail);
    if (restart) {
        background_free(self->background);
        self->background = background_new(thumbnail, self->sensitivity);
        self->measured = time_of(in);
    }
    VigilBlob *zones = vigil_tuple_blob(in, self->zones);
    if (restart || zones != self->applied_zones) {
        vigil_blob_unref(self->applied_zones);
        self->applied_zones = vigil_blob_ref(zones);
        background_set_zones(self->background, vigil_zones_of(zones));
        self->surveys_due = OPENING_SURVEYS;
    }
}

static VigilError *measure(Motion *self, const VigilTuple *in, VigilOutput *out) {
    VigilBlob *frame = vigil_tuple_blob(in, self->frame);
    VigilImage thumbnail;
    VIGIL_TRY(thumbnail_of(frame, &thumbnail));
    adapt(self, in, &thumbnail);
    VigilTime time = time_of(in);
    double seconds = fmax(time - self->measured, 0) / VIGIL_SECOND;
    Movement before = self->movement;
    self->movement = background_compare(self->background, &thumbnail);
    background_learn(self->background, seconds);
    self->measured = time;
    self->measured_length = vigil_blob_length(frame);
    self->extra_looks = fmin(self->extra_looks + seconds * EXTRA_LOOKS_A_SECOND, MAX_EXTRA_LOOKS);

    /* A look as things come to rest tells `track` what has stayed and what has gone. */
    bool came_to_rest = before.amount > 0 && self->movement.amount == 0;
    bool survey = self->surveys_due > 0 || time - self->surveyed >= self->recheck * VIGIL_SECOND ||
                  (came_to_rest && time - self->surveyed >= REST_SURVEY_INTERVAL);
    Movement shown = self->movement;
    if (came_to_rest)
        shown.look_box = before.look_box;
    if (survey) {
        self->surveys_due = MAX(self->surveys_due - 1, 0);
        self->surveyed = time;
        shown.look_box = (VigilBox){};
    }
    double rate = is_active(self) ? look_rate_now(self) : self->quiet_rate;
    atomic_store_explicit(&self->measuring_rate, rate, memory_order_relaxed);
    return emit(self, in, &shown, survey || came_to_rest || shown.amount > 0, out);
}

static bool take_extra_look(Motion *self, VigilTime time) {
    if (time - self->measured < HURRY_INTERVAL || self->extra_looks < 1)
        return false;
    self->extra_looks--;
    return true;
}

static VigilError *measure_if_due(Motion *self, const VigilTuple *in, bool hurry,
                                  VigilOutput *out) {
    VigilTime time = time_of(in);
    if (is_due(self, time, look_rate_now(self)) || (hurry && take_extra_look(self, time)))
        return measure(self, in, out);
    return emit(self, in, &self->movement, false, out);
}

static void release_held(Motion *self, bool go_back, VigilOutput *out) {
    for (int i = 0; i < self->held_count; i++) {
        const VigilTuple *tuple = self->held[i];
        vigil_stage_report(self->stage, go_back ? measure_if_due(self, tuple, true, out)
                                                : emit(self, tuple, &self->movement, false, out));
        vigil_tuple_unref(self->held[i]);
    }
    self->held_count = 0;
    vigil_output_hold(out, VIGIL_TIME_END);
}

/* Measures `in`, and first the frames held before it if it shows that something has happened. */
static VigilError *probe(Motion *self, const VigilTuple *in, VigilOutput *out) {
    if (self->held_count > 0) {
        VigilImage thumbnail;
        VIGIL_TRY(thumbnail_of(vigil_tuple_blob(in, self->frame), &thumbnail));
        bool happened = !background_fits(self->background, &thumbnail) ||
                        background_compare(self->background, &thumbnail).amount > 0;
        release_held(self, happened, out);
    }
    return measure(self, in, out);
}

/* No later frame will tell whether the held ones matter, so the last of them has to. */
static void probe_last_held(Motion *self, VigilOutput *out) {
    if (self->held_count == 0)
        return;
    VigilTuple *last = self->held[--self->held_count];
    vigil_stage_report(self->stage, probe(self, last, out));
    vigil_tuple_unref(last);
    release_held(self, true, out);
}

static bool can_wait(const Motion *self, const VigilBlob *frame, VigilTime time) {
    double change = fabs((double)vigil_blob_length(frame) - (double)self->measured_length);
    bool telling = change > TELLING_LENGTH_CHANGE * self->measured_length &&
                   time - self->measured >= VIGIL_SECOND / self->look_rate;
    return self->held_count < MAX_HELD && !telling && !is_due(self, time, self->quiet_rate);
}

static VigilError *process(void *state, const VigilTuple *in, VigilOutput *out) {
    Motion *self = state;
    VigilBlob *frame = vigil_tuple_blob(in, self->frame);
    if (!frame || vigil_tuple_bool(in, self->still)) {
        probe_last_held(self, out);
        return emit(self, in, &(Movement){.amount = frame ? 1 : 0}, frame != nullptr, out);
    }
    VigilTime time = time_of(in), period = time - self->arrived;
    self->arrived = time;
    atomic_store_explicit(&self->frame_period, period, memory_order_relaxed);
    if (!self->background || period < 0 || period > OUTAGE) {
        probe_last_held(self, out);
        self->surveys_due = OPENING_SURVEYS;
        return measure(self, in, out);
    }
    /* A decoded frame is cheap to measure and dear to hold; a JPEG is the opposite. */
    if (is_active(self) || frame_is_decoded(frame)) {
        probe_last_held(self, out);
        return measure_if_due(self, in, self->movement.fresh > MOSTLY_FRESH, out);
    }
    if (!can_wait(self, frame, time))
        return probe(self, in, out);
    self->held[self->held_count++] = vigil_tuple_ref(in);
    vigil_output_hold(out, time_of(self->held[0]));
    return nullptr;
}

static void prepare(const void *state, const VigilTuple *in) {
    const Motion *self = state;
    VigilBlob *frame = vigil_tuple_blob(in, self->frame);
    if (!frame || frame_is_decoded(frame) || vigil_tuple_bool(in, self->still))
        return;
    VigilTime time = time_of(in);
    VigilTime period = atomic_load_explicit(&self->frame_period, memory_order_relaxed);
    double rate = atomic_load_explicit(&self->measuring_rate, memory_order_relaxed);
    VigilImage thumbnail;
    if (starts_slot(time - period, time, rate))
        vigil_error_free(thumbnail_of(frame, &thumbnail));
}

static VigilError *tick(void *state, VigilTime time, VigilOutput *out) {
    Motion *self = state;
    if (time > self->arrived + (VigilTime)(2 * VIGIL_SECOND / self->quiet_rate))
        probe_last_held(self, out);
    return nullptr;
}

static VigilError *open_camera(void *state, VigilStage *stage, const char *camera) {
    Motion *self = state;
    self->stage = stage;
    self->extra_looks = MAX_EXTRA_LOOKS;
    atomic_init(&self->measuring_rate, self->quiet_rate);
    return nullptr;
}

static void close_camera(void *state) {
    Motion *self = state;
    for (int i = 0; i < self->held_count; i++)
        vigil_tuple_unref(self->held[i]);
    background_free(self->background);
    vigil_blob_unref(self->applied_zones);
}

const VigilOperator vigil_operator_motion = {
    .name = "motion",
    .summary = "Measure movement against a learned background, and pick the frames to look at",
    .concurrency = VIGIL_PER_CAMERA,
    .state_size = sizeof(Motion),
    .options = options,
    .fields = fields,
    .open = open_camera,
    .close = close_camera,
    .prepare = prepare,
    .process = process,
    .tick = tick,
};
