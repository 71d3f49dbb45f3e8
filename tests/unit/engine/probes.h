/* Small operators that show what the engine does, and a rig that runs them. */
#ifndef VIGIL_TEST_PROBES_H
#define VIGIL_TEST_PROBES_H

#include "support.h"

#include <stdatomic.h>
#include <vigil/pipeline.h>

/* What the probes have seen since the rig was built. */
typedef struct {
    atomic_int blobs_alive, most_blobs_alive;
    atomic_int blobs_copied;    /* that reached a `record` at another address than they left */
    atomic_int broken_promises; /* overlapping calls, or a tuple older than a tick */
    atomic_int opened, closed;
    atomic_int flushed, acknowledged, acknowledged_early;
    atomic_bool stalled; /* set by a test: stages with `stalls: true` wait until it is cleared */
} Seen;
extern Seen seen;

/* `numbers`, `work`, `sum`, `slow_sum`, `record` and `slow_record`: see probes.c. */
extern const VigilPlugin probes;

/* Appends to the log of one stage and camera. */
void log_entry(const char *stage, const char *camera, const char *format, ...) VIGIL_PRINTF(3, 4);

typedef struct {
    VigilRegistry *registry;
    VigilPipeline *pipeline;
} Rig;

VigilError *rig_new(Rig *rig, const char *yaml, int threads);
VigilError *rig_reload(Rig *rig, const char *yaml);
/* Also checks that nothing leaked or broke a promise. */
void rig_free(Rig *rig);

/* Builds, runs to the end and frees. The logs remain. */
void rig_run(const char *yaml, int threads);

/* Owned: the log of "STAGE/CAMERA", or all of them in order for nullptr. */
char *rig_log(const char *name);
void assert_log(const char *name, const char *expected);

/* The counters of a stage, without its pointers. */
VigilStageStatus rig_counters(const Rig *rig, const char *stage);

#define WAIT_UNTIL(condition)                                                                      \
    for (int waited = 0; !(condition); g_usleep(1000))                                             \
    assert_true(++waited < 60000)

#endif
