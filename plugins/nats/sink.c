/* nats_sink: publishes a stream, with its schema, blobs and ticks, for a nats_source elsewhere. */
#include "parts.h"
#include "record.h"

#include <vigil/operator.h>

/* A camera with nothing to send says this often that its time moves on. */
constexpr VigilTime IDLE_TICK = VIGIL_SECOND / 2;

typedef struct {
    char *subject;
    Numbering numbering;
    VigilTime tick, sent_tick;
    bool owes_tick; /* a tuple has gone out since */
} Lane;

typedef struct {
    const char *url, *stream, *buffer;
    bool events;
    double keep_for, remember, patience;
    int64_t max_size, buffer_size;
    VigilField id;
    char *folder;
    Spool *spool;
    GHashTable *lanes; /* by camera */
} Sink;

static const VigilOption options[] = {
    {VIGIL_OPTION_TEXT(Sink, url, nullptr),
     .help = "NATS servers, separated by commas; by default NATS_URL, else this machine"},
    {VIGIL_OPTION_TEXT(Sink, stream, nullptr), .required = true,
     .help = "The JetStream stream, which is made if it is missing"},
    {VIGIL_OPTION_BOOL(Sink, events, false),
     .help = "Send no ticks, and store each `id` once, whichever nodes send it"},
    {VIGIL_OPTION_DURATION(Sink, keep_for, 24 * 3600), .min = 1, .max = 9e9,
     .help = "How long a new stream keeps messages"},
    {VIGIL_OPTION_SIZE(Sink, max_size, 1e9), .min = 1e6,
     .help = "The most that a new stream holds; past it the oldest messages go"},
    {VIGIL_OPTION_DURATION(Sink, remember, 600), .min = 1,
     .help = "How long a new stream drops the repeats of an `id`"},
    {VIGIL_OPTION_PATH(Sink, buffer),
     .help = "Where messages wait through an outage; by default in the XDG state folder"},
    {VIGIL_OPTION_SIZE(Sink, buffer_size, 10e9),
     .help = "The most that may wait; past it tuples fail"},
    {VIGIL_OPTION_DURATION(Sink, patience, 10),
     .help = "How long the end of a run waits for the servers"},
    {},
};

static const VigilFieldSpec fields[] = {
    {VIGIL_READS(Sink, id, TEXT), .optional = true,
     .help = "What tells a repeat, in a stream of events"},
    {},
};

static VigilError *setup(void *state, VigilStage *stage) {
    Sink *self = state;
    return check_address(stage, &self->url, self->stream);
}

static void free_lane(void *data) {
    Lane *lane = data;
    g_free(lane->subject);
    g_free(lane);
}

static VigilError *open_sink(void *state, VigilStage *stage, const char *camera) {
    Sink *self = state;
    self->lanes = g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, free_lane);
    g_autofree char *name = token_of(vigil_stage_name(stage));
    g_autofree char *leaf = g_strconcat(self->stream, ".", name, nullptr);
    self->folder = self->buffer
                       ? g_build_filename(self->buffer, leaf, nullptr)
                       : g_build_filename(g_get_user_state_dir(), "vigil", "nats", leaf, nullptr);
    SpoolSettings settings = {.name = vigil_stage_name(stage),
                              .urls = self->url,
                              .stream = self->stream,
                              .keep_for = self->keep_for,
                              .remember = self->remember,
                              .max_size = self->max_size,
                              .folder = self->folder,
                              .buffer_size = self->buffer_size};
    return spool_open(&settings, &self->spool);
}

static void close_sink(void *state) {
    Sink *self = state;
    spool_close(self->spool);
    g_hash_table_unref(self->lanes);
    g_free(self->folder);
}

static Lane *lane_of(Sink *self, const char *camera) {
    Lane *lane = g_hash_table_lookup(self->lanes, camera);
    if (!lane) {
        g_autofree char *prefix = stream_prefix(self->stream);
        lane = g_new(Lane, 1);
        *lane = (Lane){prefixed(prefix, *camera ? camera : "totals"), numbering_new(),
                       .tick = VIGIL_TIME_START, .sent_tick = VIGIL_TIME_START};
        g_hash_table_insert(self->lanes, (void *)camera, lane);
    }
    return lane;
}

static VigilError *send_record(Sink *self, Lane *lane, const VigilTuple *tuple) {
    VigilBlob *record = nullptr;
    VIGIL_TRY(record_encode(lane->tick, tuple, &record));
    /* Numbers let the reader notice a gap. An event goes under its own id, the same on every node.
     */
    const char *event = tuple && self->events ? vigil_tuple_text(tuple, self->id) : nullptr;
    g_autofree char *id = event ? token_of(event) : numbering_next(&lane->numbering);
    VigilError *error = parts_send(self->spool, lane->subject, id, record);
    vigil_blob_unref(record);
    lane->sent_tick = lane->tick;
    lane->owes_tick = tuple;
    return error;
}

static VigilError *process(void *state, const VigilTuple *in, VigilOutput *out) {
    return send_record(state, lane_of(state, vigil_output_camera(out)), in);
}

static VigilError *tick(void *state, VigilTime time, VigilOutput *out) {
    Sink *self = state;
    if (self->events)
        return nullptr;
    Lane *lane = lane_of(self, vigil_output_camera(out));
    lane->tick = time;
    bool is_due = time - IDLE_TICK >= lane->sent_tick && !spool_is_waiting(self->spool);
    if (!lane->owes_tick && !is_due && time != VIGIL_TIME_END)
        return nullptr;
    VigilError *error = send_record(self, lane, nullptr);
    if (time == VIGIL_TIME_END)
        g_hash_table_remove(self->lanes, vigil_output_camera(out));
    return error;
}

static VigilError *finish(void *state, VigilOutput *out) {
    Sink *self = state;
    return spool_drain(self->spool, self->patience);
}

const VigilOperator nats_sink = {
    .name = "nats_sink",
    .summary = "Publish a stream to NATS JetStream, buffering on disk through an outage",
    .sink = true,
    .blocking = true,
    .state_size = sizeof(Sink),
    .options = options,
    .fields = fields,
    .setup = setup,
    .open = open_sink,
    .close = close_sink,
    .process = process,
    .tick = tick,
    .finish = finish,
};
