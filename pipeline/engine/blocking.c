/* The thread of a stage that waits for disks or peers, so that no worker does. */
#include "engine/scheduler.h"

enum { MOST_JOBS_PER_FLUSH = 4096 };

struct BlockingThread {
    Scheduler *scheduler;
    VigilStage *stage;
    pthread_t thread;
    pthread_cond_t work;
    GQueue waiting;
    uint64_t backlog;
    bool quitting;
};

static void handle(VigilStage *stage, GQueue *batch) {
    int64_t clock = monotonic_now();
    for (GList *link = batch->head; link; link = link->next)
        job_visit(link->data, &clock);
    for (GList *link = batch->head; link; link = link->next) {
        const Job *job = link->data;
        instance_flush(stage,
                       stage->single ? stage->single : job->camera->steps[job->step].instance);
    }
    count(&stage->nanoseconds, monotonic_now() - clock);

    for (GList *link; (link = g_queue_pop_head_link(batch));) {
        Job *job = link->data;
        job->step++;
        if (job->parent)
            scheduler_retire(job, clock);
        else
            scheduler_resume(job);
    }
}

static void *serve(void *data) {
    BlockingThread *self = data;
    pthread_setname_np(pthread_self(), "vigil-sink");
    pthread_mutex_lock(&self->scheduler->lock);
    while (!self->quitting) {
        GQueue batch = G_QUEUE_INIT;
        while (self->waiting.length && batch.length < MOST_JOBS_PER_FLUSH)
            g_queue_push_tail_link(&batch, g_queue_pop_head_link(&self->waiting));
        if (!batch.length) {
            pthread_cond_wait(&self->work, &self->scheduler->lock);
            continue;
        }
        uint64_t bytes = 0;
        for (const GList *link = batch.head; link; link = link->next)
            bytes += ((Job *)link->data)->bytes;
        pthread_mutex_unlock(&self->scheduler->lock);
        handle(self->stage, &batch);
        pthread_mutex_lock(&self->scheduler->lock);
        self->backlog -= bytes;
    }
    pthread_mutex_unlock(&self->scheduler->lock);
    return nullptr;
}

BlockingThread *blocking_start(Scheduler *scheduler, VigilStage *stage) {
    BlockingThread *self = g_new(BlockingThread, 1);
    *self = (BlockingThread){scheduler, stage, .work = PTHREAD_COND_INITIALIZER};
    self->thread = thread_start(serve, self);
    return self;
}

void blocking_push(BlockingThread *self, Job *job) {
    self->backlog += job->bytes;
    g_queue_push_tail_link(&self->waiting, &job->queue_link);
    pthread_cond_signal(&self->work);
}

uint64_t blocking_backlog(const BlockingThread *self) {
    return self->backlog;
}

void blocking_stop(BlockingThread *self) {
    pthread_mutex_lock(&self->scheduler->lock);
    self->quitting = true;
    pthread_cond_signal(&self->work);
    pthread_mutex_unlock(&self->scheduler->lock);
    pthread_join(self->thread, nullptr);
    g_free(self);
}
