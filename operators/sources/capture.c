/* The chain is: source, parsebin, appsink. GStreamer's threads only post notices; all else happens
 * on the caller's thread. */
#include "capture.h"

#include <gst/app/gstappsink.h>
#include <string.h>

#define PATIENCE (100 * G_TIME_SPAN_MILLISECOND)

enum {
    FILE_BACKLOG = 8, /* packets */
    LIVE_BACKLOG = 64,
};

/* A sample has arrived; or with an error, a failure; or with neither, the end. */
typedef struct {
    VigilTime arrival;
    VigilError *error;
} Notice;

struct Capture {
    GstElement *pipeline, *sink;
    GAsyncQueue *notices;
    bool ended;

    /* Written by the streaming thread before its first notice. */
    bool described;
    VigilTime date;
    int orientation;

    GstCaps *caps;
    char *format;
    Packet packet;
};

static void post(Capture *self, Notice notice) {
    g_async_queue_push(self->notices, g_memdup2(&notice, sizeof notice));
}

static void notice_free(void *notice) {
    vigil_error_free(((Notice *)notice)->error);
    g_free(notice);
}

static int orientation_of(const char *tag) {
    static const char *const in_exif_order[] = {
        "rotate-0",        "flip-rotate-0", "rotate-180",     "flip-rotate-180",
        "flip-rotate-270", "rotate-90",     "flip-rotate-90", "rotate-270",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(in_exif_order); i++)
        if (strcmp(tag, in_exif_order[i]) == 0)
            return (int)i + 1;
    return 0;
}

static void read_tags(Capture *self, const GstTagList *tags) {
    g_autofree char *orientation = NULL;
    if (gst_tag_list_get_string(tags, GST_TAG_IMAGE_ORIENTATION, &orientation))
        self->orientation = orientation_of(orientation);
    g_autoptr(GstDateTime) stated = NULL;
    if (gst_tag_list_get_date_time(tags, GST_TAG_DATE_TIME, &stated) &&
        gst_date_time_has_second(stated)) {
        g_autoptr(GDateTime) date = gst_date_time_to_g_date_time(stated);
        if (date)
            self->date =
                g_date_time_to_unix(date) * VIGIL_SECOND + g_date_time_get_microsecond(date);
    }
}

/* Only the tags that precede the first packet count, so that no result depends on timing. */
static void describe(Capture *self) {
    g_autoptr(GstPad) pad = gst_element_get_static_pad(self->sink, "sink");
    GstEvent *event;
    for (guint i = 0; (event = gst_pad_get_sticky_event(pad, GST_EVENT_TAG, i)); i++) {
        GstTagList *tags;
        gst_event_parse_tag(event, &tags);
        read_tags(self, tags);
        gst_event_unref(event);
    }
    self->described = true;
}

static GstFlowReturn note_sample(GstAppSink *sink, gpointer data) {
    Capture *self = data;
    if (!self->described)
        describe(self);
    post(self, (Notice){.arrival = g_get_real_time()});
    return GST_FLOW_OK;
}

static GstBusSyncReply note_message(GstBus *bus, GstMessage *message, gpointer self) {
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR)
        post(self, (Notice){.error = gstreamer_error(message)});
    else if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_EOS)
        post(self, (Notice){0});
    gst_message_unref(message);
    return GST_BUS_DROP;
}

static bool is_video(const GstCaps *caps) {
    const char *type = gstreamer_media_type(caps);
    return g_str_has_prefix(type, "video/") || g_str_has_prefix(type, "image/");
}

static GstCaps *caps_of(GstPad *pad) {
    GstCaps *caps = gst_pad_get_current_caps(pad);
    return caps ? caps : gst_pad_query_caps(pad, NULL);
}

/* Sound needs no parser, and a JPEG parser would end the stream at one cut frame. */
static gboolean needs_parsing(GstElement *bin, GstPad *pad, GstCaps *caps, Capture *self) {
    const char *type = gstreamer_media_type(caps);
    return !g_str_has_prefix(type, "audio/") && strcmp(type, VIGIL_MEDIA_JPEG) != 0 &&
           strcmp(type, "video/x-raw") != 0;
}

