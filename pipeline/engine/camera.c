/* Where frames enter: the one place that waits for room or sheds. */
#include "core/tuple.h"
#include "engine/output.h"
#include "engine/scheduler.h"

/* A job this cheap runs on the source's thread: waking a worker would add much to its cost. */
constexpr int64_t CHEAP_JOB = NANOSECONDS / 10000;
/* A live camera sheds while its running frames are older than this, or will be. */
constexpr int64_t MAX_DELAY = NANOSECONDS / 2;
/* Timer ticks lag by this much, so that a frame which is merely late is still in time. */
constexpr int64_t SILENCE = NANOSECONDS;
constexpr int64_t WARNING_INTERVAL = 60 * NANOSECONDS;
/* Timer ticks stop piling up behind a stalled sink. */
constexpr int MOST_SILENT_TICKS = 64;

static void plan_route(VigilCamera *camera) {
    const Graph *graph = camera->scheduler->graph;
    const VigilStage *source = camera->source ? camera->source->stage : nullptr;
    g_autoptr(GPtrArray) route = graph_route(graph, source);
    camera->origin = source ? g_hash_table_lookup(graph->by_name, source->name) : nullptr;
    camera->step_count = route->len;
    camera->steps = g_new(Step, route->len);
    for (guint i = 0; i < route->len; i++)
        camera->steps[i] =
            (Step){.vertex = route->pdata[i], .turn = camera->next_number, .hold = VIGIL_TIME_END};
}

static VigilValue lasting_text(const char *text) {
    return text ? (VigilValue){VIGIL_TYPE_TEXT, .text = g_intern_string(text)} : (VigilValue){};
}

VigilCamera *camera_new(Scheduler *scheduler, VigilSource *source, const VigilCameraInfo *info) {
    VigilCamera *camera = g_new(VigilCamera, 1);
    *camera = (VigilCamera){
        .link.data = camera,
        .scheduler = scheduler,
        .source = source,
        .base[VIGIL_FIELD_CAMERA] = lasting_text(info->id),
        .base[VIGIL_FIELD_TIME_ZONE] = lasting_text(info->time_zone),
        .pace = info->pace,
        .recent_cost = 2 * CHEAP_JOB,
        .time = VIGIL_TIME_START,
        .heard_time = VIGIL_TIME_START,
        .frame_at = monotonic_now(),
    };
    if (info->located) {
        camera->base[VIGIL_FIELD_LATITUDE] =
            (VigilValue){VIGIL_TYPE_DOUBLE, .number = info->latitude};
        camera->base[VIGIL_FIELD_LONGITUDE] =
            (VigilValue){VIGIL_TYPE_DOUBLE, .number = info->longitude};
    }
    plan_route(camera);
    g_queue_push_tail_link(&scheduler->cameras, &camera->link);
    return camera;
}

void camera_free(VigilCamera *camera) {
    Scheduler *scheduler = camera->scheduler;
    /* A reload walks the cameras, so none leaves during one, but for the reload's own. */
    while (camera->jobs.length || (scheduler->paused && camera->source))
        pthread_cond_wait(&scheduler->room, &scheduler->lock);
    g_queue_unlink(&scheduler->cameras, &camera->link);
    job_free(camera->spare);
    g_free(camera->steps);
    g_free(camera);
}

void camera_reroute(VigilCamera *camera) {
    g_autofree Step *old_steps = camera->steps;
    guint old_count = camera->step_count;
    plan_route(camera);
    for (Step *old = old_steps; old < old_steps + old_count; old++) {
        for (Step *step = camera->steps; step < camera->steps + camera->step_count; step++) {
            if (step->vertex->stage == old->vertex->stage) {
                step->instance = atomic_exchange(&old->instance, nullptr);
                step->hold = old->hold;
            }
        }
        instance_close(old->vertex->stage, old->instance);
    }
}

void camera_queue_tick(VigilCamera *camera, VigilTime time) {
    if (!camera->ended)
        scheduler_queue(scheduler_admit(camera, time, JOB_BYTES, monotonic_now()));
}

void camera_queue_end(VigilCamera *camera) {
    while (camera->scheduler->paused && camera->source)
        pthread_cond_wait(&camera->scheduler->room, &camera->scheduler->lock);
    Job *job = scheduler_admit(camera, VIGIL_TIME_END, JOB_BYTES, monotonic_now());
    job->is_last = camera->ended = true;
    scheduler_queue(job);
}

void camera_tick_if_silent(VigilCamera *camera, int64_t now) {
    int64_t overdue = now - camera->heard_at - SILENCE;
    if (camera->pace != VIGIL_PACE_FILE && camera->heard_time != VIGIL_TIME_START && overdue > 0 &&
        camera->heard_time < VIGIL_TIME_END - overdue && camera->jobs.length < MOST_SILENT_TICKS)
        camera_queue_tick(camera, camera->heard_time + overdue / 1000);
}

/* A camera may always have one frame in flight, so the budget can't deadlock. Under a full budget,
 * those that are within an equal share of it go on. */
static bool over_budget(const VigilCamera *camera, uint64_t bytes) {
    const Scheduler *scheduler = camera->scheduler;
    uint64_t budget = scheduler->graph->memory;
    return camera->bytes && scheduler->bytes + bytes > budget &&
           camera->bytes + bytes > budget / scheduler->cameras.length;
}

static bool is_late(const VigilCamera *camera, int64_t now) {
    /* Looking ahead thins the frames evenly, where age alone would let them in by bursts. */
    if (camera->running * camera->turnaround > MAX_DELAY)
        return true;
    for (const GList *link = camera->jobs.head; camera->running && link; link = link->next) {
        const Job *job = link->data;
        if (!job->through && !job->done)
            return now - job->admitted_at > MAX_DELAY;
    }
    return false;
}

