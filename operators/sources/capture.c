/* The chain is: source, parsebin, our pad. An appsink would drop the packets that a clip needs but
 * does not show. GStreamer's threads only post notices; all else happens on the caller's. */
#include "capture.h"

#include <string.h>

constexpr int64_t PATIENCE = 100 * G_TIME_SPAN_MILLISECOND;

enum {
    FILE_BACKLOG = 16, /* packets */
    LIVE_BACKLOG = 64,
};

/* A sample has arrived; or with an error, a failure; or with neither, the end. */
typedef struct {
    GstSample *sample;
    VigilTime arrival;
    VigilError *error;
} Notice;

struct Capture {
    GstElement *pipeline, *parser;
    GstPad *outlet;

    GMutex lock;
    GCond posted, room;
    GQueue notices;
    guint backlog;
    bool closing;
    bool needs_pacing;
    int64_t zero; /* when the stream began, on the monotonic clock */

    /* The streaming thread's, and fixed by its first notice but for the segment. */
    GstSegment segment;
    bool described;
    VigilTime date;
    int orientation;

    /* The caller's. */
    bool ended;
    GstCaps *caps;
    char *format;
    Packet packet;
};

static void post(Capture *self, Notice notice) {
    g_mutex_lock(&self->lock);
    g_queue_push_tail(&self->notices, g_memdup2(&notice, sizeof notice));
    g_mutex_unlock(&self->lock);
    g_cond_signal(&self->posted);
}

static Notice *next_notice(Capture *self) {
    g_mutex_lock(&self->lock);
    if (!self->notices.head)
        g_cond_wait_until(&self->posted, &self->lock, g_get_monotonic_time() + PATIENCE);
    /* Only at half, so that the two threads do not take turns for every packet. */
    if (self->notices.length <= self->backlog / 2)
        g_cond_signal(&self->room);
    Notice *notice = g_queue_pop_head(&self->notices);
    g_mutex_unlock(&self->lock);
    return notice;
}

static void notice_free(Notice *notice) {
    g_clear_pointer(&notice->sample, gst_sample_unref);
    vigil_error_free(notice->error);
    g_free(notice);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Notice, notice_free)

static int64_t to_stamp(const GstSegment *segment, GstClockTime time) {
    guint64 distance;
    int sign = segment->format == GST_FORMAT_TIME
                   ? gst_segment_to_running_time_full(segment, GST_FORMAT_TIME, time, &distance)
                   : 0;
    return sign ? sign * (int64_t)((distance + GST_USECOND / 2) / GST_USECOND) : NO_STAMP;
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
    g_autofree char *orientation = nullptr;
    if (gst_tag_list_get_string(tags, GST_TAG_IMAGE_ORIENTATION, &orientation))
        self->orientation = orientation_of(orientation);
    g_autoptr(GstDateTime) stated = nullptr;
    if (gst_tag_list_get_date_time(tags, GST_TAG_DATE_TIME, &stated) &&
        gst_date_time_has_second(stated)) {
        g_autoptr(GDateTime) date = gst_date_time_to_g_date_time(stated);
        if (date)
            self->date =
                g_date_time_to_unix(date) * VIGIL_SECOND + g_date_time_get_microsecond(date);
    }
}

static gboolean receive_event(GstPad *pad, GstObject *parent, GstEvent *event) {
    Capture *self = gst_pad_get_element_private(pad);
    if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT) {
        gst_event_copy_segment(event, &self->segment);
    } else if (GST_EVENT_TYPE(event) == GST_EVENT_EOS) {
        post(self, (Notice){});
    } else if (GST_EVENT_TYPE(event) == GST_EVENT_TAG && !self->described) {
        /* Only the tags that precede the first packet count, so that none depends on timing. */
        GstTagList *tags;
        gst_event_parse_tag(event, &tags);
        read_tags(self, tags);
    }
    gst_event_unref(event);
    return true;
}