static GstPadProbeReturn drop(GstPad *pad, GstPadProbeInfo *info, gpointer unused) {
    return GST_PAD_PROBE_DROP;
}

static void ignore(GstPad *pad) {
    gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_BUFFER_LIST, drop, NULL,
                      NULL);
}

static void link_stream(GstElement *bin, GstPad *pad, Capture *self) {
    g_autoptr(GstCaps) caps = caps_of(pad);
    g_autoptr(GstPad) sink = gst_element_get_static_pad(self->sink, "sink");
    if (!is_video(caps) || gst_pad_link(pad, sink) != GST_PAD_LINK_OK)
        ignore(pad);
}

static void check_streams(GstElement *bin, Capture *self) {
    g_autoptr(GstPad) sink = gst_element_get_static_pad(self->sink, "sink");
    if (!gst_pad_is_linked(sink))
        post(self, (Notice){.error = vigil_error_new("it has no video")});
}

static void link_source(GstElement *source, GstPad *pad, GstElement *parser) {
    g_autoptr(GstPad) sink = gst_element_get_static_pad(parser, "sink");
    if (gst_pad_link(pad, sink) != GST_PAD_LINK_OK)
        ignore(pad);
}

static VigilError *build(Capture *self, GstElement *source, bool paced) {
    GstElement *parser;
    gst_bin_add(GST_BIN(self->pipeline), source);
    VIGIL_TRY(gstreamer_add(self->pipeline, "parsebin", &parser));
    VIGIL_TRY(gstreamer_add(self->pipeline, "appsink", &self->sink));
    if (!gst_element_link(source, parser))
        g_signal_connect(source, "pad-added", G_CALLBACK(link_source), parser);
    g_signal_connect(parser, "autoplug-continue", G_CALLBACK(needs_parsing), self);
    g_signal_connect(parser, "pad-added", G_CALLBACK(link_stream), self);
    g_signal_connect(parser, "no-more-pads", G_CALLBACK(check_streams), self);
    g_object_set(self->sink, "sync", false, "async", false, "enable-last-sample", false,
                 "wait-on-eos", false, "max-buffers", paced ? LIVE_BACKLOG : FILE_BACKLOG, NULL);
    GstAppSinkCallbacks callbacks = {.new_sample = note_sample};
    gst_app_sink_set_callbacks(GST_APP_SINK(self->sink), &callbacks, self, NULL);
    g_autoptr(GstBus) bus = gst_element_get_bus(self->pipeline);
    gst_bus_set_sync_handler(bus, note_message, self, NULL);

    GstStateChangeReturn started = gst_element_set_state(self->pipeline, GST_STATE_PAUSED);
    if (paced && started != GST_STATE_CHANGE_NO_PREROLL)
        g_object_set(self->sink, "sync", true, NULL);
    if (started == GST_STATE_CHANGE_FAILURE ||
        gst_element_set_state(self->pipeline, GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE)
        post(self, (Notice){.error = vigil_error_new("it does not start")});
    return NULL;
}

VigilError *capture_new(GstElement *source, bool paced, Capture **capture) {
    Capture *self = g_new0(Capture, 1);
    self->pipeline = gst_object_ref_sink(gst_pipeline_new(NULL));
    self->notices = g_async_queue_new_full(notice_free);
    VigilError *error = build(self, source, paced);
    if (error)
        g_clear_pointer(&self, capture_free);
    *capture = self;
    return error;
}

void capture_free(Capture *capture) {
    if (!capture)
        return;
    gst_element_set_state(capture->pipeline, GST_STATE_NULL);
    gst_object_unref(capture->pipeline);
    g_async_queue_unref(capture->notices);
    vigil_blob_unref(capture->packet.bytes);
    gst_clear_caps(&capture->caps);
    g_free(capture->format);
    g_free(capture);
}

typedef struct {
    GstBuffer *buffer;
    GstMapInfo map;
} Mapping;

static void unmap(void *data) {
    Mapping *mapping = data;
    gst_buffer_unmap(mapping->buffer, &mapping->map);
    gst_buffer_unref(mapping->buffer);
    g_free(mapping);
}

/* NULL for a buffer with nothing in it, which is how some containers mark a dropped frame. */
static VigilBlob *wrap(GstBuffer *buffer, const char *media_type) {
    Mapping mapping = {.buffer = gstreamer_keep(buffer)};
    if (gst_buffer_get_size(buffer) == 0 ||
        !gst_buffer_map(mapping.buffer, &mapping.map, GST_MAP_READ)) {
        gst_buffer_unref(mapping.buffer);
        return NULL;
    }
    return vigil_blob_wrap(media_type, mapping.map.data, mapping.map.size, unmap,
                           g_memdup2(&mapping, sizeof mapping));
}

static int64_t to_stamp(const GstSegment *segment, GstClockTime time) {
    guint64 distance;
    int sign = segment->format == GST_FORMAT_TIME
                   ? gst_segment_to_running_time_full(segment, GST_FORMAT_TIME, time, &distance)
                   : 0;
    return sign ? sign * (int64_t)((distance + GST_USECOND / 2) / GST_USECOND) : NO_STAMP;
}

static void take_sample(Capture *self, GstSample *sample, VigilTime arrival) {
    bool first = !self->caps;
    if (gst_caps_replace(&self->caps, gst_sample_get_caps(sample))) {
        g_free(self->format);
        self->format = gst_caps_to_string(self->caps);
    }
    /* Nothing in a JPEG's bytes would say that its container turns it. */
    bool jpeg = strcmp(gstreamer_media_type(self->caps), VIGIL_MEDIA_JPEG) == 0;
    GstBuffer *buffer = gst_sample_get_buffer(sample);
    self->packet = (Packet){
        .bytes = wrap(buffer, jpeg ? VIGIL_MEDIA_JPEG : VIGIL_MEDIA_BINARY),
        .format = jpeg && self->orientation <= 1 ? NULL : self->format,
        .time = arrival,
        .position = NO_STAMP,
        .pts = to_stamp(gst_sample_get_segment(sample), GST_BUFFER_PTS(buffer)),
        .dts = to_stamp(gst_sample_get_segment(sample), GST_BUFFER_DTS(buffer)),
        .orientation = self->orientation,
        .key = jpeg || !GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_DELTA_UNIT),
        .first = first,
    };
}

