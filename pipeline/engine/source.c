/* A source's thread, and its cameras. */
#include "engine/scheduler.h"

VigilSource *source_new(Scheduler *scheduler, VigilStage *stage) {
    VigilSource *source = g_new(VigilSource, 1);
    *source = (VigilSource){scheduler, stage, g_hash_table_new(g_str_hash, g_str_equal),
                            .on_standby = scheduler->standby, .progress = -1};
    return source;
}

void source_free(VigilSource *source) {
    g_hash_table_unref(source->cameras);
    g_free(source);
}

static int camera_compare(gconstpointer a, gconstpointer b) {
    return g_strcmp0(((const VigilCamera *)a)->base[VIGIL_FIELD_CAMERA].text,
                     ((const VigilCamera *)b)->base[VIGIL_FIELD_CAMERA].text);
}

static void *run(void *data) {
    VigilSource *source = data;
    Scheduler *scheduler = source->scheduler;
    VigilStage *stage = source->stage;
    pthread_setname_np(pthread_self(), "vigil-source");
    vigil_stage_report(stage, stage->op->run(stage->single->state, source));

    pthread_mutex_lock(&scheduler->lock);
    g_autoptr(GList) cameras = g_hash_table_get_values(source->cameras);
    cameras = g_list_sort(cameras, camera_compare);
    g_hash_table_remove_all(source->cameras);
    /* One at a time, so that their last results come in the same order on every run. */
    for (GList *link = cameras; link; link = link->next) {
        camera_queue_end(link->data);
        camera_free(link->data);
    }
    source->progress = 1;
    source->phase = SOURCE_RETURNED;
    pthread_cond_broadcast(&scheduler->changed);
    pthread_mutex_unlock(&scheduler->lock);
    return nullptr;
}

void source_start(VigilSource *source) {
    source->phase = SOURCE_RUNNING;
    source->thread = thread_start(run, source);
}

void source_interrupt(VigilSource *source) {
    Scheduler *scheduler = source->scheduler;
    pthread_mutex_lock(&scheduler->lock);
    bool interrupts = source->phase == SOURCE_RUNNING && !source->stopping;
    source->stopping = true;
    pthread_cond_broadcast(&scheduler->room);
    pthread_cond_broadcast(&scheduler->changed);
    pthread_mutex_unlock(&scheduler->lock);
    if (interrupts && source->stage->op->interrupt)
        source->stage->op->interrupt(source->stage->single->state);
}

bool source_reap(VigilSource *source) {
    if (source->phase == SOURCE_RETURNED)
        pthread_join(source->thread, nullptr);
    if (source->phase == SOURCE_RETURNED || (source->phase == SOURCE_WAITING && source->stopping))
        source->phase = SOURCE_JOINED;
    return source->phase == SOURCE_JOINED;
}

VigilError *vigil_source_camera(VigilSource *source, const VigilCameraInfo *info,
                                VigilCamera **camera) {
    if (!info->id || !*info->id)
        return vigil_error_new("a camera needs an id");
    Scheduler *scheduler = source->scheduler;
    pthread_mutex_lock(&scheduler->lock);
    while (scheduler->paused)
        pthread_cond_wait(&scheduler->room, &scheduler->lock);
    *camera = g_hash_table_lookup(source->cameras, info->id);
    if (!*camera && g_hash_table_size(source->cameras) < VIGIL_MAX_CAMERAS) {
        *camera = camera_new(scheduler, source, info);
        g_hash_table_insert(source->cameras, (void *)(*camera)->base[VIGIL_FIELD_CAMERA].text,
                            *camera);
    }
    pthread_mutex_unlock(&scheduler->lock);
    return *camera ? nullptr
                   : vigil_error_new("a source can have at most %d cameras", VIGIL_MAX_CAMERAS);
}

void vigil_camera_end(VigilCamera *camera) {
    Scheduler *scheduler = camera->scheduler;
    pthread_mutex_lock(&scheduler->lock);
    g_hash_table_remove(camera->source->cameras, camera->base[VIGIL_FIELD_CAMERA].text);
    camera_queue_end(camera);
    camera_free(camera);
    pthread_mutex_unlock(&scheduler->lock);
}

bool vigil_source_wait(VigilSource *source, double seconds) {
    Scheduler *scheduler = source->scheduler;
    if (seconds > 0) {
        int64_t deadline = deadline_in(seconds);
        pthread_mutex_lock(&scheduler->lock);
        while (!source->stopping && scheduler_wait_until(scheduler, &scheduler->changed, deadline))
            continue;
        pthread_mutex_unlock(&scheduler->lock);
    }
    return !source->stopping;
}

void vigil_source_progress(VigilSource *source, double done) {
    source->progress = CLAMP(done, 0, 1);
}