static bool must_wait(const VigilCamera *camera, uint64_t bytes) {
    if (camera->scheduler->paused)
        return true;
    if (camera->pace == VIGIL_PACE_LIVE || camera->source->stopping)
        return false;
    int window = camera->recent_cost < CHEAP_JOB ? 1 : camera_window(camera);
    return camera->running >= window || over_budget(camera, bytes);
}

/* Locked. True if it is time to say so. */
static bool note_shed(VigilCamera *camera, int frames, int64_t now) {
    camera->frames += frames;
    camera->shed += frames;
    camera->frame_at = now;
    count(&camera->source->stage->shed, frames);
    bool warns = !camera->warned_at || now - camera->warned_at > WARNING_INTERVAL;
    if (warns)
        camera->warned_at = now;
    return warns;
}

static void warn_of_shedding(const VigilCamera *camera) {
    vigil_log(VIGIL_LOG_WARNING, "%s: shedding frames, since the machine is not keeping up",
              camera->base[VIGIL_FIELD_CAMERA].text);
}

/* Takes `tuple`, which is nullptr for a tick. */
static void enter(VigilCamera *camera, int output, VigilTuple *tuple, VigilTime time) {
    Scheduler *scheduler = camera->scheduler;
    uint64_t bytes = JOB_BYTES + (tuple ? tuple_blob_bytes(tuple) : 0);
    pthread_mutex_lock(&scheduler->lock);
    while (must_wait(camera, bytes))
        pthread_cond_wait(&scheduler->room, &scheduler->lock);
    /* A recorder reads its pictures from another output than the first. */
    bool is_frame =
        tuple && (output == 0 || (bytes > JOB_BYTES && !(camera->origin->read_outputs & 1)));
    int64_t now = monotonic_now();
    camera->heard_at = now;
    camera->heard_time = time;

    if (camera->pace == VIGIL_PACE_LIVE && output == 0 &&
        (over_budget(camera, bytes) || is_late(camera, now))) {
        if (now - camera->shed_at > 5 * NANOSECONDS)
            camera->shedding_since = now;
        camera->shed_at = now;
        bool warns = is_frame && note_shed(camera, 1, now);
        pthread_mutex_unlock(&scheduler->lock);
        vigil_tuple_unref(tuple);
        if (warns)
            warn_of_shedding(camera);
        return;
    }

    bool runs_here = !camera->running && camera->recent_cost < CHEAP_JOB;
    /* Only the last job may tick to the end. */
    Job *job = scheduler_admit(camera, MIN(time, VIGIL_TIME_END - 1), bytes, now);
    if (is_frame) {
        camera->frames++;
        camera->frame_at = now;
        count(&camera->source->stage->emitted, 1);
    }
    if (tuple)
        job_deliver(job, camera->origin, output, tuple);
    if (!runs_here)
        scheduler_queue(job);
    pthread_mutex_unlock(&scheduler->lock);
    if (runs_here)
        job_advance(job, now);
}

VigilTuple *vigil_camera_tuple(VigilCamera *camera, int output, VigilTime time) {
    return tuple_at(vigil_stage_output(camera->source->stage, output), camera->base, time);
}

static bool enter_tuple(VigilCamera *camera, VigilTuple *tuple, VigilTime time) {
    const VigilStage *stage = camera->source->stage;
    int output = 0;
    while (stage->outputs[output].schema != vigil_tuple_schema(tuple))
        if (++output == stage->output_count)
            g_error("%s: a source emits only tuples from vigil_camera_tuple()", stage->name);
    enter(camera, output, tuple, time);
    return !camera->source->stopping;
}

bool vigil_camera_emit(VigilCamera *camera, VigilTuple *tuple) {
    return enter_tuple(camera, tuple, vigil_tuple_time(tuple, VIGIL_FIELD_TIME));
}

bool vigil_camera_relay(VigilCamera *camera, VigilTuple *tuple) {
    return enter_tuple(camera, tuple, VIGIL_TIME_START);
}

void vigil_camera_mute(VigilCamera *camera, bool muted) {
    pthread_mutex_lock(&camera->scheduler->lock);
    camera->muted = muted;
    pthread_mutex_unlock(&camera->scheduler->lock);
}

void vigil_camera_tick(VigilCamera *camera, VigilTime time) {
    enter(camera, 0, nullptr, time);
}

void vigil_camera_when_done(VigilCamera *camera, VigilRelease done, void *data) {
    Job *marker = job_new(camera);
    marker->done = done;
    marker->done_data = data;
    pthread_mutex_lock(&camera->scheduler->lock);
    g_queue_push_tail_link(&camera->jobs, &marker->camera_link);
    scheduler_notify(camera);
    pthread_mutex_unlock(&camera->scheduler->lock);
}

bool vigil_camera_overloaded(VigilCamera *camera) {
    pthread_mutex_lock(&camera->scheduler->lock);
    bool overloaded = monotonic_now() - camera->shed_at < 2 * NANOSECONDS &&
                      camera->shed_at - camera->shedding_since > NANOSECONDS;
    pthread_mutex_unlock(&camera->scheduler->lock);
    return overloaded;
}

void vigil_camera_shed(VigilCamera *camera, int frames) {
    pthread_mutex_lock(&camera->scheduler->lock);
    bool warns = note_shed(camera, frames, monotonic_now());
    pthread_mutex_unlock(&camera->scheduler->lock);
    if (warns)
        warn_of_shedding(camera);
}
