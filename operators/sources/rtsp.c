/* An RTSP camera. */
#include "kinds.h"
#include "live.h"

/* Milliseconds for which a missing packet is waited for. TCP loses and reorders none. */
enum { TCP_LATENCY = 0, UDP_LATENCY = 100 };

static gboolean is_video_stream(GstElement *source, guint index, GstCaps *caps, gpointer unused) {
    return g_strcmp0(gst_structure_get_string(gst_caps_get_structure(caps, 0), "media"), "video") ==
           0;
}

static VigilError *connect_once(Live *live, const Input *input) {
    GstElement *source;
    VIGIL_TRY(gstreamer_make("rtspsrc", &source));
    bool tcp = input->transport == TRANSPORT_TCP;
    /* The login is kept out of the location, which GStreamer's own log prints. */
    g_object_set(source, "location", input->address->location, "user-id", input->user, "user-pw",
                 input->password, "latency", tcp ? TCP_LATENCY : UDP_LATENCY, nullptr);
    /* A scheme such as rtsps or rtsph chooses for itself. */
    if (g_str_has_prefix(input->address->location, "rtsp:"))
        gstreamer_set(source, "protocols", tcp ? "tcp" : "udp+udp-mcast");
    if (!input->verify_tls)
        g_object_set(source, "tls-validation-flags", 0, nullptr);
    g_signal_connect(source, "select-stream", G_CALLBACK(is_video_stream), nullptr);
    return live_capture(live, source);
}

VigilError *rtsp_run(Input *input) {
    return live_run(input, connect_once);
}
