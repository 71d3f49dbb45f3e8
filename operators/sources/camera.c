/* camera: frames from a file, a folder, a recording, a device or the network. */
#include <math.h>
#include <string.h>
#include <vigil/archive.h>

#include "kinds.h"
#include "names.h"

static const char *const emits[] = {"frames", "recording", "both", nullptr};
static const char *const transports[] = {"tcp", "udp", nullptr};

static const VigilOption options[] = {
    {VIGIL_OPTION_NODE(Input, source), .required = true,
     .help = "A video, a JPEG, a folder, an archive, an rtsp:// or http(s):// URL, /dev/videoN or "
             "gst:LAUNCH; a leading NAME= names the camera"},
    {VIGIL_OPTION_TEXT(Input, id, nullptr),
     .help = "The camera's name, if not NAME=, the file's stem or the URL's host"},
    {VIGIL_OPTION_TEXT(Input, time_zone, nullptr),
     .help = "Where the camera stands, such as Europe/Madrid; UTC if not given"},
    {VIGIL_OPTION_DOUBLE(Input, latitude, NAN), .min = -90, .max = 90,
     .help = "Degrees north; with `longitude`, it reaches every tuple"},
    {VIGIL_OPTION_DOUBLE(Input, longitude, NAN), .min = -180, .max = 180, .help = "Degrees east"},
    {VIGIL_OPTION_TEXT(Input, start, nullptr),
     .help = "When a video or sequence begins, in place of the date that it states"},
    {VIGIL_OPTION_DOUBLE(Input, fps, 0), .min = 0.0001, .max = 1000,
     .help = "Makes a folder a sequence at this rate; also how often a snapshot URL is polled (2), "
             "and the rate of a video that states none (25)"},
    {VIGIL_OPTION_BOOL(Input, follow, false), .help = "Keep watching a folder for new pictures"},
    {VIGIL_OPTION_BOOL(Input, loop, false), .help = "Play a file, folder or archive over and over"},
    {VIGIL_OPTION_DOUBLE(Input, speed, NAN), .min = 0, .max = 1e6,
     .help = "Times real time, or 0 for flat out; if not given, 1 with `loop` and else 0"},
    {VIGIL_OPTION_LIST(Input, cameras), .help = "Replay only these cameras of an archive"},
    {VIGIL_OPTION_TEXT(Input, since, nullptr), .help = "Leave out the frames before this time"},
    {VIGIL_OPTION_TEXT(Input, until, nullptr), .help = "Leave out the frames from this time on"},
    {VIGIL_OPTION_TEXT(Input, table, nullptr),
     .help = "The archive's table to replay; by default `frames`, or else `visits`"},
    {VIGIL_OPTION_TEXT(Input, user, nullptr), .help = "The login's name, if not in the URL"},
    {VIGIL_OPTION_SECRET(Input, password), .help = "The login's password, with nothing escaped"},
    {VIGIL_OPTION_CHOICE(Input, transport, transports), .help = "How RTSP carries the video"},
    {VIGIL_OPTION_BOOL(Input, verify_tls, true),
     .help = "Refuse a camera whose certificate is not trusted"},
    {VIGIL_OPTION_DURATION(Input, timeout, 10), .min = 0.1, .max = 86400,
     .help = "A live camera with no frame for this long is down"},
    {VIGIL_OPTION_DURATION(Input, frozen_after, 20), .min = 0, .max = 1e9,
     .help = "A live camera that repeats one picture for this long is frozen; 0 for never"},
    {VIGIL_OPTION_CHOICE(Input, emit, emits),
     .help = "Which of `frames` and `recording` to fill; a recording alone needs no decoding"},
    {VIGIL_OPTION_DURATION(Input, duration, 0), .min = 0.001, .max = 1e9,
     .help = "End after this much of the source"},
    {VIGIL_OPTION_SIZE(Input, max_size, 0), .min = 1, .max = 1e18,
     .help = "End before the frames, as sent, add up to more than this"},
    {},
};

static const VigilOutputSpec outputs[] = {
    {"frames", "One tuple for each picture", true},
    {"events", "A live camera's changes of health", true},
    {"recording", "What the camera sent, for an archive to keep; see `emit`", true},
    {},
};

