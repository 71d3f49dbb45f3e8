/* A video with an end: a file, or a launch line that is not live. */
#include <inttypes.h>

#include "kinds.h"

/* Some demuxers, such as the one for GIFs, never tell of the end. */
constexpr int STALL_SECONDS = 30;

typedef struct {
    VigilTime origin;
    int64_t step, length; /* of a frame and of the video, in microseconds */
    int64_t next;         /* where the frames so far end */
    int64_t offset;       /* added to the stamps since they last jumped back */
    int64_t packets;
    bool stamped; /* whether any packet has been */
} Timeline;

static Timeline timeline_of(const Input *input, const Capture *capture) {
    Timeline timeline = {.origin = input->start ? input->start_time : capture_date(capture),
                         .step = capture_frame_length(capture),
                         .length = capture_length(capture)};
    if (timeline.step == 0)
        timeline.step = (int64_t)(VIGIL_SECOND / (input->fps > 0 ? input->fps : USUAL_FPS));
    return timeline;
}

/* Recordings that were joined end to end start their stamps again. */
static void mend_stamps(Timeline *timeline, Packet *packet) {
    int64_t stamp = packet->pts != NO_STAMP ? packet->pts : packet->dts;
    if (!timeline->stamped)
        timeline->next = stamp; /* any packets before it were headers */
    timeline->stamped = true;
    if (packet->key && stamp + timeline->offset < timeline->next - timeline->step)
        timeline->offset = timeline->next - stamp;
    if (packet->pts != NO_STAMP)
        packet->pts += timeline->offset;
    if (packet->dts != NO_STAMP)
        packet->dts += timeline->offset;
}

static void place(Timeline *timeline, Packet *packet) {
    if (packet->pts == NO_STAMP && packet->dts == NO_STAMP)
        packet->dts = timeline->next;
    else
        mend_stamps(timeline, packet);
    packet->position = packet->pts != NO_STAMP ? packet->pts : packet->dts;
    packet->time = timeline->origin + packet->position;
    timeline->next = MAX(timeline->next, packet->position + timeline->step);
    timeline->packets++;
}

/* Such as a PNG, which GStreamer plays as a video of one frame. */
static bool is_one_picture(const Capture *capture, const Packet *packet) {
    return packet->format && g_str_has_prefix(packet->format, "image/") &&
           capture_frame_length(capture) == 0;
}

static VigilError *play_packets(Feed *feed, Capture *capture, const char *file) {
    Timeline timeline = {};
    int64_t waiting_since = g_get_monotonic_time();
    while (!capture_has_ended(capture) && input_wait(feed->input, 0)) {
        const Packet *captured;
        VIGIL_TRY(capture_next(capture, &captured));
        if (!captured && file &&
            g_get_monotonic_time() - waiting_since > STALL_SECONDS * VIGIL_SECOND)
            return vigil_error_new("GStreamer has read no more of it for %d s", STALL_SECONDS);
        if (!captured)
            continue;
        Packet packet = *captured;
        packet.file = file;
        packet.first = timeline.packets == 0;
        packet.still = is_one_picture(capture, &packet);
        if (packet.first)
            timeline = timeline_of(feed->input, capture);
        place(&timeline, &packet);
        VIGIL_TRY(feed_packet(feed, &packet));
        waiting_since = g_get_monotonic_time();
        if (packet.key && packet.time - VIGIL_SECOND > feed->input->until_time)
            break;
        if (timeline.length > 0)
            input_progress(feed->input, (double)packet.position / (double)timeline.length);
    }
    return nullptr;
}

VigilError *video_play(Feed *feed, GstElement *source, const char *file) {
    g_autoptr(Capture) capture = nullptr;
    VIGIL_TRY(capture_new(source, false, &capture));
    int64_t before = feed->frames;
    feed->damaged = 0;
    VIGIL_TRY(play_packets(feed, capture, file));
    VIGIL_TRY(feed_drain(feed));
    if (feed->damaged > 0)
        return vigil_error_new("the video is damaged: %" PRId64 " of its frames can't be decoded",
                               feed->damaged);
    if (feed->frames == before && input_wait(feed->input, 0))
        return vigil_error_new("it has no picture that can be decoded");
    return nullptr;
}
