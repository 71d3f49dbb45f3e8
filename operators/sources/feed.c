#include "feed.h"

#include <math.h>
#include <stdatomic.h>

#include "recording.h"

/* Past this, more threads only hold more frames in memory. */
constexpr int MOST_DECODER_THREADS = 8;

/* A clock that is set back by less than this is waited for. */
constexpr VigilTime CLOCK_STEP = 5 * VIGIL_SECOND;

static atomic_int batch_inputs;

void feed_count_batch(int change) {
    batch_inputs += change;
}

VigilCameraInfo feed_camera(const Input *input, VigilPace pace) {
    return (VigilCameraInfo){.id = input->id,
                             .time_zone = input->time_zone,
                             .located = !isnan(input->latitude),
                             .latitude = input->latitude,
                             .longitude = input->longitude,
                             .pace = pace};
}

VigilError *feed_new(Input *input, VigilCameraInfo info, Feed **feed) {
    VigilCamera *camera;
    VIGIL_TRY(vigil_source_camera(input->engine, &info, &camera));
    info.id = g_strdup(info.id);
    info.time_zone = g_strdup(info.time_zone);
    *feed = g_new(Feed, 1);
    **feed = (Feed){.input = input, .info = info, .camera = camera, .latest = VIGIL_TIME_START};
    return nullptr;
}

void feed_free(Feed *feed) {
    if (!feed)
        return;
    vigil_stage_report(feed->input->stage, feed_drain(feed));
    if (feed->camera)
        vigil_camera_end(feed->camera);
    g_free((char *)feed->info.id);
    g_free((char *)feed->info.time_zone);
    g_free((char *)feed->last.file);
    g_free(feed->format);
    g_free(feed);
}

void feed_emit(Feed *feed, VigilTuple *tuple) {
    if (!vigil_camera_emit(feed->camera, tuple))
        feed->input->playback.stopped = true;
}

/* Emitting a packet moves the camera's time, which must not pass frames still in the decoder. */
static void release_recording(Feed *feed, VigilTime until) {
    while (feed->held.head && vigil_tuple_time(feed->held.head->data, VIGIL_FIELD_TIME) <= until)
        feed_emit(feed, g_queue_pop_head(&feed->held));
}

static void emit_frame(Feed *feed, VigilBlob *frame, VigilTime time, int64_t position) {
    const Input *input = feed->input;
    int64_t number = feed->frames++;
    if (!feed->last.still && time <= feed->latest)
        time = feed->latest + 1;
    feed->latest = time;
    VigilTime recorded = time - input->playback.shift;
    if (recorded < input->since_time || recorded >= input->until_time)
        return;
    if (feed->observe)
        feed->observe(feed->observer, frame);

    const FrameFields *fields = &input->frame_fields;
    VigilTuple *tuple = vigil_camera_tuple(feed->camera, OUTPUT_FRAMES, time);
    vigil_tuple_set_blob(tuple, fields->frame, frame);
    vigil_tuple_set_text(tuple, fields->file, feed->last.file);
    if (position != NO_STAMP)
        vigil_tuple_set_double(tuple, fields->position, (double)position / VIGIL_SECOND);
    vigil_tuple_set_int(tuple, fields->number, number);
    vigil_tuple_set_bool(tuple, fields->still, feed->last.still);
    feed_emit(feed, tuple);
}

static void emit_decoded(Feed *feed, VigilBlob *frame, int64_t pts) {
    const Packet *last = &feed->last;
    if (last->position == NO_STAMP) {
        emit_frame(feed, frame, last->time, NO_STAMP);
        return;
    }
    feed->position = pts != NO_STAMP ? pts : feed->position + VIGIL_SECOND / USUAL_FPS;
    /* A clip that was cut between keyframes begins with frames that it does not show. */
    if (feed->position >= 0)
        emit_frame(feed, frame, last->time - last->position + feed->position, feed->position);
}

static VigilError *pull_frames(Feed *feed) {
    for (;;) {
        g_autoptr(VigilBlob) frame = nullptr;
        int64_t pts;
        VIGIL_TRY(decoder_pull(feed->decoder, &frame, &pts));
        if (!frame)
            return nullptr;
        emit_decoded(feed, frame, pts);
    }
}

