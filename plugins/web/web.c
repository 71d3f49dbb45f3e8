/* web: serves the page and the API for a pipeline. serve: the same for an archive alone. */
#include "site.h"

typedef struct {
    Endpoint endpoint;
    const char *archive, *zones;
    const VigilNode *watchlists;
    VigilField event, id, frame, crop, box, plate, detail;
    Site site;
} Web;

static const VigilOption options[] = {
    ENDPOINT_OPTIONS("8080"),
    {VIGIL_OPTION_PATH(Web, archive),
     .help = "The archive to search, with tables `visits` and `alerts`"},
    {VIGIL_OPTION_NODE(Web, watchlists), .help = "The watchlist files that the page may edit"},
    {VIGIL_OPTION_PATH(Web, zones), .help = "The zones file that the page may edit"},
    {},
};

static const VigilFieldSpec fields[] = {
    {VIGIL_READS(Web, event, TEXT), .optional = true,
     .help = "Marks an alert, visit, sighting or camera event; other tuples are frames"},
    {VIGIL_READS(Web, id, TEXT), .optional = true, .help = "The event's id"},
    {VIGIL_READS(Web, frame, BLOB), .optional = true, .help = "The picture to show"},
    {VIGIL_READS(Web, crop, BLOB), .optional = true, .help = "An event's plate, cut out"},
    {VIGIL_READS(Web, box, BOX), .optional = true, .help = "Drawn on the live picture"},
    {VIGIL_READS(Web, plate, TEXT), .optional = true, .help = "Written beside the box"},
    {VIGIL_READS(Web, detail, TEXT), .optional = true, .help = "Why a camera is down"},
    {},
};

static VigilError *setup(void *state, VigilStage *stage) {
    const Web *self = state;
    for (int i = 0; i < vigil_node_count(self->watchlists); i++) {
        if (!vigil_node_text(vigil_node_at(self->watchlists, i)))
            return vigil_stage_blame(stage, "watchlists",
                                     vigil_error_new("watchlists: give the paths of files"));
    }
    return endpoint_check(&self->endpoint, stage);
}

static VigilError *open_site(void *state, VigilStage *stage, const char *camera) {
    Web *self = state;
    self->site = (Site){
        .live = live_new(),
        .pipeline = vigil_stage_input(stage) ? vigil_stage_pipeline(stage) : nullptr,
        .archive_folder = self->archive,
        .zones_file = self->zones,
        .watchlists = watchlist_files_new(self->watchlists),
    };
    g_mutex_init(&self->site.lock);
    return server_start(&self->endpoint, "web", site_routes, &self->site, &self->site.server);
}

static void close_site(void *state) {
    Site *site = &((Web *)state)->site;
    server_free(site->server);
    live_free(site->live);
    g_ptr_array_unref(site->watchlists);
    vigil_archive_close(site->archive);
    g_mutex_clear(&site->lock);
}

/* Owned, or nullptr: a copy that keeps no decoder's buffer or file alive. An event is worth showing
 * without its picture. */
static VigilBlob *keep_picture(VigilBlob *picture, bool encode) {
    g_autoptr(VigilBlob) jpeg = nullptr;
    VigilBlob *copy = nullptr;
    if (!picture)
        return nullptr;
    if (!encode && strcmp(vigil_blob_media_type(picture), VIGIL_MEDIA_RAW_FRAME) == 0)
        vigil_error_free(vigil_frame_copy(picture, &copy));
    else
        vigil_error_free(vigil_frame_jpeg(picture, &jpeg));
    if (jpeg)
        vigil_error_free(vigil_blob_copy(jpeg, &copy));
    return copy;
}

