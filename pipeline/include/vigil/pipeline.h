/* Pipelines: load a config, run it, and watch its counters. One thread loads, starts, reloads and
 * frees a pipeline; calls marked "any thread" may overlap with those. */
#ifndef VIGIL_PIPELINE_H
#define VIGIL_PIPELINE_H

#include <vigil/registry.h>

VIGIL_BEGIN_DECLS

/* All zero gives the defaults. */
typedef struct {
    int threads;        /* workers; 0 takes the config's number, else one for each core */
    bool explain;       /* log why each discarded tuple was discarded */
    bool without_sinks; /* check the sinks but do not run them, so that a test alerts nobody */
    bool standby; /* sources wait for vigil_pipeline_activate(), and only a stop ends the run */
} VigilSettings;

/* Checks all of `config` and sets up its stages; nothing runs yet. Takes `config`, also on failure.
 * `*pipeline` is owned, and borrows `registry`. `settings` may be nullptr. */
VIGIL_API VigilError *vigil_pipeline_new(VigilRegistry *registry, VigilNode *config,
                                         const VigilSettings *settings, VigilPipeline **pipeline);

/* Stops and waits first, if it runs. */
VIGIL_API void vigil_pipeline_free(VigilPipeline *pipeline);

/* On a worker; calls never overlap, and each camera's come in order. `tuple` is borrowed. */
typedef void (*VigilListener)(void *data, const VigilTuple *tuple);

/* Before the start: gives `listener` the tuples of a stream, "STAGE" or "STAGE.OUTPUT". */
VIGIL_API VigilError *vigil_pipeline_listen(VigilPipeline *pipeline, const char *stream,
                                            VigilListener listener, void *data);

/* Opens the stages and starts the sources. A pipeline runs once. */
VIGIL_API VigilError *vigil_pipeline_start(VigilPipeline *pipeline);

/* Any thread: asks the sources to end. What they emitted still runs, and open windows close. */
VIGIL_API void vigil_pipeline_stop(VigilPipeline *pipeline);

/* Waits until every source has ended and every stage has finished, for at most `seconds`, or for
 * ever if that is negative. False if it still runs. */
VIGIL_API bool vigil_pipeline_wait(VigilPipeline *pipeline, double seconds);

/* Switches a running pipeline to `config`, which it takes. A stage whose options and input fields
 * are unchanged keeps running, with its state. After an error the old config still runs. */
VIGIL_API VigilError *vigil_pipeline_reload(VigilPipeline *pipeline, VigilNode *config);

/* Starts a source of a running standby pipeline, or stops it and puts it on standby again. A finite
 * source that is stopped leaves its open windows unreported, for whoever runs it next. */
VIGIL_API VigilError *vigil_pipeline_activate(VigilPipeline *pipeline, const char *stage,
                                              bool active);

/* Borrowed until a reload: the state that `setup` left for a stage, or nullptr unless the stage
 * runs this operator. It lets an operator offer calls of its own to the program around it. */
VIGIL_API void *vigil_pipeline_state(VigilPipeline *pipeline, const char *stage,
                                     const VigilOperator *expected);

/* Instead of a start: offers each sink one tuple of its input's schema. `fill` sets the fields, or
 * returns false to pass that sink over. Failures are counted as in a run. */
typedef bool (*VigilFiller)(void *data, const char *stage, VigilTuple *tuple);
VIGIL_API void vigil_pipeline_try_sinks(VigilPipeline *pipeline, VigilFiller fill, void *data);

typedef struct {
    const char *name;
    const VigilSchema *schema;
    const char *const *readers; /* stage names, ended by nullptr */
} VigilStreamStatus;

typedef struct {
    const char *name;
    const VigilOperator *op;
    const VigilStreamStatus *outputs; /* the last is `errors` */
    int output_count;
    uint64_t received, emitted, discarded, shed, failed;
    double seconds;         /* spent in its hooks; 0 for a source */
    const char *last_error; /* or nullptr */
} VigilStageStatus;

typedef struct {
    const char *id;
    const char *stage;
    bool live;
    uint64_t frames, shed;
    double silent_seconds; /* since its last frame, or since it began */
} VigilCameraStatus;

typedef struct {
    const VigilStageStatus *stages; /* each after those that it reads */
    int stage_count;
    const VigilCameraStatus *cameras; /* those that have not ended */
    int camera_count;
    uint64_t frames, failed; /* totals */
    uint64_t bytes_in_flight;
    double seconds;  /* since the start */
    double progress; /* from 0 to 1; negative if a source does not say */
} VigilStatus;

/* Any thread. Owned: the graph and its counters at this moment. */
VIGIL_API VigilStatus *vigil_pipeline_status(VigilPipeline *pipeline);
VIGIL_API void vigil_status_free(VigilStatus *status);

VIGIL_END_DECLS

#endif
