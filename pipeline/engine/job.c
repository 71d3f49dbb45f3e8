/* One job's way through the stages. */
#include "core/tuple.h"
#include "engine/output.h"
#include "engine/scheduler.h"

Job *job_new(VigilCamera *camera) {
    Job *job = g_new0(Job, 1);
    job->camera = camera;
    job->queue_link.data = job->camera_link.data = job;
    return job;
}

void job_free(Job *job) {
    if (job)
        g_free(job->deliveries);
    g_free(job);
}

static void add_delivery(Job *job, Delivery delivery) {
    if (job->delivery_count == job->delivery_room) {
        job->delivery_room = MAX(8, 2 * job->delivery_room);
        job->deliveries = g_renew(Delivery, job->deliveries, job->delivery_room);
    }
    job->deliveries[job->delivery_count++] = delivery;
}

void job_deliver(Job *job, const Vertex *from, int output, VigilTuple *tuple) {
    bool given = false;
    for (guint i = 0; i < from->edges->len; i++) {
        const Edge *edge = &g_array_index(from->edges, Edge, i);
        if (edge->output != output || (job->muted && edge->reader->stage->op->sink))
            continue;
        VigilTuple *sent = tuple;
        if (edge->slots)
            sent = tuple_rearrange(tuple, edge->reader->stage->input, edge->slots);
        else if (given)
            vigil_tuple_ref(tuple);
        else
            given = true;
        add_delivery(job, (Delivery){edge->reader, sent});
    }
    if (!given)
        vigil_tuple_unref(tuple);
}

static Step *current_step(const Job *job) {
    return &job->camera->steps[job->step];
}

static void deliver(Call *call, int output, VigilTuple *tuple) {
    job_deliver(call->context, current_step(call->context)->vertex, output, tuple);
}

static void explain(Call *call, const VigilTuple *tuple, const char *reason) {
    g_autofree char *place = describe_tuple(tuple);
    vigil_log(VIGIL_LOG_INFO, "%s: discarded by %s: %s", place, call->stage->name, reason);
}

/* What a job brings to a stage. */
typedef struct {
    bool has_tuples;
    bool ticks;
    VigilTime tick;
    bool finishes;
    bool has_work; /* a hook will run */
} Arrival;

static Arrival arrival_at(const Job *job, const Step *step) {
    const VigilStage *stage = step->vertex->stage;
    const VigilOperator *op = stage->op;
    Arrival arrival = {.tick = job->time};
    for (size_t i = 0; i < job->delivery_count; i++) {
        const Delivery *delivery = &job->deliveries[i];
        if (delivery->reader == step->vertex && delivery->tuple)
            arrival.has_tuples = true;
        else if (delivery->reader == step->vertex)
            arrival.tick = MIN(arrival.tick, delivery->tick);
    }
    bool ends = job->is_last || stage->retiring;
    bool is_camera = job->camera->source;
    if (op->concurrency == VIGIL_PER_CAMERA)
        arrival.finishes = ends && (arrival.has_tuples || step->instance);
    else if (op->concurrency == VIGIL_SINGLE)
        arrival.finishes = !is_camera && stage->retiring;
    bool never_opened = op->concurrency == VIGIL_PER_CAMERA && ends && !arrival.finishes;
    arrival.ticks = op->tick && !never_opened && (is_camera || arrival.has_tuples);
    if (ends)
        arrival.tick = VIGIL_TIME_END;
    if (arrival.tick == VIGIL_TIME_START || (job->muted && op->sink))
        arrival.ticks = false;
    arrival.has_work = arrival.has_tuples || arrival.ticks || arrival.finishes;
    return arrival;
}

static VigilError *acquire_instance(const Job *job, Step *step, Instance **instance) {
    VigilStage *stage = step->vertex->stage;
    switch (stage->op->concurrency) {
    case VIGIL_STATELESS:
        return instance_borrow(stage, instance);
    case VIGIL_SINGLE:
        pthread_mutex_lock(&stage->single_lock);
        *instance = stage->single;
        return *instance ? nullptr : vigil_error_new("the stage is not open");
    default:
        *instance = step->instance;
        if (!*instance) {
            VIGIL_TRY(instance_open(stage, job->camera->base[VIGIL_FIELD_CAMERA].text, instance));
            step->instance = *instance;
        }
        return nullptr;
    }
}

