/* Any other URL that GStreamer has a source for, such as srt://, rtmp:// or video over HTTP. */
#include "kinds.h"
#include "live.h"

static VigilError *make_source(const Input *input, GstElement **source) {
    VIGIL_TRY(gstreamer_start());
    g_autoptr(GError) failure = nullptr;
    *source = gst_element_make_from_uri(GST_URI_SRC, input->address->location, nullptr, &failure);
    if (!*source)
        return vigil_error_new("GStreamer has no source for a URL that begins with %s://",
                               g_uri_peek_scheme(input->address->location));
    return nullptr;
}

VigilError *url_connect(Live *live, const Input *input) {
    GstElement *source;
    VIGIL_TRY(make_source(input, &source));
    gstreamer_set(source, "user-id", input->user);
    gstreamer_set(source, "user-pw", input->password);
    gstreamer_set(source, "ssl-strict", input->verify_tls ? "true" : "false");
    return live_capture(live, source);
}

VigilError *url_run(Input *input) {
    GstElement *trial; /* no retry would mend a mistyped scheme */
    VIGIL_TRY(make_source(input, &trial));
    gst_object_unref(gst_object_ref_sink(trial));
    return live_run(input, url_connect);
}
