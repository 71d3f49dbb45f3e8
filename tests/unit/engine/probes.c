#include "probes.h"

#include <inttypes.h>

Seen seen;

static void dawdle(int64_t most_microseconds, int64_t seed) {
    if (most_microseconds && seed * 7919 % 5 == 0)
        g_usleep(seed * 104729 % most_microseconds);
}

/* numbers: `n` counts from 1, one a second, for each of its cameras. */
typedef struct {
    const char *const *cameras;
    int64_t count, bytes;
    double interval;
    bool live, lingers, acknowledges, fails, batch;
    VigilField n, payload;
} Numbers;

static VigilError *setup_numbers(void *state, VigilStage *stage) {
    if (((Numbers *)state)->batch)
        vigil_stage_set_batch(stage);
    return nullptr;
}

static void release_payload(void *bytes) {
    seen.blobs_alive--;
    g_free(bytes);
}

/* Its bytes begin with their own address, so that a copy gives itself away. */
static VigilBlob *new_payload(size_t length) {
    void **bytes = g_malloc0(length);
    bytes[0] = bytes;
    int alive = ++seen.blobs_alive, most = seen.most_blobs_alive;
    while (alive > most && !atomic_compare_exchange_weak(&seen.most_blobs_alive, &most, alive))
        continue;
    return vigil_blob_wrap(nullptr, bytes, length, release_payload, bytes);
}

static void acknowledge(void *n) {
    seen.acknowledged_early +=
        seen.flushed < GPOINTER_TO_INT(n) || seen.acknowledged + 1 != GPOINTER_TO_INT(n);
    seen.acknowledged++;
}

static VigilError *run_numbers(void *state, VigilSource *source) {
    const Numbers *self = state;
    for (int n = 1; n <= self->count && vigil_source_wait(source, self->interval); n++) {
        for (const char *const *id = self->cameras; *id; id++) {
            VigilCameraInfo info = {*id,   "Asia/Tokyo",
                                    true,  35.5,
                                    139.5, self->live ? VIGIL_PACE_LIVE : VIGIL_PACE_FILE};
            VigilCamera *camera;
            VIGIL_TRY(vigil_source_camera(source, &info, &camera));
            VigilTuple *tuple = vigil_camera_tuple(camera, 0, n * VIGIL_SECOND);
            VigilBlob *payload = new_payload(self->bytes);
            vigil_tuple_set_int(tuple, self->n, n);
            vigil_tuple_set_blob(tuple, self->payload, payload);
            vigil_blob_unref(payload);
            vigil_camera_emit(camera, tuple);
            if (self->acknowledges)
                vigil_camera_when_done(camera, acknowledge, GINT_TO_POINTER(n));
        }
    }
    while (self->lingers && vigil_source_wait(source, 60))
        continue;
    return self->fails ? vigil_error_new("the cable came out") : nullptr;
}

static const VigilOperator numbers = {
    .name = "numbers",
    .state_size = sizeof(Numbers),
    .options =
        (const VigilOption[]){
            {VIGIL_OPTION_LIST(Numbers, cameras), .required = true},
            {VIGIL_OPTION_INT(Numbers, count, 3), .max = 1e9},
            {VIGIL_OPTION_SIZE(Numbers, bytes, 8), .min = 8},
            {VIGIL_OPTION_DURATION(Numbers, interval, 0)},
            {VIGIL_OPTION_BOOL(Numbers, live, false)},
            {VIGIL_OPTION_BOOL(Numbers, lingers, false)},
            {VIGIL_OPTION_BOOL(Numbers, acknowledges, false)},
            {VIGIL_OPTION_BOOL(Numbers, fails, false)},
            {VIGIL_OPTION_BOOL(Numbers, batch, false)},
            {},
        },
    .fields = (const VigilFieldSpec[]){{VIGIL_ADDS(Numbers, n, INT)},
                                       {VIGIL_ADDS(Numbers, payload, BLOB)},
                                       {}},
    .setup = setup_numbers,
    .run = run_numbers,
};

/* The other probes share a state, and all check that calls on an instance never overlap. */
typedef struct {
    int64_t drop, fail, copies, every, delay;
    bool stalls, ticks, unopenable;
    const char *name;
    VigilField n, payload;
    atomic_bool busy;
    int64_t total, unflushed;
    VigilTime first_held, last_tick;
} Probe;

static const VigilOption probe_options[] = {
    {VIGIL_OPTION_INT(Probe, drop, 0)},
    {VIGIL_OPTION_INT(Probe, fail, 0)},
    {VIGIL_OPTION_INT(Probe, copies, 1)},
    {VIGIL_OPTION_INT(Probe, every, 3)},
    {VIGIL_OPTION_INT(Probe, delay, 0)},
    {VIGIL_OPTION_BOOL(Probe, stalls, false)},
    {VIGIL_OPTION_BOOL(Probe, ticks, false)},
    {VIGIL_OPTION_BOOL(Probe, unopenable, false)},
    {},
};

static VigilError *open_probe(void *state, VigilStage *stage, const char *camera) {
    Probe *self = state;
    self->name = vigil_stage_name(stage);
    seen.opened++;
    return self->unopenable ? vigil_error_new("the port is taken") : nullptr;
}

