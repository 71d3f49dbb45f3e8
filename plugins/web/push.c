/* push: takes the JPEGs that cameras upload. It has a port and token of its own, so that what a
 * camera knows does not open the page. */
#include "site.h"

enum {
    PICTURE_KIB = 32 << 10,
    MAX_NAME_LENGTH = 64,
};

typedef struct {
    Endpoint endpoint;
    const char *const *cameras;
    const char *time_zone;
    VigilField frame, still;
    Server *server;
    GMutex lock; /* uploads take turns, which keeps each camera's in order */
    GCond changed;
    VigilSource *source; /* while `run` lasts */
    bool ended;
} Push;

static const VigilOption options[] = {
    ENDPOINT_OPTIONS("8081"),
    {VIGIL_OPTION_LIST(Push, cameras), .help = "The names that may upload; by default any"},
    {VIGIL_OPTION_TEXT(Push, time_zone, nullptr), .help = "The cameras' time zone; by default UTC"},
    {},
};

static const VigilFieldSpec fields[] = {
    {VIGIL_ADDS(Push, frame, BLOB), .help = "The JPEG, as it was sent"},
    {VIGIL_ADDS(Push, still, BOOL), .help = "True: each picture stands alone"},
    {},
};

static VigilError *setup(void *state, VigilStage *stage) {
    const Push *self = state;
    VIGIL_TRY(vigil_stage_blame(stage, "time_zone", vigil_time_zone_check(self->time_zone)));
    return endpoint_check(&self->endpoint, stage);
}

static VigilError *check_name(const Push *self, Request *request, const char *name) {
    if (self->cameras && self->cameras[0])
        return g_strv_contains(self->cameras, name) ? nullptr
                                                    : NOT_FOUND(request, "no such camera");
    size_t length = strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-.");
    if (name[length] || length > MAX_NAME_LENGTH)
        return vigil_error_new("a camera's name is up to %d letters, digits, _, - and .",
                               MAX_NAME_LENGTH);
    return nullptr;
}

/* Owned, or nullptr if the bytes don't begin as a JPEG. */
static VigilBlob *as_jpeg(const void *bytes, size_t length) {
    bool is_jpeg = length > 2 && memcmp(bytes, "\xff\xd8\xff", 3) == 0;
    return is_jpeg ? vigil_blob_new(VIGIL_MEDIA_JPEG, bytes, length) : nullptr;
}

/* Owned, or nullptr. Of a form's pictures the largest is the scene; the others are cut from it. */
static VigilBlob *find_picture(const Request *request) {
    const char *type = request_header(request, "Content-Type");
    if (!type || g_ascii_strncasecmp(type, "multipart/", 10) != 0)
        return as_jpeg(request->body->str, request->body->len);
    g_autoptr(GBytes) body = g_bytes_new_static(request->body->str, request->body->len);
    g_autoptr(SoupMultipart) form = soup_multipart_new_from_message(
        soup_server_message_get_request_headers(request->message), body);
    VigilBlob *largest = nullptr;
    for (int i = 0; form && i < soup_multipart_get_length(form); i++) {
        SoupMessageHeaders *headers;
        GBytes *part;
        soup_multipart_get_part(form, i, &headers, &part);
        VigilBlob *jpeg = as_jpeg(g_bytes_get_data(part, nullptr), g_bytes_get_size(part));
        bool wins = jpeg && (!largest || vigil_blob_length(jpeg) > vigil_blob_length(largest));
        vigil_blob_unref(wins ? largest : jpeg);
        largest = wins ? jpeg : largest;
    }
    return largest;
}

static VigilError *emit(Push *self, const char *name, VigilBlob *jpeg) {
    [[maybe_unused]] g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&self->lock);
    while (!self->source && !self->ended)
        g_cond_wait(&self->changed, &self->lock);
    if (self->ended)
        return vigil_error_new("the pipeline is stopping");
    const VigilCameraInfo info = {name, self->time_zone, .pace = VIGIL_PACE_UPLOAD};
    VigilCamera *camera;
    VIGIL_TRY(vigil_source_camera(self->source, &info, &camera));
    VigilTuple *tuple = vigil_camera_tuple(camera, 0, g_get_real_time());
    vigil_tuple_set_blob(tuple, self->frame, jpeg);
    vigil_tuple_set_bool(tuple, self->still, true);
    return vigil_camera_emit(camera, tuple) ? nullptr : vigil_error_new("the pipeline is stopping");
}

static VigilError *upload(Request *request) {
    Push *self = request->site;
    const char *name = request->arguments->pdata[0];
    VIGIL_TRY(check_name(self, request, name));
    g_autoptr(VigilBlob) jpeg = find_picture(request);
    if (!jpeg)
        return request_fail(request, SOUP_STATUS_UNSUPPORTED_MEDIA_TYPE,
                            vigil_error_new("send a JPEG, as the body or in a form"));
    int width, height;
    VIGIL_TRY(vigil_frame_size(jpeg, &width, &height));
    VIGIL_TRY(request_fail(request, SOUP_STATUS_SERVICE_UNAVAILABLE, emit(self, name, jpeg)));
    return reply_json(request, json_pack("{sosisi}", "camera", json_text(name), "width", width,
                                         "height", height));
}

static VigilError *open_port(void *state, VigilStage *stage, const char *camera) {
    static const Route routes[] = {
        {"POST", "/api/push/*", upload, PICTURE_KIB},
        {"PUT", "/api/push/*", upload, PICTURE_KIB},
        {"GET", "/healthz", get_health, .public = true},
        {},
    };
    Push *self = state;
    g_mutex_init(&self->lock);
    g_cond_init(&self->changed);
    return server_start(&self->endpoint, "push", routes, self, &self->server);
}

/* nullptr ends the uploads. */
static void offer_source(Push *self, VigilSource *source) {
    g_mutex_lock(&self->lock);
    self->source = source;
    self->ended = !source;
    g_cond_broadcast(&self->changed);
    g_mutex_unlock(&self->lock);
}

static void close_port(void *state) {
    Push *self = state;
    offer_source(self, nullptr);
    server_free(self->server);
    g_cond_clear(&self->changed);
    g_mutex_clear(&self->lock);
}

static VigilError *run(void *state, VigilSource *source) {
    offer_source(state, source);
    while (vigil_source_wait(source, 3600))
        continue;
    offer_source(state, nullptr);
    return nullptr;
}

const VigilOperator push_operator = {
    .name = "push",
    .summary = "Take the JPEGs that cameras POST to /api/push/CAMERA",
    .state_size = sizeof(Push),
    .options = options,
    .fields = fields,
    .setup = setup,
    .open = open_port,
    .close = close_port,
    .run = run,
};
