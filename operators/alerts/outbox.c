/* The outbox: what is tried when, and what is given up. */
#include <vigil/outbox.h>

#include <stdatomic.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <vigil/pipeline.h>

#include "backlog.h"
#include "strays.h"

#define ID_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-"
constexpr int LONGEST_ID = 128;

constexpr VigilTime FIRST_RETRY = 1 * VIGIL_SECOND;
constexpr VigilTime LONGEST_RETRY = 30 * VIGIL_SECOND;
constexpr int LONGEST_RETRY_AFTER = 600; /* seconds, whatever a receiver asks */
constexpr int REFUSALS_BEFORE_ASIDE = 3;
constexpr VigilTime ASIDE_RETRY = 60 * VIGIL_SECOND;
constexpr VigilTime FIRST_HOUSEKEEPING = 1 * VIGIL_SECOND;
constexpr VigilTime HOUSEKEEPING = 5 * VIGIL_SECOND;
constexpr VigilTime REMINDER = 600 * VIGIL_SECOND;
constexpr VigilTime CLOCK_SLACK = 2 * VIGIL_SECOND;
constexpr int MOST_LINGERS = 3; /* how far a receiver that is slow but working stretches the wait */

struct VigilOutbox {
    VigilStage *stage;
    const char *name;
    VigilOutboxSpec spec;
    VigilField id;
    int cancel_fd;
    GThread *thread;
    GMutex attempt_lock; /* held during `deliver`, and never with `lock` */
    atomic_bool looked_for_strays;

    GMutex lock; /* for all below; times are monotonic */
    GCond changed;
    Backlog backlog;
    Event *in_flight;
    int64_t next_attempt, back_off;
    int64_t delivered_at, warned_at, overflowed_at;
    bool finishing, closing, tested;
};

static int64_t to_span(double seconds) {
    return (int64_t)(MIN(seconds, 1e9) * VIGIL_SECOND);
}

static VigilError *attempt(VigilOutbox *self, const Content *content, VigilDelivery *delivery) {
    delivery->id = content->id;
    delivery->json = content->json;
    delivery->cancel_fd = self->cancel_fd;
    if (content->picture)
        delivery->picture = g_bytes_get_data(content->picture, &delivery->picture_length);
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->attempt_lock);
    return self->spec.deliver(self->spec.data, delivery);
}

static void discard(VigilOutbox *self, Event *event) {
    backlog_remove(&self->backlog, event);
    backlog_save(&self->backlog);
    self->next_attempt = self->back_off = 0;
    g_cond_broadcast(&self->changed);
}

/* A clock that is behind the event, as after a boot with no battery, can't vouch for its age. */
static int64_t time_left(const Event *event) {
    VigilTime now = g_get_real_time();
    if (event->expires == VIGIL_TIME_END)
        return G_MAXINT64 / 2;
    return now + CLOCK_SLACK < event->created ? 0 : event->expires - now;
}

static void drop_expired(VigilOutbox *self, Event *event) {
    g_autoptr(Content) content = nullptr;
    vigil_error_free(backlog_read(&self->backlog, event, &content));
    vigil_log(VIGIL_LOG_WARNING, "%s: dropped %s, which is past its deadline", self->name,
              content ? content->id : "an event");
    discard(self, event);
}

static void set_aside(VigilOutbox *self, Event *event) {
    g_queue_remove(event->due ? &self->backlog.aside : &self->backlog.waiting, event);
    event->due = g_get_monotonic_time() + ASIDE_RETRY;
    g_queue_push_tail(&self->backlog.aside, event);
    self->next_attempt = self->back_off = 0;
    g_cond_broadcast(&self->changed);
}

static void note_failure(VigilOutbox *self, Event *event, const VigilDelivery *delivery,
                         const char *cause) {
    int64_t now = g_get_monotonic_time();
    event->refusals += delivery->refused;
    if (delivery->refused && event->refusals >= REFUSALS_BEFORE_ASIDE) {
        if (!event->due)
            vigil_log(VIGIL_LOG_WARNING,
                      "%s: %s; event %s is set aside to let others pass, and tried every minute",
                      self->name, cause, delivery->id ? delivery->id : "");
        set_aside(self, event);
        return;
    }
    if (!self->warned_at || now - self->warned_at > REMINDER) {
        vigil_log(VIGIL_LOG_WARNING, "%s: %s; %u waiting, and trying again", self->name, cause,
                  backlog_count(&self->backlog));
        self->warned_at = now;
    }
    self->back_off =
        self->finishing ? FIRST_RETRY : CLAMP(2 * self->back_off, FIRST_RETRY, LONGEST_RETRY);
    self->next_attempt =
        now + MAX(self->back_off, to_span(MIN(delivery->retry_after, LONGEST_RETRY_AFTER)));
}

