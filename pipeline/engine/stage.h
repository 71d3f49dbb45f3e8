/* One stage: an operator with its options, schemas, instances and counters. It knows nothing of the
 * graph around it, so that a reload can move it into another and a harness can run it alone. */
#ifndef VIGIL_ENGINE_STAGE_H
#define VIGIL_ENGINE_STAGE_H

#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>
#include <vigil/registry.h>

enum { MAX_OUTPUTS = 64 }; /* with `errors`; one bit each in a mask */

/* What all stages of a pipeline share. */
typedef struct {
    VigilRegistry *registry;
    VigilPipeline *pipeline;
    int threads;
    bool explain;
} Environment;

typedef struct {
    char *name;
    VigilSchema *schema;
    bool own_schema;
} Port;

typedef struct {
    bool unflushed;
    max_align_t state[];
} Instance;

struct VigilStage {
    int references; /* from graphs, on the loading thread */
    char *name;
    const VigilOperator *op;
    const Environment *environment;
    VigilNode *config;
    void *state; /* as `setup` left it */
    bool is_set_up;
    bool batch;

    VigilSchema *input;
    Port outputs[MAX_OUTPUTS]; /* the last in use is `errors` */
    int output_count;
    VigilField error_field;

    _Atomic uint64_t received, emitted, discarded, shed, failed, nanoseconds;

    pthread_mutex_t lock; /* for the next three */
    char *last_error;
    int64_t last_error_logged;
    GPtrArray *spare_instances;      /* of a stateless operator */
    _Atomic(Instance *) first_spare; /* the usual one, which needs no lock */

    /* The rest is the running pipeline's. */
    bool is_open;
    bool retiring;    /* the next job to pass is its last */
    Instance *single; /* of a single operator or a source */
    pthread_mutex_t single_lock;
    struct BlockingThread *thread;
    VigilSource *source;
};

/* `*stage` is owned, and set up. `input` is nullptr for a source. */
VigilError *stage_new(const char *name, const VigilOperator *op, const VigilNode *config,
                      const VigilSchema *input, const Environment *environment, VigilStage **stage);
void stage_unref(VigilStage *stage);

/* Fills `state` from a stage's map, whose `operator` and `from` are the graph's. */
VigilError *stage_bind_options(const VigilOperator *op, const VigilNode *config, void *state);

/* A nullptr `name` is the first output. */
VigilError *stage_find_output(const VigilStage *stage, const char *name, int *index);

/* `*instance` is owned, and open. */
VigilError *instance_open(VigilStage *stage, const char *camera, Instance **instance);
void instance_flush(VigilStage *stage, Instance *instance);
void instance_close(VigilStage *stage, Instance *instance);

/* Lends an instance of a stateless operator, opening one if all are busy. */
VigilError *instance_borrow(VigilStage *stage, Instance **instance);
void instance_return(VigilStage *stage, Instance *instance);
void stage_close_spares(VigilStage *stage);

/* Takes `error`: reports it as the failure of this tuple, naming where the tuple came from. */
void stage_report_tuple(VigilStage *stage, const VigilTuple *tuple, VigilError *error);

/* Owned: "gate.mp4 frame 12", or the camera and time. */
char *describe_tuple(const VigilTuple *tuple);

static inline void count(_Atomic uint64_t *counter, uint64_t amount) {
    atomic_fetch_add_explicit(counter, amount, memory_order_relaxed);
}

#endif
