/* The chain is: our pad, decodebin, videoconvert, our pad. It has no queue and so no thread, and
 * videoconvert passes the usual formats through untouched. */
#include "decoder.h"

#include <gst/video/video.h>
#include <stdatomic.h>
#include <vigil/frame.h>

#include "gstreamer.h"
#include "picture_pool.h"

#define FORMATS "video/x-raw, format={I420, NV12, GRAY8, RGB}"

/* GStreamer's stamps are unsigned, and ours are negative where a file starts between keyframes. */
constexpr GstClockTime STAMP_OFFSET = 1000 * GST_SECOND;

struct Decoder {
    GstElement *pipeline, *converter;
    GstPad *inlet, *outlet;
    GAsyncQueue *pictures; /* a hardware decoder delivers on a thread of its own */
    GAsyncQueue *errors;
    atomic_int damaged;
    atomic_bool is_h26x;
    GstVideoInfo info; /* of the pictures now arriving */
    int threads;
    char *format;
    int orientation;
};

static void unmap_picture(void *picture) {
    gst_video_frame_unmap(picture);
    g_free(picture);
}

static GstFlowReturn receive_picture(GstPad *pad, GstObject *parent, GstBuffer *buffer) {
    Decoder *self = gst_pad_get_element_private(pad);
    g_autoptr(GstBuffer) kept = gstreamer_keep(buffer);
    gst_buffer_unref(buffer);
    GstVideoFrame picture;
    if (gst_video_frame_map(&picture, &self->info, kept, GST_MAP_READ))
        g_async_queue_push(self->pictures, g_memdup2(&picture, sizeof picture));
    return GST_FLOW_OK;
}

static gboolean receive_event(GstPad *pad, GstObject *parent, GstEvent *event) {
    Decoder *self = gst_pad_get_element_private(pad);
    gboolean understood = true;
    if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS) {
        GstCaps *caps;
        gst_event_parse_caps(event, &caps);
        understood = gst_video_info_from_caps(&self->info, caps);
    }
    gst_event_unref(event);
    return understood;
}

/* Unless it is offered a pool that takes any stride and padding, the decoder copies each picture
 * out of its own buffers. */
static gboolean answer_query(GstPad *pad, GstObject *parent, GstQuery *query) {
    if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION)
        return gst_pad_query_default(pad, parent, query);
    GstCaps *caps;
    GstVideoInfo info;
    gst_query_parse_allocation(query, &caps, nullptr);
    if (!caps || !gst_video_info_from_caps(&info, caps))
        return false;
    const Decoder *self = gst_pad_get_element_private(pad);
    if (self->is_h26x) {
        picture_pool_offer(query, info.size);
    } else {
        g_autoptr(GstBufferPool) pool = gst_video_buffer_pool_new();
        gst_query_add_allocation_pool(query, pool, info.size, 0, 0);
    }
    gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
    return true;
}

static GstBusSyncReply note_message(GstBus *bus, GstMessage *message, gpointer data) {
    Decoder *self = data;
    g_autoptr(GError) failure = nullptr;
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR)
        gst_message_parse_error(message, &failure, nullptr);
    if (g_error_matches(failure, GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE))
        self->damaged++;
    else if (failure)
        g_async_queue_push(self->errors, gstreamer_error(message));
    gst_message_unref(message);
    return GST_BUS_DROP;
}

static void note_unknown_type(GstElement *bin, GstPad *pad, GstCaps *caps, Decoder *self) {
    g_async_queue_push(self->errors, gstreamer_missing_codec(caps));
}

static void link_decoded(GstElement *bin, GstPad *pad, Decoder *self) {
    g_autoptr(GstPad) sink = gst_element_get_static_pad(self->converter, "sink");
    gst_pad_link(pad, sink);
}

static void tune(GstBin *bin, GstBin *inner, GstElement *element, Decoder *self) {
    if (!GST_IS_VIDEO_DECODER(element))
        return;
    g_autofree char *threads = g_strdup_printf("%d", self->threads);
    gstreamer_set(element, "max-threads", threads);
    gstreamer_set(element, "threads", threads);
    gstreamer_set(element, "thread-type", "frame");
    gstreamer_set(element, "output-corrupt", "false");
    gst_video_decoder_set_max_errors(GST_VIDEO_DECODER(element), 0); /* tell of every one */
}