/* False once the capture is closing. */
static bool wait_for_turn(Capture *self, int64_t stamp) {
    g_mutex_lock(&self->lock);
    while (!self->closing && self->notices.length >= self->backlog)
        g_cond_wait(&self->room, &self->lock);
    if (self->needs_pacing && stamp != NO_STAMP) {
        self->zero = self->zero ? self->zero : g_get_monotonic_time() - stamp;
        while (!self->closing && g_cond_wait_until(&self->room, &self->lock, self->zero + stamp))
            continue;
    }
    bool open = !self->closing;
    g_mutex_unlock(&self->lock);
    return open;
}

static GstFlowReturn receive_packet(GstPad *pad, GstObject *parent, GstBuffer *taken) {
    Capture *self = gst_pad_get_element_private(pad);
    g_autoptr(GstBuffer) buffer = taken;
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pad);
    self->described = true;
    if (!wait_for_turn(self, to_stamp(&self->segment, GST_BUFFER_DTS_OR_PTS(buffer))))
        return GST_FLOW_FLUSHING;
    g_autoptr(GstBuffer) kept = gstreamer_keep(buffer);
    if (caps)
        post(self,
             (Notice){gst_sample_new(kept, caps, &self->segment, nullptr), g_get_real_time()});
    return GST_FLOW_OK;
}

static GstBusSyncReply note_message(GstBus *bus, GstMessage *message, gpointer self) {
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR)
        post(self, (Notice){.error = gstreamer_error(message)});
    gst_message_unref(message);
    return GST_BUS_DROP;
}

static bool is_video(const GstCaps *caps) {
    const char *type = gstreamer_media_type(caps);
    return g_str_has_prefix(type, "video/") || g_str_has_prefix(type, "image/");
}

static GstCaps *caps_of(GstPad *pad) {
    GstCaps *caps = gst_pad_get_current_caps(pad);
    return caps ? caps : gst_pad_query_caps(pad, nullptr);
}

/* Sound needs no parser, and a JPEG parser would end the stream at one cut frame. */
static gboolean needs_parsing(GstElement *bin, GstPad *pad, GstCaps *caps, Capture *self) {
    const char *type = gstreamer_media_type(caps);
    return !g_str_has_prefix(type, "audio/") && strcmp(type, VIGIL_MEDIA_JPEG) != 0 &&
           strcmp(type, "video/x-raw") != 0;
}

static GstPadProbeReturn drop(GstPad *pad, GstPadProbeInfo *info, gpointer data) {
    Capture *self = data;
    if (!GST_IS_EVENT(info->data))
        return GST_PAD_PROBE_DROP;
    if (GST_EVENT_TYPE(info->data) == GST_EVENT_EOS && !gst_pad_is_linked(self->outlet))
        post(self, (Notice){.error = vigil_error_new("it has no video")});
    return GST_PAD_PROBE_OK;
}

static void ignore(Capture *self, GstPad *pad) {
    gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, drop, self, nullptr);
}

static void link_stream(GstElement *bin, GstPad *pad, Capture *self) {
    g_autoptr(GstCaps) caps = caps_of(pad);
    if (!is_video(caps) || gst_pad_link(pad, self->outlet) != GST_PAD_LINK_OK)
        ignore(self, pad);
}

static void link_source(GstElement *source, GstPad *pad, Capture *self) {
    g_autoptr(GstPad) sink = gst_element_get_static_pad(self->parser, "sink");
    if (gst_pad_link(pad, sink) != GST_PAD_LINK_OK)
        ignore(self, pad);
}