VigilError *feed_drain(Feed *feed) {
    VigilError *error = nullptr;
    if (feed->decoder) {
        decoder_drain(feed->decoder);
        error = pull_frames(feed);
        feed->damaged += decoder_damaged(feed->decoder);
        g_clear_pointer(&feed->decoder, decoder_free);
    }
    release_recording(feed, VIGIL_TIME_END);
    return error;
}

/* More threads delay each frame. That would make a live frame late, and would give it another time
 * on replay, since it takes the time of the packet that brought it out. */
static int decoder_threads(const Feed *feed) {
    if (feed->last.position == NO_STAMP || feed->input->speed > 0)
        return 1;
    int share = vigil_stage_threads(feed->input->stage) / MAX(batch_inputs, 1);
    /* One core is left to the stages: decoding on all of them costs a fifth more CPU. */
    return CLAMP(share - 1, 1, MOST_DECODER_THREADS);
}

static VigilError *decode(Feed *feed, const Packet *packet) {
    if (!feed->decoder)
        VIGIL_TRY(decoder_new(decoder_threads(feed), &feed->decoder));
    VigilError *error = decoder_push(feed->decoder, packet);
    if (!error)
        return pull_frames(feed);
    vigil_error_free(feed_drain(feed));
    return error;
}

/* Windows close only as time moves on, so another clip or a clock that was set back begins the
 * camera anew. */
static bool breaks_time(const Feed *feed, const Packet *packet) {
    if (feed->frames == 0 || packet->still)
        return false;
    bool other_clip = packet->first && g_strcmp0(packet->file, feed->last.file) != 0;
    return other_clip || (packet->time + CLOCK_STEP < feed->latest &&
                          (packet->first || packet->position == NO_STAMP));
}

static VigilError *begin_stream(Feed *feed, const Packet *packet) {
    bool anew = breaks_time(feed, packet);
    if (packet->first || anew)
        VIGIL_TRY(feed_drain(feed));
    if (!anew)
        return nullptr;
    VigilCamera *camera;
    vigil_camera_end(g_steal_pointer(&feed->camera));
    VigilError *error = vigil_source_camera(feed->input->engine, &feed->info, &camera);
    feed->input->playback.stopped |= error != nullptr;
    feed->camera = error ? nullptr : camera;
    feed->latest = VIGIL_TIME_START;
    return error;
}

static void remember(Feed *feed, const Packet *packet) {
    char *file = (char *)feed->last.file;
    if (g_strcmp0(file, packet->file) != 0) {
        g_free(file);
        file = g_strdup(packet->file);
    }
    feed->last = *packet;
    feed->last.file = file;
    feed->last.bytes = nullptr;
    feed->last.format = nullptr;
}

static void record(Feed *feed, const Packet *packet) {
    bool new_format = g_strcmp0(feed->format, packet->format) != 0;
    if (new_format) {
        g_free(feed->format);
        feed->format = g_strdup(packet->format);
    }
    VigilTuple *tuple = vigil_camera_tuple(feed->camera, OUTPUT_RECORDING, packet->time);
    recording_write(&feed->input->recording_fields, packet, new_format, tuple);
    g_queue_push_tail(&feed->held, tuple);
}

VigilError *feed_packet(Feed *feed, const Packet *original) {
    Input *input = feed->input;
    Packet packet = *original;
    bool reordered = packet.position != NO_STAMP && packet.dts != NO_STAMP;
    if (!input_admit(input, &packet.time, reordered ? packet.position - packet.dts : 0,
                     vigil_blob_length(packet.bytes), feed->info.pace != VIGIL_PACE_FILE))
        return nullptr;
    VIGIL_TRY(begin_stream(feed, &packet));
    remember(feed, &packet);

    if (input->emit != EMIT_FRAMES)
        record(feed, &packet);
    if (input->emit == EMIT_RECORDING) {
        feed->frames++;
        feed->latest = packet.time;
    } else if (packet.format) {
        VIGIL_TRY(decode(feed, &packet));
    } else {
        emit_frame(feed, packet.bytes, packet.time, packet.position);
    }
    release_recording(feed, packet.position == NO_STAMP ? VIGIL_TIME_END : feed->latest);
    return nullptr;
}