static void attach_pads(Decoder *self, GstElement *decodebin) {
    static GstStaticPadTemplate accepted =
        GST_STATIC_PAD_TEMPLATE("outlet", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS(FORMATS));
    self->outlet = gst_object_ref_sink(gst_pad_new_from_static_template(&accepted, "outlet"));
    gst_pad_set_element_private(self->outlet, self);
    gst_pad_set_chain_function(self->outlet, receive_picture);
    gst_pad_set_event_function(self->outlet, receive_event);
    gst_pad_set_query_function(self->outlet, answer_query);
    g_autoptr(GstPad) converted = gst_element_get_static_pad(self->converter, "src");
    gst_pad_link(converted, self->outlet);
    gst_pad_set_active(self->outlet, true);

    self->inlet = gst_object_ref_sink(gst_pad_new("inlet", GST_PAD_SRC));
    g_autoptr(GstPad) encoded = gst_element_get_static_pad(decodebin, "sink");
    gst_pad_link(self->inlet, encoded);
    gst_pad_set_active(self->inlet, true);
}

static VigilError *build(Decoder *self) {
    GstElement *decodebin;
    VIGIL_TRY(gstreamer_add(self->pipeline, "decodebin", &decodebin));
    VIGIL_TRY(gstreamer_add(self->pipeline, "videoconvert", &self->converter));
    g_signal_connect(decodebin, "pad-added", G_CALLBACK(link_decoded), self);
    g_signal_connect(decodebin, "unknown-type", G_CALLBACK(note_unknown_type), self);
    g_signal_connect(decodebin, "deep-element-added", G_CALLBACK(tune), self);
    g_autoptr(GstBus) bus = gst_element_get_bus(self->pipeline);
    gst_bus_set_sync_handler(bus, note_message, self, nullptr);
    attach_pads(self, decodebin);
    gst_element_set_state(self->pipeline, GST_STATE_PAUSED);
    gst_pad_push_event(self->inlet, gst_event_new_stream_start("camera"));
    return nullptr;
}

VigilError *decoder_new(int threads, Decoder **decoder) {
    VIGIL_TRY(gstreamer_start());
    Decoder *self = g_new0(Decoder, 1);
    self->threads = threads;
    self->pipeline = gst_object_ref_sink(gst_pipeline_new(nullptr));
    self->pictures = g_async_queue_new_full(unmap_picture);
    self->errors = g_async_queue_new_full((GDestroyNotify)vigil_error_free);
    VigilError *error = build(self);
    if (error)
        g_clear_pointer(&self, decoder_free);
    *decoder = self;
    return error;
}

void decoder_free(Decoder *decoder) {
    if (!decoder)
        return;
    gst_element_set_state(decoder->pipeline, GST_STATE_NULL);
    gst_object_unref(decoder->pipeline);
    gst_clear_object(&decoder->inlet);
    gst_clear_object(&decoder->outlet);
    g_async_queue_unref(decoder->pictures);
    g_async_queue_unref(decoder->errors);
    g_free(decoder->format);
    g_free(decoder);
}

static VigilError *set_format(Decoder *self, const char *format) {
    g_autoptr(GstCaps) caps = gst_caps_from_string(format);
    if (!caps || !gst_caps_is_fixed(caps))
        return vigil_error_new("'%s' is not the format of a video", format);
    int width = 0, height = 0;
    gst_structure_get_int(gst_caps_get_structure(caps, 0), "width", &width);
    gst_structure_get_int(gst_caps_get_structure(caps, 0), "height", &height);
    if ((int64_t)width * height > VIGIL_FRAME_MAX_PIXELS)
        return vigil_error_new("the picture is %dx%d, over the limit of %d megapixels", width,
                               height, VIGIL_FRAME_MAX_PIXELS / 1000000);

    self->is_h26x =
        g_str_has_prefix(format, "video/x-h264") || g_str_has_prefix(format, "video/x-h265");
    gst_pad_push_event(self->inlet, gst_event_new_caps(caps));
    if (!self->format) {
        GstSegment segment;
        gst_segment_init(&segment, GST_FORMAT_TIME);
        gst_pad_push_event(self->inlet, gst_event_new_segment(&segment));
    }
    g_free(self->format);
    self->format = g_strdup(format);
    return nullptr;
}