static VigilError *build(Capture *self, GstElement *source) {
    gst_bin_add(GST_BIN(self->pipeline), source);
    VIGIL_TRY(gstreamer_add(self->pipeline, "parsebin", &self->parser));
    if (!gst_element_link(source, self->parser))
        g_signal_connect(source, "pad-added", G_CALLBACK(link_source), self);
    g_signal_connect(self->parser, "autoplug-continue", G_CALLBACK(needs_parsing), self);
    g_signal_connect(self->parser, "pad-added", G_CALLBACK(link_stream), self);
    gst_pad_set_element_private(self->outlet, self);
    gst_pad_set_chain_function(self->outlet, receive_packet);
    gst_pad_set_event_function(self->outlet, receive_event);
    gst_pad_set_active(self->outlet, true);
    g_autoptr(GstBus) bus = gst_element_get_bus(self->pipeline);
    gst_bus_set_sync_handler(bus, note_message, self, nullptr);
    return nullptr;
}

static void start(Capture *self, bool paced) {
    GstStateChangeReturn started = gst_element_set_state(self->pipeline, GST_STATE_PAUSED);
    g_mutex_lock(&self->lock);
    self->needs_pacing = paced && started != GST_STATE_CHANGE_NO_PREROLL;
    g_mutex_unlock(&self->lock);
    if (started == GST_STATE_CHANGE_FAILURE ||
        gst_element_set_state(self->pipeline, GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE)
        post(self, (Notice){.error = vigil_error_new("it does not start")});
}

VigilError *capture_new(GstElement *source, bool paced, Capture **capture) {
    /* A pad without a template would refuse a change of size. */
    static GstStaticPadTemplate anything =
        GST_STATIC_PAD_TEMPLATE("outlet", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);
    Capture *self = g_new0(Capture, 1);
    self->pipeline = gst_object_ref_sink(gst_pipeline_new(nullptr));
    self->outlet = gst_object_ref_sink(gst_pad_new_from_static_template(&anything, "outlet"));
    self->backlog = paced ? LIVE_BACKLOG : FILE_BACKLOG;
    g_mutex_init(&self->lock);
    g_cond_init(&self->posted);
    g_cond_init(&self->room);
    gst_segment_init(&self->segment, GST_FORMAT_UNDEFINED);
    VigilError *error = build(self, source);
    if (error)
        g_clear_pointer(&self, capture_free);
    else
        start(self, paced);
    *capture = self;
    return error;
}

void capture_free(Capture *capture) {
    if (!capture)
        return;
    g_mutex_lock(&capture->lock);
    capture->closing = true;
    g_cond_broadcast(&capture->room);
    g_mutex_unlock(&capture->lock);
    gst_element_set_state(capture->pipeline, GST_STATE_NULL);
    gst_object_unref(capture->pipeline);
    gst_object_unref(capture->outlet);
    g_queue_clear_full(&capture->notices, (GDestroyNotify)notice_free);
    g_mutex_clear(&capture->lock);
    g_cond_clear(&capture->posted);
    g_cond_clear(&capture->room);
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

/* nullptr for a buffer with nothing in it, which is how some containers mark a dropped frame. */
static VigilBlob *wrap(GstBuffer *buffer, const char *media_type) {
    Mapping mapping = {.buffer = gst_buffer_ref(buffer)};
    if (gst_buffer_get_size(buffer) == 0 ||
        !gst_buffer_map(mapping.buffer, &mapping.map, GST_MAP_READ)) {
        gst_buffer_unref(mapping.buffer);
        return nullptr;
    }
    return vigil_blob_wrap(media_type, mapping.map.data, mapping.map.size, unmap,
                           g_memdup2(&mapping, sizeof mapping));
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
        .format = jpeg && self->orientation <= 1 ? nullptr : self->format,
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
    *packet = nullptr;
    g_clear_pointer(&capture->packet.bytes, vigil_blob_unref);
    g_autoptr(Notice) notice = next_notice(capture);
    if (!notice)
        return nullptr;
    capture->ended = !notice->sample;
    if (capture->ended)
        return g_steal_pointer(&notice->error);
    take_sample(capture, notice->sample, notice->arrival);
    if (capture->packet.bytes)
        *packet = &capture->packet;
    return nullptr;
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
    bool known = gst_pad_peer_query_duration(capture->outlet, GST_FORMAT_TIME, &length);
    return known && length > 0 ? length / GST_USECOND : 0;
}
