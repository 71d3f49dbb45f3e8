/* An outbox stands between an alert sink and its receiver. It keeps each event on disk until it is
 * delivered: at least once, in order, under one id, through outages, restarts and `kill -9`.
 *
 * A sink is an operator with VIGIL_OUTBOX_SINK in its descriptor and a `VigilOutbox *` as the first
 * member of its state, made in `open` and freed in `close`. The outbox calls the sink's `deliver`
 * on a thread of its own. */
#ifndef VIGIL_OUTBOX_H
#define VIGIL_OUTBOX_H

#include <vigil/operator.h>

VIGIL_BEGIN_DECLS

typedef struct VigilOutbox VigilOutbox;

/* A member of the sink's state, which VIGIL_OUTBOX_OPTIONS() fills in. */
typedef struct {
    const char *folder;
    int64_t size;
    double deadline, timeout, linger;
} VigilOutboxOptions;

// clang-format off
#define VIGIL_OUTBOX_OPTION(State, options, member, key, KIND)                                     \
    .name = (key), .kind = VIGIL_KIND_##KIND,                                                      \
    .offset = VIGIL_MEMBER(State, options, VigilOutboxOptions) + offsetof(VigilOutboxOptions, member)

/* Rows for the sink's table of options. */
#define VIGIL_OUTBOX_OPTIONS(State, options)                                                       \
    {VIGIL_OUTBOX_OPTION(State, options, deadline, "deadline", DURATION),                          \
     .help = "Drop and log an event that is still undelivered after this long; 0 never does"},     \
    {VIGIL_OUTBOX_OPTION(State, options, timeout, "timeout", DURATION), .number = 10,              \
     .min = 0.01, .max = 86400, .help = "The time limit of one attempt"},                          \
    {VIGIL_OUTBOX_OPTION(State, options, linger, "linger", DURATION), .number = 6,                 \
     .help = "How long the end of a run waits for a receiver that takes nothing"},                 \
    {VIGIL_OUTBOX_OPTION(State, options, folder, "outbox", PATH),                                  \
     .help = "The folder for undelivered events; by default `vigil/outbox` in the XDG state "      \
             "folder"},                                                                            \
    {VIGIL_OUTBOX_OPTION(State, options, size, "outbox_size", SIZE), .number = 100e6,              \
     .min = 1e3, .max = 1e12,                                                                      \
     .help = "Past half of this, pictures are left out; past all of it, the oldest events go"}
// clang-format on

/* One attempt to deliver an event. Everything in it is borrowed for the call. */
typedef struct {
    const char *id;         /* the same on every attempt; only letters, digits, `_` and `-` */
    const char *json;       /* the tuple, without its blobs */
    const uint8_t *picture; /* a JPEG, or nullptr */
    size_t picture_length;
    bool test;      /* made up by `vigil run --test-alert` */
    double seconds; /* that the attempt may take */
    int cancel_fd;  /* becomes readable when the attempt should end at once */

    /* `deliver` may set these when it fails. */
    double retry_after; /* seconds that the receiver asked to be left alone */
    bool refused;       /* the receiver works but will not take this event, so others may pass it */
} VigilDelivery;

typedef struct {
    const VigilOutboxOptions *options; /* borrowed for the life of the outbox */
    /* With the stage's name it tells which backlog is this sink's. Leave out passwords, so that
     * mending one keeps the backlog. Only a hash of it is stored. */
    const char *destination;
    VigilField picture; /* the field with a frame to send along, or VIGIL_FIELD_NONE */
    /* Succeeds only once the receiver has the event. Calls never overlap. */
    VigilError *(*deliver)(void *data, VigilDelivery *delivery);
    void *data;
} VigilOutboxSpec;

/* Setup: the slot of the blob that the option `picture` names; none for nullptr or "none". */
VIGIL_API VigilError *vigil_outbox_picture_field(VigilStage *stage, const char *name,
                                                 VigilField *field);

/* Owned; call it in `open`. It copies `spec`, and starts on any backlog. Where the folder can't be
 * written it says so and uses memory. */
VIGIL_API VigilOutbox *vigil_outbox_new(VigilStage *stage, const VigilOutboxSpec *spec);

/* Any thread: the receiver is back, so try now. */
VIGIL_API void vigil_outbox_wake(VigilOutbox *outbox);

/* Call it in `close`. Cancels any attempt, and waits for `deliver` to return. */
VIGIL_API void vigil_outbox_free(VigilOutbox *outbox);

/* The hooks of a sink. `process` queues a tuple, but one whose `id` begins with "test-" is tried
 * once, at once, and never kept. `flush` makes the queue durable. `finish` waits a bounded time for
 * it to empty and says what is left; it fails if some of that is only in memory. */
VIGIL_API VigilError *vigil_outbox_process(void *state, const VigilTuple *in, VigilOutput *out);
VIGIL_API VigilError *vigil_outbox_flush(void *state);
VIGIL_API VigilError *vigil_outbox_finish(void *state, VigilOutput *out);

#define VIGIL_OUTBOX_SINK                                                                          \
    .sink = true, .blocking = true, .write_ahead = true, .process = vigil_outbox_process,          \
    .flush = vigil_outbox_flush, .finish = vigil_outbox_finish

VIGIL_END_DECLS

#endif