VigilError *capture_next(Capture *capture, const Packet **packet) {
    *packet = NULL;
    g_clear_pointer(&capture->packet.bytes, vigil_blob_unref);
    g_autofree Notice *notice = g_async_queue_timeout_pop(capture->notices, PATIENCE);
    if (!notice)
        return NULL;
    capture->ended = !notice->arrival;
    if (capture->ended)
        return notice->error;
    g_autoptr(GstSample) sample = gst_app_sink_try_pull_sample(GST_APP_SINK(capture->sink), 0);
    if (sample && gst_sample_get_caps(sample))
        take_sample(capture, sample, notice->arrival);
    if (capture->packet.bytes)
        *packet = &capture->packet;
    return NULL;
}

bool capture_has_ended(const Capture *capture) {
    return capture->ended;
}

VigilTime capture_date(const Capture *capture) {
    return capture->date;
}

int64_t capture_frame_length(const Capture *capture) {
    int frames = 0, seconds = 0;
    gst_structure_get_fraction(gst_caps_get_structure(capture->caps, 0), "framerate", &frames,
                               &seconds);
    return frames > 0 ? seconds * VIGIL_SECOND / frames : 0;
}

int64_t capture_length(const Capture *capture) {
    gint64 length;
    bool known = gst_element_query_duration(capture->pipeline, GST_FORMAT_TIME, &length);
    return known && length > 0 ? length / GST_USECOND : 0;
}