static void release_instance(Step *step, Instance *instance, bool finished) {
    VigilStage *stage = step->vertex->stage;
    if (stage->op->concurrency == VIGIL_SINGLE) {
        pthread_mutex_unlock(&stage->single_lock);
    } else if (stage->op->concurrency == VIGIL_STATELESS) {
        if (instance)
            instance_return(stage, instance);
    } else if (finished) {
        step->instance = nullptr;
        instance_close(stage, instance);
    }
}

/* With no instance, each tuple fails for the reason that it did not open. */
static void process_tuples(Job *job, Call *call, Instance *instance, const VigilError *unopened) {
    const Vertex *vertex = current_step(job)->vertex;
    for (size_t i = 0, count = job->delivery_count; i < count; i++) {
        Delivery delivery = job->deliveries[i];
        if (delivery.reader != vertex || !delivery.tuple)
            continue;
        call_fail(call, delivery.tuple,
                  unopened ? vigil_error_new("%s", vigil_error_message(unopened))
                           : call_process(call, instance, delivery.tuple));
        vigil_tuple_unref(delivery.tuple);
    }
}

static void run_hooks(Job *job, Step *step, const Arrival *arrival) {
    VigilStage *stage = step->vertex->stage;
    VigilOutput outputs[MAX_OUTPUTS];
    Call call = {.stage = stage,
                 .base = job->camera->base,
                 .read_outputs = step->vertex->read_outputs,
                 .hold = &step->hold,
                 .deliver = deliver,
                 .explain = stage->environment->explain ? explain : nullptr,
                 .context = job,
                 .outputs = outputs};
    Instance *instance = nullptr;
    VigilError *unopened = acquire_instance(job, step, &instance);
    process_tuples(job, &call, instance, unopened);
    if (!unopened && arrival->ticks)
        vigil_stage_report(stage, call_tick(&call, instance, arrival->tick));
    if (!unopened && arrival->finishes)
        vigil_stage_report(stage, call_finish(&call, instance));
    release_instance(step, instance, arrival->finishes);
    vigil_error_free(unopened);
}

/* Forgets the deliveries to `vertex`, or moves them to `branch`. */
static void remove_deliveries(Job *job, const Vertex *vertex, Job *branch) {
    size_t kept = 0;
    for (size_t i = 0; i < job->delivery_count; i++) {
        if (job->deliveries[i].reader != vertex)
            job->deliveries[kept++] = job->deliveries[i];
        else if (branch)
            add_delivery(branch, job->deliveries[i]);
    }
    job->delivery_count = kept;
}

static void charge(Job *job, VigilStage *stage, int64_t *clock) {
    int64_t now = monotonic_now();
    count(&stage->nanoseconds, now - *clock);
    job->cost += now - *clock;
    *clock = now;
}

static void visit(Job *job, Step *step, const Arrival *arrival, int64_t *clock) {
    const Vertex *vertex = step->vertex;
    if (arrival->has_work) {
        run_hooks(job, step, arrival);
        charge(job, vertex->stage, clock);
    }
    remove_deliveries(job, vertex, nullptr);
    if (arrival->tick == VIGIL_TIME_END)
        return;
    /* The hold of a blocking stage is read only on its thread. */
    bool may_hold = arrival->has_work || !vertex->stage->thread;
    VigilTime hold = may_hold ? step->hold : VIGIL_TIME_END;
    VigilTime tick =
        hold <= arrival->tick && hold > VIGIL_TIME_START ? hold - 1 : MIN(hold, arrival->tick);
    for (guint i = 0; tick < job->time && i < vertex->edges->len; i++)
        add_delivery(job, (Delivery){g_array_index(vertex->edges, Edge, i).reader, nullptr, tick});
}

void job_visit(Job *job, int64_t *clock) {
    Step *step = current_step(job);
    Arrival arrival = arrival_at(job, step);
    visit(job, step, &arrival, clock);
}

