#include "gstreamer.h"

#include <string.h>

#define BASE "gstreamer1.0-plugins-base"
#define GOOD "gstreamer1.0-plugins-good"
#define BAD "gstreamer1.0-plugins-bad"
#define UGLY "gstreamer1.0-plugins-ugly"
#define LIBAV "gstreamer1.0-libav"

/* Debian's packages for elements and media types, by how their names begin. */
static const char *package_of(const char *name, const char *otherwise) {
    static const struct {
        const char *prefix, *package;
    } known[] = {
        {"rtspsrc", GOOD},
        {"v4l2src", GOOD},
        {"video/quicktime", GOOD},
        {"video/x-matroska", GOOD},
        {"video/webm", GOOD},
        {"video/x-msvideo", GOOD},
        {"video/x-flv", GOOD},
        {"video/x-vp", GOOD},
        {"application/x-rtp", GOOD},
        {"multipart/", GOOD},
        {"image/", GOOD},
        {"video/mpegts", BAD},
        {"video/x-av1", BAD},
        {"application/x-hls", BAD},
        {"application/mxf", BAD},
        {"video/x-ms-asf", UGLY},
        {"application/vnd.rn", UGLY},
        {"video/x-theora", BASE},
        {"video/ogg", BASE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (g_str_has_prefix(name, known[i].prefix))
            return known[i].package;
    return otherwise;
}

VigilError *gstreamer_start() {
    g_autoptr(GError) failure = nullptr;
    if (!gst_init_check(nullptr, nullptr, &failure))
        return vigil_error_new("GStreamer does not start: %s", failure->message);
    return nullptr;
}

VigilError *gstreamer_make(const char *factory, GstElement **element) {
    VIGIL_TRY(gstreamer_start());
    *element = gst_element_factory_make(factory, nullptr);
    if (!*element)
        return vigil_error_new("GStreamer's %s is not installed; install the package %s", factory,
                               package_of(factory, BASE));
    return nullptr;
}

VigilError *gstreamer_add(GstElement *bin, const char *factory, GstElement **element) {
    VIGIL_TRY(gstreamer_make(factory, element));
    gst_bin_add(GST_BIN(bin), *element);
    return nullptr;
}

VigilError *gstreamer_error(GstMessage *message) {
    g_autoptr(GError) failure = nullptr;
    g_autofree char *debug = nullptr;
    gst_message_parse_error(message, &failure, &debug);
    if (g_error_matches(failure, GST_STREAM_ERROR, GST_STREAM_ERROR_TYPE_NOT_FOUND) ||
        g_error_matches(failure, GST_STREAM_ERROR, GST_STREAM_ERROR_WRONG_TYPE))
        return vigil_error_new("not a video or a picture");

    if (g_error_matches(failure, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_AUTHORIZED))
        return vigil_error_new("the login was refused; check the user and password");
    if (failure->domain == GST_RESOURCE_ERROR && debug && strstr(debug, "Failed to connect"))
        return vigil_error_new("no connection can be made; check the address and port");

    /* The first line of the debug text is a place in GStreamer's source; the cause follows. */
    const char *detail = debug ? strchr(debug, '\n') : nullptr;
    g_autofree char *text = g_strdup(failure->message);
    if (g_str_has_suffix(text, "."))
        text[strlen(text) - 1] = '\0';
    if (text[0] && g_ascii_islower(text[1]))
        text[0] = g_ascii_tolower(text[0]);
    if (!detail || !detail[1])
        return vigil_error_new("%s", text);
    return vigil_error_new("%s (%.*s)", text, (int)strcspn(detail + 1, "\n"), detail + 1);
}

const char *gstreamer_media_type(const GstCaps *caps) {
    bool typed = caps && gst_caps_get_size(caps) > 0;
    return typed ? gst_structure_get_name(gst_caps_get_structure(caps, 0)) : "";
}

VigilError *gstreamer_missing_codec(const GstCaps *caps) {
    const char *type = gstreamer_media_type(caps);
    return vigil_error_new("no installed codec reads %s; install the package %s", type,
                           package_of(type, LIBAV));
}

void gstreamer_set(void *object, const char *property, const char *value) {
    if (g_object_class_find_property(G_OBJECT_GET_CLASS(object), property))
        gst_util_set_object_arg(object, property, value);
}

GstBuffer *gstreamer_keep(GstBuffer *buffer) {
    bool in_main_memory =
        gst_buffer_n_memory(buffer) == 0 ||
        gst_memory_is_type(gst_buffer_peek_memory(buffer, 0), GST_ALLOCATOR_SYSMEM);
    return buffer->pool && !in_main_memory ? gst_buffer_copy_deep(buffer) : gst_buffer_ref(buffer);
}

void gstreamer_expose(GstElement *bin, GstElement *last) {
    g_autoptr(GstPad) pad = gst_element_get_static_pad(last, "src");
    gst_element_add_pad(bin, gst_ghost_pad_new("src", pad));
}