static void close_probe(void *state) {
    seen.closed++;
}

/* Gives the tuple's `n`, having been as slow as asked. */
static int64_t take(Probe *self, const VigilTuple *in) {
    int64_t n = vigil_tuple_int(in, self->n);
    seen.broken_promises += atomic_exchange(&self->busy, true);
    dawdle(self->delay, n);
    while (self->stalls && seen.stalled)
        g_usleep(200);
    self->busy = false;
    return n;
}

/* work: fails or drops multiples, and sends odd numbers to a second output if that is read. */
static VigilError *process_work(void *state, const VigilTuple *in, VigilOutput *out) {
    Probe *self = state;
    int64_t n = take(self, in);
    if (self->fail && n % self->fail == 0)
        return vigil_error_new("%" PRId64 " is unlucky", n);
    if (self->drop && n % self->drop == 0)
        return nullptr;
    VigilOutput *odd = vigil_output_select(out, 1);
    for (int i = 0; i < self->copies; i++)
        VIGIL_TRY(vigil_output_pass(n % 2 && vigil_output_is_read(odd) ? odd : out, in));
    return nullptr;
}

/* sum: adds up a window of `every` seconds, and emits it under the time of its first tuple. */
static VigilError *process_sum(void *state, const VigilTuple *in, VigilOutput *out) {
    Probe *self = state;
    VigilTime time = vigil_tuple_time(in, VIGIL_FIELD_TIME);
    seen.broken_promises += time < self->last_tick;
    self->first_held = self->total ? MIN(self->first_held, time) : time;
    self->total += take(self, in);
    vigil_output_hold(out, self->first_held);
    return nullptr;
}

static VigilError *tick_sum(void *state, VigilTime time, VigilOutput *out) {
    Probe *self = state;
    seen.broken_promises += time < self->last_tick;
    self->last_tick = time;
    if (!self->total || time < self->first_held + (self->every - 1) * VIGIL_SECOND)
        return nullptr;
    VigilTuple *sum = vigil_output_new(out, self->first_held);
    vigil_tuple_set_int(sum, self->n, self->total);
    self->total = 0;
    vigil_output_hold(out, VIGIL_TIME_END);
    return vigil_output_emit(out, sum);
}

/* record: logs each `n`, and if asked each tick as "@SECONDS". */
static VigilError *process_record(void *state, const VigilTuple *in, VigilOutput *out) {
    Probe *self = state;
    log_entry(self->name, vigil_output_camera(out), "%" PRId64, take(self, in));
    self->unflushed++;
    const uint8_t *bytes;
    if (vigil_tuple_has(in, self->payload) && !vigil_tuple_is_null(in, self->payload)) {
        VIGIL_TRY(vigil_blob_bytes(vigil_tuple_blob(in, self->payload), &bytes));
        seen.blobs_copied += *(const void *const *)bytes != bytes;
    }
    return nullptr;
}

static VigilError *tick_record(void *state, VigilTime time, VigilOutput *out) {
    const Probe *self = state;
    if (self->ticks && time == VIGIL_TIME_END)
        log_entry(self->name, vigil_output_camera(out), "@end");
    else if (self->ticks)
        log_entry(self->name, vigil_output_camera(out), "@%" PRId64, time / VIGIL_SECOND);
    return nullptr;
}

static VigilError *flush_record(void *state) {
    Probe *self = state;
    seen.flushed += (int)self->unflushed;
    self->unflushed = 0;
    return nullptr;
}

static VigilError *finish_record(void *state, VigilOutput *out) {
    log_entry(((Probe *)state)->name, "finished", "yes");
    return nullptr;
}

static const VigilFieldSpec reads[] = {
    {VIGIL_READS(Probe, n, INT)}, {VIGIL_READS(Probe, payload, BLOB), .optional = true}, {}};
static const VigilOutputSpec work_outputs[] = {{"out"}, {"odd"}, {}};

#define PROBE(NAME)                                                                                \
    .name = (NAME), .state_size = sizeof(Probe), .options = probe_options, .fields = reads,        \
    .open = open_probe, .close = close_probe
#define SUM(NAME)                                                                                  \
    PROBE(NAME), .concurrency = VIGIL_PER_CAMERA, .process = process_sum, .tick = tick_sum
#define RECORD(NAME)                                                                               \
    PROBE(NAME), .sink = true, .process = process_record, .tick = tick_record,                     \
        .finish = finish_record

const VigilPlugin probes = {
    .abi = VIGIL_ABI,
    .name = "probes",
    .operators =
        (const VigilOperator *const[]){
            &numbers,
            &(const VigilOperator){PROBE("work"), .concurrency = VIGIL_STATELESS,
                                   .outputs = work_outputs, .process = process_work},
            &(const VigilOperator){SUM("sum")},
            &(const VigilOperator){SUM("slow_sum"), .blocking = true},
            &(const VigilOperator){RECORD("record")},
            &(const VigilOperator){RECORD("slow_record"), .blocking = true, .flush = flush_record},
            nullptr,
        },
};