#define FRAME(name, TYPE) VIGIL_ADDS_AS(Input, frame_fields.name, #name, TYPE)
#define EVENT(name, TYPE)                                                                          \
    VIGIL_ADDS_AS(Input, event_fields.name, #name, TYPE), .output = OUTPUT_EVENTS
#define RECORDED(name, TYPE)                                                                       \
    VIGIL_ADDS_AS(Input, recording_fields.name, #name, TYPE), .output = OUTPUT_RECORDING

static const VigilFieldSpec fields[] = {
    {FRAME(frame, BLOB), .help = "The picture: a JPEG as it was sent, or decoded video"},
    {FRAME(file, TEXT), .help = "The file that it is from; null for a live camera"},
    {FRAME(position, DOUBLE), .help = "Seconds into its video or sequence, else null"},
    {FRAME(number, INT), .help = "Its place among the camera's frames, from 0"},
    {FRAME(still, BOOL), .help = "Whether it stands alone, unrelated to the frames around it"},
    {EVENT(event, TEXT), .help = "down, frozen or up"},
    {EVENT(id, TEXT), .help = "Tells this event from all others"},
    {EVENT(detail, TEXT), .help = "The cause, for people"},
    {RECORDED(frame, BLOB), .help = "A JPEG, or one frame of the encoded stream"},
    {RECORDED(file, TEXT), .help = "As in `frames`"},
    {RECORDED(position, DOUBLE), .help = "As in `frames`"},
    {RECORDED(still, BOOL), .help = "As in `frames`"},
    {RECORDED(format, TEXT), .help = "GStreamer's caps, on a video's keyframes; null for a JPEG"},
    {RECORDED(pts, INT), .help = "When the stream shows it, in microseconds"},
    {RECORDED(dts, INT), .help = "When the stream decodes it, in microseconds"},
    {RECORDED(orientation, INT), .help = "How its container turns it, numbered as in EXIF"},
    {RECORDED(keyframe, BOOL), .help = "Whether decoding can begin here"},
    {RECORDED(opening, BOOL), .help = "Whether it is the first of its file or connection"},
    {},
};

/* The engine would resolve "NAME=path" or "gst:..." as one path, so only its folder is taken. */
static VigilError *read_source(Input *self) {
    const char *text = vigil_node_text(self->source);
    if (!text)
        return vigil_error_new("give one source; each camera is a stage of its own");
    const char *path = vigil_node_path(self->source);
    g_autofree char *folder = nullptr;
    if (strlen(path) > strlen(text) && g_str_has_suffix(path, text))
        folder = g_strndup(path, strlen(path) - strlen(text));
    self->address = address_parse(text, folder);
    return nullptr;
}

static VigilError *read_time(Input *self, const char *option, const char *text, VigilTime *time) {
    VigilError *error = text ? vigil_time_parse(text, self->time_zone, time) : nullptr;
    return vigil_stage_blame(self->stage, option, vigil_error_prefix(error, "%s", option));
}

static VigilError *read_times(Input *self) {
    if (self->time_zone)
        VIGIL_TRY(
            vigil_stage_blame(self->stage, "time_zone", vigil_time_zone_check(self->time_zone)));
    self->since_time = VIGIL_TIME_START;
    self->until_time = VIGIL_TIME_END;
    VIGIL_TRY(read_time(self, "start", self->start, &self->start_time));
    VIGIL_TRY(read_time(self, "since", self->since, &self->since_time));
    VIGIL_TRY(read_time(self, "until", self->until, &self->until_time));
    if (self->since_time >= self->until_time)
        return vigil_stage_blame(self->stage, "until",
                                 vigil_error_new("`until` must be later than `since`"));
    return nullptr;
}

/* One `--follow` applies to all of a command's sources, and means nothing for the others. */
static bool is_followed(const Input *self) {
    const char *path = self->address->location;
    return self->follow && self->address->kind == ADDRESS_PATH &&
           !g_file_test(path, G_FILE_TEST_IS_REGULAR) && !vigil_archive_exists(path);
}

static VigilError *setup(void *state, VigilStage *stage) {
    Input *self = state;
    self->stage = stage;
    VIGIL_TRY(vigil_stage_blame(stage, "source", read_source(self)));
    VIGIL_TRY(read_times(self));
    if (isnan(self->latitude) != isnan(self->longitude))
        return vigil_error_new("give both `latitude` and `longitude`, or neither");

    const Address *address = self->address;
    names_claim(self);
    self->user = self->user ? self->user : address->user;
    self->password = self->password ? self->password : address->password;
    self->follow = is_followed(self);
    if (isnan(self->speed))
        self->speed = self->loop ? 1 : 0;
    self->batch = address->kind == ADDRESS_PATH && !self->follow && !self->loop && self->speed == 0;
    if (self->batch) {
        vigil_stage_set_batch(stage);
        feed_count_batch(1);
    }
    return nullptr;
}

static void teardown(void *state) {
    Input *self = state;
    if (self->batch)
        feed_count_batch(-1);
    names_release(self);
    address_free(self->address);
}

static VigilError *path_run(Input *self) {
    const char *path = self->address->location;
    if (self->follow)
        return follow_run(self);
    if (vigil_archive_exists(path))
        return replay_run(self);

    bool folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autoptr(Feed) feed = nullptr;
    VIGIL_TRY(feed_new(self, feed_camera(self, VIGIL_PACE_FILE), &feed));
    do
        VIGIL_TRY(folder ? folder_play(feed, path) : file_play(feed, path));
    while (input_rewind(self));
    return nullptr;
}

static VigilError *run(void *state, VigilSource *source) {
    static VigilError *(*const kinds[])(Input *) = {
        [ADDRESS_PATH] = path_run,     [ADDRESS_RTSP] = rtsp_run,     [ADDRESS_HTTP] = http_run,
        [ADDRESS_OTHER_URL] = url_run, [ADDRESS_DEVICE] = device_run, [ADDRESS_LAUNCH] = launch_run,
    };
    Input *self = state;
    self->engine = source;
    return kinds[self->address->kind](self);
}

const VigilOperator vigil_operator_camera = {
    .name = "camera",
    .summary = "Read frames from a file, a folder, a recording, a device or a network camera",
    .state_size = sizeof(Input),
    .options = options,
    .fields = fields,
    .outputs = outputs,
    .setup = setup,
    .teardown = teardown,
    .run = run,
};
