#ifndef VIGIL_ENGINE_PIPELINE_H
#define VIGIL_ENGINE_PIPELINE_H

#include "engine/scheduler.h"

typedef struct {
    char *stream;
    VigilListener listener;
    void *data;
} Listener;

struct VigilPipeline {
    Environment environment;
    bool without_sinks;
    GArray *listeners; /* to attach again after a reload */
    Graph *graph;      /* changes only under the scheduler's lock */
    Scheduler scheduler;
    pthread_t supervisor;
    bool has_supervisor;

    /* Under the scheduler's lock. */
    enum {
        PIPELINE_NEW,
        PIPELINE_RUNNING,
        PIPELINE_CHANGING,
        PIPELINE_CLOSING,
        PIPELINE_ENDED
    } phase;
    bool stopping;
    int64_t started_at, ended_at;
    uint64_t retired_frames, retired_failures; /* of stages that reloads removed */
};

/* lifecycle.c. "Locked" calls need the scheduler's lock held; the others need it free. `kept` is
 * the graph whose stages are left alone, or nullptr for none. */
VigilError *open_stage(Scheduler *scheduler, VigilStage *stage);
void close_stage(Scheduler *scheduler, VigilStage *stage);
/* Opens those that are not open yet. */
VigilError *open_stages(Scheduler *scheduler, const Graph *graph);
void close_stages(Scheduler *scheduler, const Graph *graph, const Graph *kept);
bool leaves(const VigilStage *stage, const Graph *kept);
void interrupt_sources(const Graph *graph, const Graph *kept);
/* Locked. True once they have all ended. */
bool reap_sources(const Graph *graph, const Graph *kept);
/* Locked, and with no frames entering: lets stages close their windows, and then closes them. */
void retire_stages(Scheduler *scheduler, const Graph *kept);

#endif
