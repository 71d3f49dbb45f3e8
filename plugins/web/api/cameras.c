/* The present: cameras, their pictures and zones, and the latest events. */
#include <vigil/zones.h>

#include "site.h"

constexpr int MAX_WIDTH = 16384;

json_t *describe_cameras(Site *site, const VigilStatus *status) {
    json_t *cameras = json_array();
    for (int i = 0; status && i < status->camera_count; i++) {
        const VigilCameraStatus *camera = &status->cameras[i];
        json_t *object = json_pack("{sosbsIsIsf}", "id", json_text(camera->id), "live",
                                   camera->live, "frames", (json_int_t)camera->frames, "shed",
                                   (json_int_t)camera->shed, "age", camera->silent_seconds);
        live_describe_camera(site->live, camera->id, object);
        json_array_append_new(cameras, object);
    }
    return cameras;
}

VigilError *get_cameras(Request *request) {
    Site *site = request->site;
    g_autoptr(VigilStatus) status =
        site->pipeline ? vigil_pipeline_status(site->pipeline) : nullptr;
    return reply_json(request, json_pack("{so}", "cameras", describe_cameras(site, status)));
}

VigilError *get_recent(Request *request) {
    const Site *site = request->site;
    return reply_json(request, json_pack("{so}", "events", live_events(site->live)));
}

/* A frame that is only a little too wide is cheaper to send than to scale. */
static VigilError *encode(VigilBlob *frame, int width, int wanted, VigilBlob **jpeg) {
    if (width <= wanted * 3 / 2)
        return vigil_frame_jpeg(frame, jpeg);
    g_autoptr(VigilBlob) small = nullptr;
    VIGIL_TRY(vigil_frame_crop(frame, &(VigilView){VIGIL_RGB, .width = wanted}, &small));
    return vigil_frame_jpeg(small, jpeg);
}

VigilError *get_picture(Request *request) {
    const Site *site = request->site;
    int wanted = MAX_WIDTH;
    VIGIL_TRY(request_number(request, "width", 16, MAX_WIDTH, &wanted));
    Picture picture = live_picture(site->live, request->arguments->pdata[0]);
    g_autoptr(VigilBlob) frame = picture.frame;
    json_auto_t *plates = picture.plates;
    if (!frame)
        return NOT_FOUND(request, "no picture has come from this camera");
    g_autofree char *tag = g_strdup_printf("%" G_GUINT64_FORMAT, picture.version);
    if (reply_is_unchanged(request, tag))
        return nullptr;
    int width, height;
    g_autoptr(VigilBlob) jpeg = nullptr;
    VIGIL_TRY(
        request_fail(request, SOUP_STATUS_BAD_GATEWAY, vigil_frame_size(frame, &width, &height)));
    VIGIL_TRY(request_fail(request, SOUP_STATUS_BAD_GATEWAY, encode(frame, width, wanted, &jpeg)));
    json_auto_t *about = json_pack("{sisisO}", "width", width, "height", height, "plates", plates);
    g_autofree char *header =
        json_dumps(about, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
    reply_header(request, "X-Vigil-Frame", header);
    return reply_blob(request, jpeg);
}

static VigilError *need_zones_file(Request *request) {
    const Site *site = request->site;
    return site->zones_file ? nullptr : NOT_FOUND(request, "the web stage has no `zones` file");
}

VigilError *get_zones(Request *request) {
    const Site *site = request->site;
    VIGIL_TRY(need_zones_file(request));
    char *json;
    VIGIL_TRY(
        request_fail(request, SOUP_STATUS_INTERNAL_SERVER_ERROR,
                     vigil_zones_file_get(site->zones_file, request->arguments->pdata[0], &json)));
    return reply_bytes(request, "application/json", g_bytes_new_take(json, strlen(json)));
}

VigilError *put_zones(Request *request) {
    Site *site = request->site;
    const char *camera = request->arguments->pdata[0];
    VIGIL_TRY(need_zones_file(request));
    VIGIL_TRY(request_read_json(request));
    g_autofree char *folder = g_path_get_dirname(site->zones_file);
    g_mkdir_with_parents(folder, 0700); /* if this fails, saving says why */
    g_mutex_lock(&site->lock);
    VigilError *error = vigil_zones_file_set(site->zones_file, camera, request->body->str);
    g_mutex_unlock(&site->lock);
    VIGIL_TRY(error);
    json_auto_t *event = json_pack("{so}", "camera", json_text(camera));
    server_publish(site->server, "zones", event);
    return get_zones(request);
}
