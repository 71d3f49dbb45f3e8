#include "live.h"

#include <inttypes.h>
#include <malloc.h>
#include <string.h>

#include "feed.h"

constexpr double FIRST_RETRY = 0.25; /* seconds */
constexpr double LONGEST_RETRY = 5.0;
constexpr VigilTime LATE = VIGIL_SECOND; /* a packet that waited this long is shed */
constexpr VigilTime LONGEST_WAIT_FOR_KEY = 10 * VIGIL_SECOND;
constexpr int SETTLED_AFTER = 5; /* frames */
constexpr VigilTime FREEZE_CHECK_EVERY = VIGIL_SECOND / 4;

typedef enum { STARTING, UP, DOWN, FROZEN } Health;

/* Its times are on the monotonic clock. */
struct Live {
    Feed *feed;
    Health health;
    char *cause; /* of being down */

    /* This connection. */
    int64_t heard;          /* when it began, or last gave a frame */
    double grace;           /* the longest that it has been left alone between frames, in seconds */
    int64_t delivered;      /* frames */
    int64_t skipping_since; /* or 0 */

    uint64_t digest;
    int64_t digest_since, next_check;
};

static void announce(Live *self, Health health, const char *detail) {
    static const char *const names[] = {[UP] = "up", [DOWN] = "down", [FROZEN] = "frozen"};
    Feed *feed = self->feed;
    vigil_log(health == UP ? VIGIL_LOG_INFO : VIGIL_LOG_WARNING, "camera %s is %s: %s",
              feed->info.id, names[health], detail);
    Health before = self->health;
    self->health = health;
    if (health == before || (health == UP && before == STARTING))
        return;

    VigilTime now = g_get_real_time();
    g_autofree char *seed = g_strdup_printf("%s %s %" PRId64, feed->info.id, names[health], now);
    g_autofree char *id = g_compute_checksum_for_string(G_CHECKSUM_MD5, seed, -1);
    const EventFields *fields = &feed->input->event_fields;
    VigilTuple *tuple = vigil_camera_tuple(feed->camera, OUTPUT_EVENTS, now);
    vigil_tuple_set_text(tuple, fields->event, names[health]);
    vigil_tuple_set_text(tuple, fields->id, id);
    vigil_tuple_set_text(tuple, fields->detail, detail);
    feed_emit(feed, tuple);
}

/* A changing picture is looked at a few times a second. One that seems to stand is looked at in
 * every frame, so that nothing that repeats can pass for it. */
static void check_frozen(void *data, VigilBlob *frame) {
    Live *self = data;
    double limit = self->feed->input->frozen_after;
    int64_t now = g_get_monotonic_time();
    if (limit == 0 || now < self->next_check)
        return;
    uint64_t digest = 0;
    g_autoptr(VigilError) unreadable = vigil_frame_digest(frame, &digest);
    if (unreadable || digest != self->digest) {
        self->digest = digest;
        self->digest_since = now;
        self->next_check = now + FREEZE_CHECK_EVERY;
        if (self->health == FROZEN)
            announce(self, UP, "the picture changes again");
    } else if (self->health == UP && (double)(now - self->digest_since) >= limit * VIGIL_SECOND) {
        g_autofree char *detail = g_strdup_printf("the same picture for %g s", limit);
        announce(self, FROZEN, detail);
    }
}

/* A frame of video needs those before it, so once one is shed all are, up to a keyframe. Some
 * streams never mark one. JPEGs cost nothing here, and the engine sheds those. */
static bool should_shed(Live *self, const Packet *packet) {
    if (!packet->format)
        return false;
    int64_t now = g_get_monotonic_time();
    bool late = g_get_real_time() - packet->time > LATE;
    bool skipping = self->skipping_since && now - self->skipping_since < LONGEST_WAIT_FOR_KEY;
    bool shed = late || (!packet->key && (skipping || vigil_camera_overloaded(self->feed->camera)));
    if (!shed)
        self->skipping_since = 0;
    else if (!skipping)
        self->skipping_since = now;
    return shed;
}

VigilError *live_packet(Live *live, const Packet *packet) {
    Feed *feed = live->feed;
    int64_t before = feed->frames;
    bool shed = should_shed(live, packet);
    if (shed)
        vigil_camera_shed(feed->camera, 1);
    else
        VIGIL_TRY(feed_packet(feed, packet));
    if (!shed && feed->frames == before)
        return nullptr;

    live->heard = g_get_monotonic_time();
    /* A decoder that starts or ends frees whole pictures, which the allocator would keep. */
    if (++live->delivered == SETTLED_AFTER && packet->format)
        malloc_trim(0);
    if (live->health == STARTING || live->health == DOWN)
        announce(live, UP, "frames are arriving");
    return nullptr;
}

static bool is_silent(const Live *self) {
    double silence = (double)(g_get_monotonic_time() - self->heard) / VIGIL_SECOND;
    return silence >= self->feed->input->timeout + self->grace;
}

bool live_wait(Live *live, double seconds) {
    if (!input_wait(live->feed->input, seconds))
        return false;
    live->grace = MAX(live->grace, seconds);
    return !is_silent(live);
}

VigilError *live_capture(Live *live, GstElement *source) {
    g_autoptr(Capture) capture = nullptr;
    VIGIL_TRY(capture_new(source, true, &capture));
    do {
        const Packet *packet;
        VIGIL_TRY(capture_next(capture, &packet));
        if (packet)
            VIGIL_TRY(live_packet(live, packet));
    } while (!capture_has_ended(capture) && live_wait(live, 0));
    return nullptr;
}

/* A connection that breaks is made again at once, and only if that fails is the camera down. */
static void note_failure(Live *self, const VigilError *error) {
    bool silent = is_silent(self);
    if (self->delivered && !silent)
        return;
    g_autofree char *cause = error ? g_strdup(vigil_error_message(error))
                             : silent
                                 ? g_strdup_printf("no frame for %g s", self->feed->input->timeout)
                                 : g_strdup("the stream ended with no frame");
    if (self->health != DOWN || strcmp(cause, self->cause) != 0)
        announce(self, DOWN, cause);
    g_free(self->cause);
    self->cause = g_steal_pointer(&cause);
    self->digest_since = g_get_monotonic_time();
}

VigilError *live_run(Input *input, LiveConnection connection) {
    /* The engine would shed a recording's packets one by one, and break those that follow. */
    VigilPace pace = input->emit == EMIT_RECORDING ? VIGIL_PACE_UPLOAD : VIGIL_PACE_LIVE;
    g_autoptr(Feed) feed = nullptr;
    VIGIL_TRY(feed_new(input, feed_camera(input, pace), &feed));
    Live self = {.feed = feed};
    feed->observe = check_frozen;
    feed->observer = &self;
    input_go_live(input);

    for (double retry = 0; input_wait(input, retry);) {
        self.heard = g_get_monotonic_time();
        self.delivered = 0;
        self.skipping_since = 0;
        g_autoptr(VigilError) error = connection(&self, input);
        vigil_error_free(feed_drain(feed));
        if (input_wait(input, 0))
            note_failure(&self, error);
        retry = self.delivered ? FIRST_RETRY : CLAMP(2 * retry, FIRST_RETRY, LONGEST_RETRY);
    }
    feed->observe = nullptr;
    g_free(self.cause);
    if (input->playback.packets == 0 && input_ran_out(input))
        return vigil_error_new("camera %s sent no frame in %g s", input->id, input->duration);
    return nullptr;
}
