/* How frames move.
 *
 * Each tuple or tick of a source becomes a job, numbered within its camera. A worker carries the
 * job through the stages in order, with whatever tuples they derive on the way. A stateless stage
 * runs at once. Any other has a turnstile for each camera, which admits jobs by number: one that
 * comes early parks there, and its worker takes other work. Every job passes every turnstile, even
 * with no tuple left, and that is the tick. So each camera's results do not depend on the number of
 * workers.
 *
 * One lock guards the queues, turnstiles and accounts. No hook runs under it. */
#ifndef VIGIL_ENGINE_SCHEDULER_H
#define VIGIL_ENGINE_SCHEDULER_H

#include "engine/graph.h"

typedef struct Job Job;

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t work;    /* for workers */
    pthread_cond_t room;    /* for whoever waits for jobs to finish */
    pthread_cond_t changed; /* sources or the pipeline started, stopped or ended */
    GQueue ready;
    GQueue cameras;
    const Graph *graph;
    pthread_t *workers;
    int worker_count;
    uint64_t bytes; /* charged to unfinished jobs */
    uint64_t jobs;  /* unfinished */
    bool paused;    /* for a reload: no frame enters */
    bool standby;   /* new sources begin on standby */
    bool quitting;
} Scheduler;

/* One camera's place at one stage. */
typedef struct {
    const Vertex *vertex;
    _Atomic(Instance *) instance; /* of a per-camera operator */
    _Atomic uint64_t turn;        /* the number of the job that may enter */
    GQueue parked;                /* by number */
    VigilTime hold;
} Step;

struct VigilCamera {
    GList link; /* in the scheduler's cameras */
    Scheduler *scheduler;
    VigilSource *source; /* nullptr for the one that carries what `finish` emits */
    const Vertex *origin;
    VigilValue base[VIGIL_BASE_FIELDS];
    VigilPace pace;
    Step *steps;
    guint step_count;

    GQueue jobs; /* unfinished ones and markers, oldest first */
    int running; /* those that have stages left to pass */
    uint64_t bytes;
    uint64_t next_number;
    int64_t recent_cost; /* a fading maximum of a job's nanoseconds */
    int64_t turnaround;  /* the mean nanoseconds from one job's end to the next, while it has any */
    int64_t through_at;
    bool notifying; /* a marker's callback is running */
    bool ended;
    bool muted;
    Job *spare;

    VigilTime time;       /* its latest tick */
    VigilTime heard_time; /* the latest that the source itself gave */
    int64_t heard_at, frame_at, shedding_since, shed_at, warned_at; /* monotonic nanoseconds */
    uint64_t frames, shed;
};

/* A tuple on its way to a stage or, with no tuple, a limit on the tick that the stage gets. */
typedef struct {
    const Vertex *reader;
    VigilTuple *tuple;
    VigilTime tick;
} Delivery;

struct Job {
    GList queue_link;  /* in the ready queue, a turnstile or a blocking stage's queue */
    GList camera_link; /* in the camera's jobs */
    VigilCamera *camera;
    uint64_t number;
    VigilTime time;
    bool is_last; /* of its camera */
    bool muted;
    guint step; /* the next to take */
    bool prepared;
    Delivery *deliveries;
    size_t delivery_count, delivery_room;

    Job *parent; /* of a branch, which takes one step on a blocking sink's thread */
    int holders; /* itself until it is through, and its branches */
    bool through;
    uint64_t bytes; /* charged until it is through; a branch is charged for what it holds */
    int64_t admitted_at, cost;

    VigilRelease done; /* makes it a marker, which takes no steps */
    void *done_data;
};

struct VigilSource {
    Scheduler *scheduler;
    VigilStage *stage;
    GHashTable *cameras; /* by interned id */
    pthread_t thread;
    enum { SOURCE_WAITING, SOURCE_RUNNING, SOURCE_RETURNED, SOURCE_JOINED } phase;
    bool on_standby;
    bool muted; /* with all of its cameras */
    atomic_bool stopping;
    _Atomic double progress;
};

constexpr int64_t NANOSECONDS = 1000000000;
/* Charged to every job, so that tuples without blobs are bounded too. */
constexpr int JOB_BYTES = 4096;

/* scheduler.c. "Locked" calls need the lock held; the others need it free. */
int64_t monotonic_now();
int64_t deadline_in(double seconds);
pthread_t thread_start(void *(*run)(void *), void *data);
void scheduler_init(Scheduler *scheduler, const Graph *graph);
void scheduler_start(Scheduler *scheduler, int threads);
void scheduler_stop(Scheduler *scheduler);
/* Locked. False if `deadline`, in monotonic nanoseconds, has passed. */
bool scheduler_wait_until(Scheduler *scheduler, pthread_cond_t *condition, int64_t deadline);
/* Locked: numbers a new job and charges it. */
Job *scheduler_admit(VigilCamera *camera, VigilTime time, uint64_t bytes, int64_t now);
/* Locked: adds to the accounts, or takes from them. */
void scheduler_charge(VigilCamera *camera, int64_t bytes);
/* Locked: hands a job to the workers. */
void scheduler_queue(Job *job);
void scheduler_resume(Job *job);
/* False if the job has parked, and is no longer the caller's. */
bool turnstile_enter(Job *job, Step *step);
/* Locked. */
void turnstile_leave(Scheduler *scheduler, Step *step);
/* For a job that has passed every stage, or a branch that has taken its step. */
void scheduler_retire(Job *job, int64_t now);
/* Locked, though it lets go around each callback: fires the markers whose turn has come. */
void scheduler_notify(VigilCamera *camera);

/* job.c */
Job *job_new(VigilCamera *camera);
void job_free(Job *job);
/* Takes `tuple`. */
void job_deliver(Job *job, const Vertex *from, int output, VigilTuple *tuple);
/* Carries the job on until it parks, moves to a blocking stage's thread, or is through. */
void job_advance(Job *job, int64_t now);
/* Runs the hooks of the job's current step. `*clock` is the time before, and then after. */
void job_visit(Job *job, int64_t *clock);

/* blocking.c */
typedef struct BlockingThread BlockingThread;
BlockingThread *blocking_start(Scheduler *scheduler, VigilStage *stage);
/* Locked. */
void blocking_push(BlockingThread *thread, Job *job);
/* Locked: the bytes of the jobs that it has not finished. */
uint64_t blocking_backlog(const BlockingThread *thread);
void blocking_stop(BlockingThread *thread);

/* camera.c: all locked. */
VigilCamera *camera_new(Scheduler *scheduler, VigilSource *source, const VigilCameraInfo *info);
void camera_queue_tick(VigilCamera *camera, VigilTime time);
void camera_queue_end(VigilCamera *camera);
void camera_tick_if_silent(VigilCamera *camera, int64_t now);
/* Waits for its jobs, then frees it. */
void camera_free(VigilCamera *camera);
/* While paused and idle: moves it to the scheduler's graph, keeping the instances that are still on
 * its route. */
void camera_reroute(VigilCamera *camera);

/* How many jobs a camera that waits may have running: enough to keep every worker busy when only a
 * few of its frames are costly. */
static inline int camera_window(const VigilCamera *camera) {
    return 8 * camera->scheduler->worker_count;
}

/* source.c */
VigilSource *source_new(Scheduler *scheduler, VigilStage *stage);
/* Locked. */
void source_start(VigilSource *source);
void source_interrupt(VigilSource *source);
/* Locked: joins its thread if that has returned. True once it has nothing more to do. */
bool source_reap(VigilSource *source);
void source_free(VigilSource *source);

#endif