static void remember(Web *self, const VigilTuple *in, const char *kind, json_t *event) {
    const char *id = vigil_tuple_text(in, self->id);
    /* A sighting's visit soon follows, with a better picture. */
    bool is_alert = strcmp(kind, "alert") == 0, lasts = is_alert || strcmp(kind, "visit") == 0;
    /* More JPEGs fit in memory, but each takes milliseconds to make, unless the archive makes it
     * anyway. A visit that nobody may ever look at is not worth that. */
    bool encode = is_alert || self->archive || server_has_subscribers(self->site.server);
    VigilBlob *pictures[EVENT_PICTURES] = {
        keep_picture(id && lasts ? vigil_tuple_blob(in, self->frame) : nullptr, encode),
        keep_picture(id ? vigil_tuple_blob(in, self->crop) : nullptr, encode),
    };
    g_autofree char *escaped = g_uri_escape_string(id ? id : "", nullptr, FALSE);
    for (int i = 0; i < EVENT_PICTURES; i++) {
        const char *name = event_picture_names[i];
        json_object_set_new(event, name,
                            pictures[i] ? json_sprintf("/api/recent/%s/%s", escaped, name)
                                        : json_null());
    }
    live_add_event(self->site.live, event, pictures);
}

static void take_event(Web *self, const VigilTuple *in, const char *kind) {
    static const char *const of_cameras[] = {"up", "down", "frozen", nullptr};
    static const char *const of_plates[] = {"alert", "visit", "sighting", "correction", nullptr};
    g_autofree char *text = vigil_tuple_json(in, nullptr, 0);
    json_auto_t *event = json_loads(text, 0, nullptr);
    if (g_strv_contains(of_cameras, kind)) {
        live_set_state(self->site.live, vigil_tuple_text(in, VIGIL_FIELD_CAMERA), kind,
                       vigil_tuple_text(in, self->detail));
        server_publish(self->site.server, "camera", event);
    } else if (g_strv_contains(of_plates, kind)) {
        remember(self, in, kind, event);
        server_publish(self->site.server, kind, event);
    } else {
        server_publish(self->site.server, "other", event);
    }
}

static VigilError *process(void *state, const VigilTuple *in, VigilOutput *out) {
    Web *self = state;
    const char *kind = vigil_tuple_text(in, self->event);
    if (kind) {
        take_event(self, in, kind);
        return nullptr;
    }
    const char *camera = vigil_tuple_text(in, VIGIL_FIELD_CAMERA);
    VigilTime time = vigil_tuple_time(in, VIGIL_FIELD_TIME);
    if (!vigil_tuple_is_null(in, self->frame))
        live_see_frame(self->site.live, camera, time, vigil_tuple_blob(in, self->frame));
    if (vigil_tuple_has(in, self->box)) {
        const VigilValue *box = vigil_tuple_value(in, self->box);
        live_see_plate(self->site.live, camera, time, box->type ? &box->box : nullptr,
                       vigil_tuple_text(in, self->plate));
    }
    return nullptr;
}

static VigilError *tick(void *state, VigilTime time, VigilOutput *out) {
    if (time == VIGIL_TIME_END)
        live_forget_camera(((Web *)state)->site.live, vigil_output_camera(out));
    return nullptr;
}

static VigilError *run(void *state, VigilSource *source) {
    while (vigil_source_wait(source, 3600))
        continue;
    return nullptr;
}

static const VigilOperator web_operator = {
    .name = "web",
    .summary = "Serve the web page, its API and metrics, from frames, plates and events",
    .sink = true,
    .state_size = sizeof(Web),
    .options = options,
    .fields = fields,
    .setup = setup,
    .open = open_site,
    .close = close_site,
    .process = process,
    .tick = tick,
};

static const VigilOperator serve_operator = {
    .name = "serve",
    .summary = "Serve the web page for an archive alone, until stopped; it emits nothing",
    .sink = true,
    .state_size = sizeof(Web),
    .options = options,
    .setup = setup,
    .open = open_site,
    .close = close_site,
    .run = run,
};

const VigilPlugin vigil_plugin = {
    .abi = VIGIL_ABI,
    .name = "web",
    .operators =
        (const VigilOperator *const[]){&web_operator, &serve_operator, &push_operator, nullptr},
};
