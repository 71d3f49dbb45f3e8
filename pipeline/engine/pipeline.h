#ifndef VIGIL_ENGINE_PIPELINE_H
#define VIGIL_ENGINE_PIPELINE_H

#include "engine/scheduler.h"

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
        PIPELINE_RELOADING,
        PIPELINE_CLOSING,
        PIPELINE_ENDED
    } phase;
    bool stopping;
    int64_t started_at, ended_at;
    uint64_t retired_frames, retired_failures; /* of stages that reloads removed */
};

#endif