static void try_event(VigilOutbox *self, Event *event) {
    VigilDelivery delivery = {
        .seconds = MIN(self->spec.options->timeout, (double)time_left(event) / VIGIL_SECOND)};
    g_autoptr(Content) content = nullptr;
    VigilError *error = backlog_read(&self->backlog, event, &content);
    delivery.refused = error; /* one unreadable row must not hold up the rest */
    if (!error) {
        self->in_flight = event;
        g_mutex_unlock(&self->lock);
        error = attempt(self, content, &delivery);
        g_mutex_lock(&self->lock);
        self->in_flight = nullptr;
    }
    if (!error) {
        if (self->warned_at)
            vigil_log(VIGIL_LOG_INFO, "%s: delivering again", self->name);
        self->warned_at = 0;
        self->delivered_at = g_get_monotonic_time();
        discard(self, event);
    } else if (!self->closing) {
        note_failure(self, event, &delivery, vigil_error_message(error));
    }
    vigil_error_free(error);
}

/* Does the next thing that is due, and returns when there may be another. */
static int64_t advance(VigilOutbox *self) {
    int64_t now = g_get_monotonic_time();
    Event *event = g_queue_peek_head(&self->backlog.waiting);
    if (!event)
        event = g_queue_peek_head(&self->backlog.aside);
    if (!event)
        return G_MAXINT64;
    int64_t due = MAX(self->next_attempt, event->due), left = time_left(event);
    if (left <= 0)
        drop_expired(self, event);
    else if (due <= now)
        try_event(self, event);
    else
        return MIN(due, now + left);
    return now;
}

/* Without the lock. The other sinks are open only once the pipeline has started. */
static void look_for_strays(VigilOutbox *self) {
    VigilPipeline *pipeline = self->looked_for_strays ? nullptr : vigil_stage_pipeline(self->stage);
    VigilStatus *status = pipeline ? vigil_pipeline_status(pipeline) : nullptr;
    if (status && status->seconds > 0 && !atomic_exchange(&self->looked_for_strays, true))
        strays_report(self->backlog.folder);
    vigil_status_free(status);
}

static void keep_house(VigilOutbox *self) {
    g_mutex_unlock(&self->lock);
    look_for_strays(self);
    g_mutex_lock(&self->lock);
    backlog_save(&self->backlog);
    backlog_adopt(&self->backlog);
}

static void *deliver_all(void *data) {
    VigilOutbox *self = data;
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    int64_t housekeeping = g_get_monotonic_time() + FIRST_HOUSEKEEPING;
    while (!self->closing) {
        if (g_get_monotonic_time() >= housekeeping) {
            keep_house(self);
            housekeeping = g_get_monotonic_time() + HOUSEKEEPING;
        }
        int64_t next = self->closing ? 0 : advance(self);
        if (!self->closing)
            g_cond_wait_until(&self->changed, &self->lock, MIN(next, housekeeping));
    }
    return nullptr;
}

VigilError *vigil_outbox_picture_field(VigilStage *stage, const char *name, VigilField *field) {
    *field = VIGIL_FIELD_NONE;
    if (!name || !strcmp(name, "none"))
        return nullptr;
    VigilError *error =
        vigil_schema_require(vigil_stage_input(stage), name, VIGIL_TYPE_BLOB, field);
    return vigil_stage_blame(stage, "picture", error);
}

VigilOutbox *vigil_outbox_new(VigilStage *stage, const VigilOutboxSpec *spec) {
    VigilOutbox *self = g_new0(VigilOutbox, 1);
    self->stage = stage;
    self->name = vigil_stage_name(stage);
    self->spec = *spec;
    self->id = vigil_schema_find(vigil_stage_input(stage), "id");
    self->cancel_fd = eventfd(0, EFD_CLOEXEC);
    g_mutex_init(&self->attempt_lock);
    g_mutex_init(&self->lock);
    g_cond_init(&self->changed);
    backlog_open(&self->backlog, self->name, spec->options->folder, spec->destination);
    self->thread = g_thread_new("vigil-outbox", deliver_all, self);
    return self;
}

/* Owned: the tuple's own id where it can go into a header, else a digest. */
static char *make_id(const VigilValue *own, const char *json) {
    const char *text = own->type == VIGIL_TYPE_TEXT ? own->text : "";
    size_t length = strlen(text);
    if (length && length <= LONGEST_ID && strspn(text, ID_CHARACTERS) == length)
        return g_strdup(text);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, json, -1);
}

/* `*picture` is owned: a copy, so that no frame is held while an event waits. */
static VigilError *copy_picture(VigilBlob *frame, GBytes **picture) {
    VigilBlob *jpeg;
    VIGIL_TRY(vigil_frame_jpeg(frame, &jpeg));
    const uint8_t *bytes;
    VigilError *error = vigil_blob_bytes(jpeg, &bytes);
    if (!error)
        *picture = g_bytes_new(bytes, vigil_blob_length(jpeg));
    vigil_blob_unref(jpeg);
    return error;
}

