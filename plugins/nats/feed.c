#include "feed.h"
#include "follower.h"
#include "parts.h"
#include "record.h"
#include "wire.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>

enum { POLL_MS = 200 };

/* Where a record begins, and the camera's time there. */
typedef struct {
    uint64_t sequence;
    VigilTime time;
} Landmark;

typedef struct {
    uint64_t rewind, done; /* in the stream: the first message to read, and the last one handled */
    Numbering numbering;   /* at `done` */
} Progress;

typedef struct {
    const FeedSettings *settings;
    char *name, *subject;
    GThread *thread;
    atomic_bool stopping;
    Follower follower;
    Parts parts;
    Numbering numbering;
    uint64_t muted_until;
    VigilCamera *camera; /* from its first tuple to its end */
    VigilTime time;
    GQueue landmarks; /* those within the rewind, oldest first */

    pthread_mutex_t lock;
    Progress progress;
    uint64_t lag; /* messages */
} Feed;

typedef struct {
    Feed *feed;
    Progress progress;
} Receipt;

static void acknowledge(void *data) {
    Receipt *receipt = data;
    pthread_mutex_lock(&receipt->feed->lock);
    receipt->feed->progress = receipt->progress;
    pthread_mutex_unlock(&receipt->feed->lock);
    g_free(receipt);
}

static void acknowledge_when_done(Feed *feed) {
    const Landmark *oldest = g_queue_peek_head(&feed->landmarks);
    uint64_t done = feed->follower.sequence;
    Receipt *receipt = g_new(Receipt, 1);
    *receipt = (Receipt){feed, {oldest ? oldest->sequence : done + 1, done, feed->numbering}};
    if (feed->camera)
        vigil_camera_when_done(feed->camera, acknowledge, receipt);
    else
        acknowledge(receipt);
}

/* The latest tuple always stays, since it may show a parked car whose visit is open. */
static void add_landmark(Feed *feed) {
    g_queue_push_tail(
        &feed->landmarks,
        g_memdup2(&(Landmark){feed->parts.first_sequence, feed->time}, sizeof(Landmark)));
    const Landmark *oldest;
    while ((oldest = g_queue_peek_head(&feed->landmarks)) &&
           (double)feed->time - (double)oldest->time > feed->settings->rewind * VIGIL_SECOND)
        g_free(g_queue_pop_head(&feed->landmarks));
}

static void end_camera(Feed *feed) {
    g_clear_pointer(&feed->camera, vigil_camera_end);
    g_queue_clear_full(&feed->landmarks, g_free);
    feed->time = VIGIL_TIME_START;
}

static VigilError *relay_tuple(Feed *feed, const Record *record) {
    VigilTuple *tuple = vigil_camera_tuple(feed->camera, 0, feed->time);
    VigilError *error = record_fill(record, tuple);
    if (error)
        vigil_tuple_unref(tuple);
    else
        vigil_camera_relay(feed->camera, tuple);
    return error;
}

static VigilError *relay(Feed *feed, Record *record, bool muted) {
    record->camera.id = feed->name;
    if (!feed->camera && record->has_tuple)
        VIGIL_TRY(vigil_source_camera(feed->settings->source, &record->camera, &feed->camera));
    if (!feed->camera)
        return nullptr;
    vigil_camera_mute(feed->camera, muted);
    if (record->tick == VIGIL_TIME_END) {
        end_camera(feed);
        return nullptr;
    }
    if (record->tick > feed->time)
        vigil_camera_tick(feed->camera, feed->time = record->tick);
    if (!record->has_tuple)
        return nullptr;
    if (feed->time != VIGIL_TIME_START) /* a stream with no ticks has no windows to rebuild */
        add_landmark(feed);
    return relay_tuple(feed, record);
}

