/* The worker pool, the turnstiles and the accounts. scheduler.h tells how they fit together. */
#include "engine/scheduler.h"

#include <time.h>

int64_t monotonic_now() {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * NANOSECONDS + now.tv_nsec;
}

int64_t deadline_in(double seconds) {
    const double century = 3e9;
    return monotonic_now() + (int64_t)(MIN(seconds, century) * NANOSECONDS);
}

void scheduler_init(Scheduler *scheduler, const Graph *graph) {
    *scheduler = (Scheduler){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .work = PTHREAD_COND_INITIALIZER,
        .room = PTHREAD_COND_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .graph = graph,
    };
}

bool scheduler_wait_until(Scheduler *scheduler, pthread_cond_t *condition, int64_t deadline) {
    struct timespec until = {deadline / NANOSECONDS, deadline % NANOSECONDS};
    return monotonic_now() < deadline &&
           pthread_cond_clockwait(condition, &scheduler->lock, CLOCK_MONOTONIC, &until) == 0;
}

static void *work(void *data) {
    Scheduler *scheduler = data;
    pthread_setname_np(pthread_self(), "vigil-worker");
    pthread_mutex_lock(&scheduler->lock);
    while (!scheduler->quitting) {
        GList *link = g_queue_pop_head_link(&scheduler->ready);
        if (!link) {
            pthread_cond_wait(&scheduler->work, &scheduler->lock);
            continue;
        }
        pthread_mutex_unlock(&scheduler->lock);
        job_advance(link->data, monotonic_now());
        pthread_mutex_lock(&scheduler->lock);
    }
    pthread_mutex_unlock(&scheduler->lock);
    return nullptr;
}

pthread_t thread_start(void *(*run)(void *), void *data) {
    pthread_t thread;
    int failure = pthread_create(&thread, nullptr, run, data);
    if (failure)
        g_error("can't start a thread: %s", g_strerror(failure));
    return thread;
}

void scheduler_start(Scheduler *scheduler, int threads) {
    scheduler->worker_count = threads;
    scheduler->workers = g_new(pthread_t, threads);
    for (int i = 0; i < threads; i++)
        scheduler->workers[i] = thread_start(work, scheduler);
}

void scheduler_stop(Scheduler *scheduler) {
    pthread_mutex_lock(&scheduler->lock);
    scheduler->quitting = true;
    pthread_cond_broadcast(&scheduler->work);
    pthread_mutex_unlock(&scheduler->lock);
    for (int i = 0; i < scheduler->worker_count; i++)
        pthread_join(scheduler->workers[i], nullptr);
    g_clear_pointer(&scheduler->workers, g_free);
}

void scheduler_charge(VigilCamera *camera, int64_t bytes) {
    camera->bytes += bytes;
    camera->scheduler->bytes += bytes;
}

Job *scheduler_admit(VigilCamera *camera, VigilTime time, uint64_t bytes, int64_t now) {
    Job *job = camera->spare ? g_steal_pointer(&camera->spare) : job_new(camera);
    camera->time = MAX(camera->time, time);
    job->number = camera->next_number++;
    job->time = camera->time;
    job->muted = camera->muted || (camera->source && camera->source->muted);
    job->step = 0;
    job->holders = 1;
    job->through = false;
    job->bytes = bytes;
    job->admitted_at = now;
    job->cost = 0;
    g_queue_push_tail_link(&camera->jobs, &job->camera_link);
    camera->running++;
    scheduler_charge(camera, (int64_t)bytes);
    camera->scheduler->jobs++;
    return job;
}

void scheduler_queue(Job *job) {
    Scheduler *scheduler = job->camera->scheduler;
    g_queue_push_tail_link(&scheduler->ready, &job->queue_link);
    pthread_cond_signal(&scheduler->work);
}

/* A job that has begun goes before new ones, which keeps the delay and the memory low. */
static void queue_first(Scheduler *scheduler, Job *job) {
    g_queue_push_head_link(&scheduler->ready, &job->queue_link);
    pthread_cond_signal(&scheduler->work);
}

void scheduler_resume(Job *job) {
    Scheduler *scheduler = job->camera->scheduler;
    pthread_mutex_lock(&scheduler->lock);
    queue_first(scheduler, job);
    pthread_mutex_unlock(&scheduler->lock);
}

bool turnstile_enter(Job *job, Step *step) {
    if (step->turn == job->number)
        return true;
    Scheduler *scheduler = job->camera->scheduler;
    pthread_mutex_lock(&scheduler->lock);
    bool is_turn = step->turn == job->number;
    if (!is_turn) {
        GList *before = step->parked.tail;
        while (before && ((Job *)before->data)->number > job->number)
            before = before->prev;
        g_queue_insert_after_link(&step->parked, before, &job->queue_link);
    }
    pthread_mutex_unlock(&scheduler->lock);
    return is_turn;
}

void turnstile_leave(Scheduler *scheduler, Step *step) {
    step->turn++;
    Job *next = g_queue_peek_head(&step->parked);
    if (next && next->number == step->turn) {
        g_queue_pop_head_link(&step->parked);
        queue_first(scheduler, next);
    }
}

void scheduler_notify(VigilCamera *camera) {
    Job *marker;
    while (!camera->notifying && (marker = g_queue_peek_head(&camera->jobs)) && marker->done) {
        camera->notifying = true;
        pthread_mutex_unlock(&camera->scheduler->lock);
        marker->done(marker->done_data);
        pthread_mutex_lock(&camera->scheduler->lock);
        camera->notifying = false;
        g_queue_pop_head_link(&camera->jobs);
        job_free(marker);
    }
}

static void settle(Job *job) {
    VigilCamera *camera = job->camera;
    Scheduler *scheduler = camera->scheduler;
    g_queue_unlink(&camera->jobs, &job->camera_link);
    job_free(camera->spare);
    camera->spare = job;
    scheduler_notify(camera);
    scheduler->jobs--;
}

static void note_through(Job *job, int64_t now) {
    VigilCamera *camera = job->camera;
    job->through = true;
    camera->running--;
    camera->recent_cost = MAX(job->cost, camera->recent_cost - camera->recent_cost / 8);
    int64_t took = MAX(0, now - MAX(camera->through_at, job->admitted_at));
    camera->turnaround += (took - camera->turnaround) / 16;
    camera->through_at = now;
}

void scheduler_retire(Job *job, int64_t now) {
    VigilCamera *camera = job->camera;
    Scheduler *scheduler = camera->scheduler;
    Job *whole = job->parent ? job->parent : job;
    pthread_mutex_lock(&scheduler->lock);
    scheduler_charge(camera, -(int64_t)job->bytes);
    if (job->parent) {
        job_free(job);
    } else {
        note_through(job, now);
    }
    if (--whole->holders == 0)
        settle(whole);
    /* Waking a waiting source for every job would cost more than a cheap job does. */
    if (camera->running <= camera_window(camera) / 2)
        pthread_cond_broadcast(&scheduler->room);
    pthread_mutex_unlock(&scheduler->lock);
}
