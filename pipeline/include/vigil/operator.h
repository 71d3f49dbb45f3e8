/* Operators: the sources, analyses, decisions and sinks that a config strings together.
 *
 * The engine zeroes `state_size` bytes, fills in the options and field slots, and calls `setup`.
 * Each instance starts as a copy of that state, so what `setup` made is shared and read-only.
 * Calls on one instance never overlap, so an operator needs no locks. */
#ifndef VIGIL_OPERATOR_H
#define VIGIL_OPERATOR_H

#include <vigil/frame.h>
#include <vigil/log.h>
#include <vigil/option.h>
#include <vigil/output.h>
#include <vigil/source.h>
#include <vigil/stage.h>

VIGIL_BEGIN_DECLS

typedef enum {
    VIGIL_SINGLE,     /* one instance; each camera's tuples come in order */
    VIGIL_PER_CAMERA, /* an instance for each camera, in order */
    VIGIL_STATELESS,  /* as many instances as run at once; tuples in any order, and no ticks */
} VigilConcurrency;

/* A field that an operator reads or adds. A table of them ends with {0}. */
typedef struct {
    const char *name;
    VigilType type;
    size_t offset; /* of the VigilField that receives its slot */
    bool added;
    bool optional;      /* a field that is read may be missing: its slot is VIGIL_FIELD_NONE */
    int output;         /* the output that an added field is on */
    const char *option; /* a text option that gives the field another name */
    const char *help;
} VigilFieldSpec;

/* Each begins a row: {VIGIL_ADDS(Dark, dark, BOOL), .help = "..."}. The `_AS` forms are for a
 * member that is not named as its field is. */
#define VIGIL_READS_AS(State, member, field, TYPE)                                                 \
    .name = (field), .type = VIGIL_TYPE_##TYPE, .offset = VIGIL_MEMBER(State, member, VigilField)
#define VIGIL_ADDS_AS(State, member, field, TYPE)                                                  \
    VIGIL_READS_AS(State, member, field, TYPE), .added = true
#define VIGIL_READS(State, member, TYPE) VIGIL_READS_AS(State, member, #member, TYPE)
#define VIGIL_ADDS(State, member, TYPE) VIGIL_ADDS_AS(State, member, #member, TYPE)

/* A table of outputs ends with {0}. A config reads the first as STAGE, and any as STAGE.NAME. Every
 * stage also has STAGE.errors: each tuple that failed, with the field `error`. */
typedef struct {
    const char *name;
    const char *help;
    bool own_schema; /* begins with only the base fields, as a source's outputs always do */
} VigilOutputSpec;

/* This struct only grows at its end. Zero always means "not provided". */
typedef struct {
    const char *name;
    const char *summary;
    VigilConcurrency concurrency;
    bool sink;     /* it has no outputs */
    bool blocking; /* it waits for disks or peers, so it gets a thread of its own; not stateless */
    size_t state_size;
    const VigilOption *options;
    const VigilFieldSpec *fields;
    const VigilOutputSpec
        *outputs; /* nullptr: one, named "out", that begins with the input's fields */

    /* Once, on the loading thread. `vigil check` runs it too, so it may read but must not write,
     * lock, listen or connect. `teardown` follows even if it fails. */
    VigilError *(*setup)(void *state, VigilStage *stage);
    void (*teardown)(void *state);

    /* Once for each instance; a single one opens before the first frame. `camera` is nullptr unless
     * the instance is per camera. `close` follows even if `open` fails. */
    VigilError *(*open)(void *state, VigilStage *stage, const char *camera);
    void (*close)(void *state);

    /* Lets an ordered operator do costly work for `in` on any core before its turn, such as asking
     * for a view. It overlaps with the instance's other calls, so it may read only atomics and what
     * no longer changes. It may be skipped, and must not affect results. */
    void (*prepare)(const void *state, const VigilTuple *in);

    /* On a worker. `in` is borrowed: take a reference to keep it. An error fails only this tuple.
     */
    VigilError *(*process)(void *state, const VigilTuple *in, VigilOutput *out);

    /* On a worker, after the tuples up to `time`, even if all were discarded on the way here.
     * VIGIL_TIME_END says that the camera has ended. */
    VigilError *(*tick)(void *state, VigilTime time, VigilOutput *out);

    /* For a blocking operator, on its thread, after a run of tuples: makes them durable. They count
     * as handled only once it returns, so that one sync can serve many. */
    VigilError *(*flush)(void *state);

    /* On a worker, after the instance's last tick. Not for a stateless operator. */
    VigilError *(*finish)(void *state, VigilOutput *out);

    /* Makes the operator a source. It has a thread of its own, and returns when its input ends or
     * it is told to stop. An error ends this source alone. */
    VigilError *(*run)(void *state, VigilSource *source);

    /* From another thread, at any time between `open` and `close`: makes a blocked `run` return.
     * Not needed if `run` blocks only in the calls of <vigil/source.h>. */
    void (*interrupt)(void *state);

    /* For a blocking sink: the stages below it in the config get a tuple only once this one has
     * flushed it, so that an alert that was printed is also one that a kill cannot lose. */
    bool write_ahead;
} VigilOperator;

VIGIL_END_DECLS

#endif
