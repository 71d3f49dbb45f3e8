/* A V4L2 camera. */
#include <errno.h>
#include <unistd.h>

#include "kinds.h"
#include "live.h"

/* USB has room for full size at full rate only in the compressed formats. */
#define FORMATS "image/jpeg; video/x-h264; video/x-raw"

static VigilError *build(GstElement *bin, const char *path) {
    GstElement *device, *filter;
    VIGIL_TRY(gstreamer_add(bin, "v4l2src", &device));
    VIGIL_TRY(gstreamer_add(bin, "capsfilter", &filter));
    g_object_set(device, "device", path, nullptr);
    gstreamer_set(filter, "caps", FORMATS);
    gst_element_link(device, filter);
    gstreamer_expose(bin, filter);
    return nullptr;
}

static VigilError *connect_once(Live *live, const Input *input) {
    const char *path = input->address->location;
    if (access(path, R_OK | W_OK) != 0)
        return vigil_error_new("%s: %s%s", path, g_strerror(errno),
                               errno == EACCES ? "; is the user in the group `video`?" : "");
    VIGIL_TRY(gstreamer_start());
    g_autoptr(GstElement) bin = gst_object_ref_sink(gst_bin_new(nullptr));
    VIGIL_TRY(build(bin, path));
    return live_capture(live, bin);
}

VigilError *device_run(Input *input) {
    return live_run(input, connect_once);
}