static void prepare(Job *job, Step *step, int64_t *clock) {
    VigilStage *stage = step->vertex->stage;
    /* Only a camera's last job closes an instance, and it waits for this one's turn first. */
    const Instance *instance = stage->single ? stage->single : step->instance;
    for (size_t i = 0; instance && i < job->delivery_count; i++)
        if (job->deliveries[i].reader == step->vertex && job->deliveries[i].tuple)
            stage->op->prepare(instance->state, job->deliveries[i].tuple);
    charge(job, stage, clock);
}

static Job *branch_off(Job *job, const Vertex *vertex) {
    Job *branch = job_new(job->camera);
    branch->parent = job;
    branch->time = job->time;
    branch->is_last = job->is_last;
    branch->muted = job->muted;
    branch->step = job->step;
    remove_deliveries(job, vertex, branch);
    branch->bytes = JOB_BYTES;
    for (size_t i = 0; i < branch->delivery_count; i++)
        if (branch->deliveries[i].tuple)
            branch->bytes += tuple_blob_bytes(branch->deliveries[i].tuple);
    return branch;
}

/* Locked. A hung disk or an unread pipe must not fill the budget, or live cameras would go blind.
 */
static bool is_too_far_behind(const Job *branch, const VigilStage *sink) {
    return branch->camera->pace == VIGIL_PACE_LIVE && !branch->is_last && !sink->retiring &&
           blocking_backlog(sink->thread) > branch->camera->scheduler->graph->memory / 3;
}

static void drop_branch(Job *branch, VigilStage *sink) {
    for (size_t i = 0; i < branch->delivery_count; i++) {
        if (branch->deliveries[i].tuple)
            vigil_stage_report(
                sink, vigil_error_new("it has stalled, so it misses tuples until it catches up"));
        vigil_tuple_unref(branch->deliveries[i].tuple);
    }
    job_free(branch);
}

/* Gives the job to a blocking stage's thread. If nothing reads that stage, it gets only a branch,
 * and the job goes on; true then. */
static bool hand_over(Job *job, Step *step) {
    Scheduler *scheduler = job->camera->scheduler;
    VigilStage *stage = step->vertex->stage;
    /* Sinks finish side by side, since each may linger for a dead receiver. */
    bool holds_job = step->vertex->read_outputs || (stage->op->write_ahead && job->camera->source);
    Job *branch = holds_job ? nullptr : branch_off(job, step->vertex);
    pthread_mutex_lock(&scheduler->lock);
    bool drops = branch && is_too_far_behind(branch, stage);
    if (branch && !drops) {
        job->holders++;
        scheduler_charge(job->camera, (int64_t)branch->bytes);
    }
    if (!drops)
        blocking_push(stage->thread, branch ? branch : job);
    turnstile_leave(scheduler, step);
    pthread_mutex_unlock(&scheduler->lock);
    if (drops)
        drop_branch(branch, stage);
    return !holds_job;
}

/* False if the job is no longer this thread's. */
static bool take_ordered_step(Job *job, Step *step, int64_t *clock) {
    const VigilStage *stage = step->vertex->stage;
    if (stage->op->prepare && !job->prepared)
        prepare(job, step, clock);
    job->prepared = true;
    if (!turnstile_enter(job, step))
        return false;
    job->prepared = false;

    Arrival arrival = arrival_at(job, step);
    /* A blocking stage may be opening this camera's instance right now, so it sees every end. */
    if (stage->thread && (arrival.has_work || job->is_last || stage->retiring))
        return hand_over(job, step);
    visit(job, step, &arrival, clock);
    Scheduler *scheduler = job->camera->scheduler;
    pthread_mutex_lock(&scheduler->lock);
    turnstile_leave(scheduler, step);
    pthread_mutex_unlock(&scheduler->lock);
    return true;
}

void job_advance(Job *job, int64_t now) {
    for (; job->step < job->camera->step_count; job->step++) {
        Step *step = current_step(job);
        if (step->vertex->stage->op->concurrency == VIGIL_STATELESS)
            job_visit(job, &now);
        else if (!take_ordered_step(job, step, &now))
            return;
    }
    scheduler_retire(job, now);
}