static VigilError *handle_record(Feed *feed, VigilBlob *bytes) {
    bool muted = feed->follower.sequence <= feed->muted_until;
    /* A sender that was killed sent no end, and its successor's time may begin anywhere. */
    Numbering numbering = numbering_of(feed->parts.id);
    if (numbering.run != feed->numbering.run && feed->camera) {
        vigil_camera_mute(feed->camera, muted);
        end_camera(feed);
    }
    const Numbering *last = &feed->numbering;
    if (!muted && numbering.run == last->run && numbering.number > last->number + 1)
        vigil_stage_report(
            feed->settings->stage,
            vigil_error_new(
                "%s: %" PRIu64
                " records were lost to the limits of the stream or of the sender's buffer",
                feed->name, numbering.number - last->number - 1));
    feed->numbering = numbering;

    Record record;
    VigilError *error = record_decode(bytes, &record);
    if (!error)
        error = relay(feed, &record, muted);
    record_clear(&record);
    if (!muted)
        acknowledge_when_done(feed);
    return error;
}

/* Takes `message`. */
static VigilError *handle_message(Feed *feed, natsMsg *message) {
    pthread_mutex_lock(&feed->lock);
    feed->lag = feed->follower.pending;
    pthread_mutex_unlock(&feed->lock);
    VigilBlob *whole = nullptr;
    VIGIL_TRY(parts_add(&feed->parts, message, feed->follower.sequence, &whole));
    VigilError *error = whole ? handle_record(feed, whole) : nullptr;
    vigil_blob_unref(whole);
    return error;
}

static void *run(void *data) {
    Feed *feed = data;
    bool in_trouble = false;
    while (!feed->stopping) {
        natsMsg *message = nullptr;
        if (!note_trouble(&in_trouble, feed->name,
                          follower_next(&feed->follower, POLL_MS, &message)))
            g_usleep(POLL_MS * 1000);
        if (message)
            vigil_stage_report(feed->settings->stage,
                               vigil_error_prefix(handle_message(feed, message), "%s", feed->name));
    }
    /* The next holder goes on with the open visits. */
    if (feed->camera)
        vigil_camera_mute(feed->camera, true);
    end_camera(feed);
    follower_reset(&feed->follower);
    parts_clear(&feed->parts);
    return nullptr;
}

void *feed_start(void *data, const char *camera, const json_t *saved) {
    const FeedSettings *settings = data;
    g_autofree char *prefix = stream_prefix(settings->stream);
    Progress progress = {integer_at(saved, "rewind"),
                         integer_at(saved, "done"),
                         {integer_at(saved, "run"), integer_at(saved, "number")}};
    Feed *feed = g_new(Feed, 1);
    *feed = (Feed){
        .settings = settings,
        .name = g_strdup(camera),
        .subject = prefixed(prefix, camera),
        .numbering = progress.numbering,
        .muted_until = progress.done,
        .time = VIGIL_TIME_START,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .progress = progress,
    };
    feed->follower = (Follower){settings->link, settings->stream, feed->subject,
                                .sequence = MAX(progress.rewind, 1) - 1};
    feed->thread = g_thread_new("vigil-feed", run, feed);
    return feed;
}

json_t *feed_progress(void *data) {
    Feed *feed = data;
    pthread_mutex_lock(&feed->lock);
    const Progress *at = &feed->progress;
    json_t *progress =
        json_pack("{sI sI sI sI sI}", "rewind", (json_int_t)at->rewind, "done",
                  (json_int_t)at->done, "run", (json_int_t)at->numbering.run, "number",
                  (json_int_t)at->numbering.number, "lag", (json_int_t)feed->lag);
    pthread_mutex_unlock(&feed->lock);
    return progress;
}

json_t *feed_stop(void *settings, void *data) {
    Feed *feed = data;
    feed->stopping = true;
    g_thread_join(feed->thread);
    json_t *progress = feed_progress(feed);
    g_free(feed->name);
    g_free(feed->subject);
    g_free(feed);
    return progress;
}