static Content *make_content(const VigilOutbox *self, const VigilTuple *tuple) {
    g_autofree char *json = vigil_tuple_json(tuple, nullptr, 0);
    g_autofree char *id = make_id(vigil_tuple_value(tuple, self->id), json);
    g_autoptr(GBytes) picture = nullptr;
    VigilBlob *frame = vigil_tuple_blob(tuple, self->spec.picture);
    VigilError *error = frame ? copy_picture(frame, &picture) : nullptr;
    if (error)
        vigil_log(VIGIL_LOG_WARNING, "%s: %s goes without its picture: %s", self->name, id,
                  vigil_error_message(error));
    vigil_error_free(error);
    return content_new(id, json, picture);
}

/* The event that is least missed: a refused one, else the oldest, but not the one just added. */
static Event *choose_victim(VigilOutbox *self) {
    GQueue *queues[] = {&self->backlog.aside, &self->backlog.waiting};
    for (size_t i = 0; i < G_N_ELEMENTS(queues); i++)
        for (GList *link = queues[i]->head; link; link = link->next)
            if (link->data != self->in_flight && link != self->backlog.waiting.tail)
                return link->data;
    return nullptr;
}

static void make_room(VigilOutbox *self) {
    int64_t now = g_get_monotonic_time();
    Event *victim;
    while (self->backlog.size > self->spec.options->size && (victim = choose_victim(self))) {
        backlog_remove(&self->backlog, victim);
        if (self->overflowed_at && now - self->overflowed_at < REMINDER)
            continue;
        self->overflowed_at = now;
        vigil_stage_report(self->stage, vigil_error_new("the outbox is full, so its oldest events "
                                                        "are being dropped; see `outbox_size`"));
    }
}

VigilError *vigil_outbox_process(void *state, const VigilTuple *in, VigilOutput *out) {
    VigilOutbox *self = *(VigilOutbox **)state;
    const VigilOutboxOptions *options = self->spec.options;
    g_autoptr(Content) content = make_content(self, in);
    if (g_str_has_prefix(content->id, "test-")) {
        self->tested = true;
        VigilDelivery delivery = {.test = true, .seconds = options->timeout};
        return vigil_error_prefix(attempt(self, content, &delivery),
                                  "the test alert was not delivered");
    }
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    if (content->picture &&
        self->backlog.size + (int64_t)g_bytes_get_size(content->picture) > options->size / 2)
        g_clear_pointer(&content->picture, g_bytes_unref);
    Event *event = backlog_add(&self->backlog, g_steal_pointer(&content));
    event->created = g_get_real_time();
    event->expires =
        options->deadline > 0 ? event->created + to_span(options->deadline) : VIGIL_TIME_END;
    make_room(self);
    g_cond_broadcast(&self->changed);
    return nullptr;
}

VigilError *vigil_outbox_flush(void *state) {
    VigilOutbox *self = *(VigilOutbox **)state;
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    backlog_save(&self->backlog);
    return nullptr;
}

void vigil_outbox_wake(VigilOutbox *self) {
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    self->next_attempt = self->back_off = 0;
    g_cond_broadcast(&self->changed);
}

static void linger(VigilOutbox *self) {
    int64_t start = g_get_monotonic_time(), patience = to_span(self->spec.options->linger);
    self->finishing = true;
    /* Cut our own back-off short, but not a pause that the receiver asked for. */
    if (self->next_attempt <= start + self->back_off)
        self->next_attempt = MIN(self->next_attempt, start + FIRST_RETRY);
    for (backlog_adopt(&self->backlog); self->backlog.waiting.length;
         backlog_adopt(&self->backlog)) {
        int64_t end =
            MIN(MAX(start, self->delivered_at) + patience, start + MOST_LINGERS * patience);
        g_cond_broadcast(&self->changed);
        if (!g_cond_wait_until(&self->changed, &self->lock, end))
            return;
    }
}

VigilError *vigil_outbox_finish(void *state, VigilOutput *out) {
    VigilOutbox *self = *(VigilOutbox **)state;
    look_for_strays(self);
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    Backlog *backlog = &self->backlog;
    if (!self->tested)
        linger(self);
    backlog_save(backlog);
    guint lost = backlog->unsaved->len, kept = backlog_count(backlog) - lost;
    if (kept)
        vigil_log(VIGIL_LOG_WARNING, "%s: %u undelivered, kept in %s for the next run", self->name,
                  kept, backlog->folder);
    return lost ? vigil_error_new("%u undelivered and lost, since %s can't be written", lost,
                                  backlog->folder)
                : nullptr;
}

void vigil_outbox_free(VigilOutbox *self) {
    if (!self)
        return;
    g_mutex_lock(&self->lock);
    self->closing = true;
    g_cond_broadcast(&self->changed);
    g_mutex_unlock(&self->lock);
    eventfd_write(self->cancel_fd, 1);
    g_thread_join(self->thread);
    backlog_save(&self->backlog);
    backlog_close(&self->backlog);
    close(self->cancel_fd);
    g_cond_clear(&self->changed);
    g_mutex_clear(&self->lock);
    g_mutex_clear(&self->attempt_lock);
    g_free(self);
}
