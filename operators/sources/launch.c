/* A GStreamer launch line. It is live if one of its sources is live or reads the network. */
#include <gst/base/gstbasesrc.h>
#include <string.h>

#include "kinds.h"
#include "live.h"

#define LAST_ELEMENT "vigil-outlet"

/* `*bin` is owned. */
static VigilError *build(const Input *input, GstElement **bin) {
    VIGIL_TRY(gstreamer_start());
    /* Lines that were written for other programs end with their sink. */
    g_auto(GStrv) parts =
        g_regex_split_simple("!\\s*appsink\\b[^!]*$", input->address->location, G_REGEX_RAW, 0);
    g_autofree char *line = g_strconcat(parts[0] ? parts[0] : "",
                                        " ! identity silent=true name=" LAST_ELEMENT, nullptr);
    g_autoptr(GError) failure = nullptr;
    *bin = gst_parse_bin_from_description_full(line, false, nullptr, GST_PARSE_FLAG_FATAL_ERRORS,
                                               &failure);
    if (!*bin)
        return vigil_error_new("gst:%s: %s", input->address->location, failure->message);
    gst_object_ref_sink(*bin);
    g_autoptr(GstElement) last = gst_bin_get_by_name(GST_BIN(*bin), LAST_ELEMENT);
    gstreamer_expose(*bin, last);
    return nullptr;
}

static bool is_live_element(GstElement *element) {
    if (GST_IS_BASE_SRC(element) && gst_base_src_is_live(GST_BASE_SRC(element)))
        return true;
    if (strstr(gst_element_get_metadata(element, GST_ELEMENT_METADATA_KLASS), "Source/Network"))
        return true;
    g_autofree char *uri = nullptr;
    if (GST_IS_BIN(element) && g_object_class_find_property(G_OBJECT_GET_CLASS(element), "uri"))
        g_object_get(element, "uri", &uri, nullptr);
    return uri && !gst_uri_has_protocol(uri, "file");
}

static bool is_live(GstElement *bin) {
    for (const GList *child = GST_BIN_CHILDREN(bin); child; child = child->next)
        if (is_live_element(child->data))
            return true;
    return false;
}

static VigilError *connect_once(Live *live, const Input *input) {
    g_autoptr(GstElement) bin = nullptr;
    VIGIL_TRY(build(input, &bin));
    return live_capture(live, bin);
}

static VigilError *play_once(Feed *feed) {
    g_autoptr(GstElement) bin = nullptr;
    VIGIL_TRY(build(feed->input, &bin));
    return vigil_error_prefix(video_play(feed, bin, nullptr), "gst:%s",
                              feed->input->address->location);
}

VigilError *launch_run(Input *input) {
    GstElement *trial;
    VIGIL_TRY(build(input, &trial));
    bool live = is_live(trial);
    gst_object_unref(trial);
    if (live)
        return live_run(input, connect_once);

    g_autoptr(Feed) feed = nullptr;
    VIGIL_TRY(feed_new(input, feed_camera(input, VIGIL_PACE_FILE), &feed));
    do
        VIGIL_TRY(play_once(feed));
    while (input_rewind(input));
    return nullptr;
}