static GstClockTime to_clock(int64_t stamp) {
    return stamp == NO_STAMP ? GST_CLOCK_TIME_NONE
                             : STAMP_OFFSET + (GstClockTime)stamp * GST_USECOND;
}

VigilError *decoder_push(Decoder *decoder, const Packet *packet) {
    if (g_strcmp0(decoder->format, packet->format) != 0)
        VIGIL_TRY(set_format(decoder, packet->format));
    decoder->orientation = packet->orientation;

    const uint8_t *bytes;
    VIGIL_TRY(vigil_blob_bytes(packet->bytes, &bytes));
    size_t length = vigil_blob_length(packet->bytes);
    GstBuffer *buffer = gst_buffer_new_wrapped_full(GST_MEMORY_FLAG_READONLY, (void *)bytes, length,
                                                    0, length, vigil_blob_ref(packet->bytes),
                                                    (GDestroyNotify)vigil_blob_unref);
    GST_BUFFER_PTS(buffer) = to_clock(packet->pts);
    GST_BUFFER_DTS(buffer) = to_clock(packet->dts);
    if (!packet->key)
        GST_BUFFER_FLAG_SET(buffer, GST_BUFFER_FLAG_DELTA_UNIT);

    int damaged = decoder->damaged;
    GstFlowReturn flow = gst_pad_push(decoder->inlet, buffer);
    VIGIL_TRY(g_async_queue_try_pop(decoder->errors));
    if (flow != GST_FLOW_OK && decoder->damaged == damaged)
        return vigil_error_new("the video can't be decoded (%s)", gst_flow_get_name(flow));
    return nullptr;
}

void decoder_drain(Decoder *decoder) {
    gst_pad_push_event(decoder->inlet, gst_event_new_eos());
}

int decoder_damaged(const Decoder *decoder) {
    return decoder->damaged;
}

static VigilPlanesFormat planes_format(GstVideoFormat format) {
    switch (format) {
    case GST_VIDEO_FORMAT_I420:
        return VIGIL_PLANES_I420;
    case GST_VIDEO_FORMAT_NV12:
        return VIGIL_PLANES_NV12;
    case GST_VIDEO_FORMAT_GRAY8:
        return VIGIL_PLANES_GREY;
    default:
        return VIGIL_PLANES_RGB;
    }
}

VigilError *decoder_pull(Decoder *decoder, VigilBlob **frame, int64_t *pts) {
    *frame = nullptr;
    GstVideoFrame *picture = g_async_queue_try_pop(decoder->pictures);
    if (!picture)
        return nullptr;
    VigilPlanes planes = {
        .format = planes_format(GST_VIDEO_FRAME_FORMAT(picture)),
        .width = GST_VIDEO_FRAME_WIDTH(picture),
        .height = GST_VIDEO_FRAME_HEIGHT(picture),
        .limited_range = GST_VIDEO_INFO_IS_YUV(&picture->info) &&
                         picture->info.colorimetry.range != GST_VIDEO_COLOR_RANGE_0_255,
        .orientation = decoder->orientation,
    };
    for (guint i = 0; i < GST_VIDEO_FRAME_N_PLANES(picture); i++) {
        planes.data[i] = GST_VIDEO_FRAME_PLANE_DATA(picture, i);
        planes.stride[i] = GST_VIDEO_FRAME_PLANE_STRIDE(picture, i);
    }
    GstClockTime shown = GST_BUFFER_PTS(picture->buffer);
    *pts = GST_CLOCK_TIME_IS_VALID(shown) ? GST_CLOCK_DIFF(STAMP_OFFSET, shown) / GST_USECOND
                                          : NO_STAMP;
    return vigil_frame_wrap(&planes, unmap_picture, picture, frame);
}
