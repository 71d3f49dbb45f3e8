#include "live.h"

#include "http/request.h"

enum {
    MAX_EVENTS = 200, /* of each of alerts and the rest, so that visits never push an alert out */
    MAX_PICTURE_BYTES = 32 << 20,
    MAX_PLATES = 16,
    PLATE_TEXT_SIZE = 32,
};

/* A frame arrives just before its plates do, so the last ones stand in for this long. */
constexpr VigilTime PLATES_LINGER = VIGIL_SECOND / 4;

#define LOCKED(live)                                                                               \
    [[maybe_unused]] g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&(live)->lock)

const char *const event_picture_names[EVENT_PICTURES] = {"frame", "crop"};

typedef struct {
    VigilBlob *frame;
    VigilTime time, plates_time;
    struct {
        VigilBox box;
        char text[PLATE_TEXT_SIZE];
    } plates[MAX_PLATES];
    int plate_count;
    uint64_t version;
    char *state, *detail;
} Camera;

typedef struct {
    json_t *json;
    VigilBlob *pictures[EVENT_PICTURES];
    bool is_alert;
} Event;

struct Live {
    GMutex lock;
    GHashTable *cameras;
    GQueue events; /* newest first */
    uint64_t version;
};

static void free_camera(void *data) {
    Camera *camera = data;
    vigil_blob_unref(camera->frame);
    g_free(camera->state);
    g_free(camera->detail);
    g_free(camera);
}

static void free_event(void *data) {
    Event *event = data;
    json_decref(event->json);
    for (int i = 0; i < EVENT_PICTURES; i++)
        vigil_blob_unref(event->pictures[i]);
    g_free(event);
}

Live *live_new() {
    Live *live = g_new0(Live, 1);
    g_mutex_init(&live->lock);
    live->cameras = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_camera);
    live->version = g_get_real_time(); /* so that no version of an earlier run comes again */
    return live;
}

void live_free(Live *live) {
    if (!live)
        return;
    g_hash_table_unref(live->cameras);
    g_queue_clear_full(&live->events, free_event);
    g_mutex_clear(&live->lock);
    g_free(live);
}

static Camera *camera_named(Live *live, const char *id) {
    Camera *camera = g_hash_table_lookup(live->cameras, id);
    if (!camera)
        g_hash_table_insert(live->cameras, g_strdup(id), camera = g_new0(Camera, 1));
    return camera;
}

void live_see_frame(Live *live, const char *camera, VigilTime time, VigilBlob *frame) {
    g_mutex_lock(&live->lock);
    Camera *self = camera_named(live, camera);
    VigilBlob *old = self->frame;
    self->frame = vigil_blob_ref(frame);
    self->time = time;
    self->version = ++live->version;
    g_mutex_unlock(&live->lock);
    vigil_blob_unref(old);
}

void live_see_plate(Live *live, const char *camera, VigilTime time, const VigilBox *box,
                    const char *plate) {
    LOCKED(live);
    Camera *self = camera_named(live, camera);
    if (self->plates_time != time)
        self->plate_count = 0;
    self->plates_time = time;
    self->version = ++live->version;
    if (!box || self->plate_count == MAX_PLATES)
        return;
    self->plates[self->plate_count].box = *box;
    g_strlcpy(self->plates[self->plate_count++].text, plate ? plate : "", PLATE_TEXT_SIZE);
}

void live_set_state(Live *live, const char *camera, const char *state, const char *detail) {
    LOCKED(live);
    Camera *self = camera_named(live, camera);
    g_free(self->state);
    g_free(self->detail);
    self->state = g_strdup(state);
    self->detail = g_strdup(detail);
}

void live_forget_camera(Live *live, const char *camera) {
    LOCKED(live);
    g_hash_table_remove(live->cameras, camera);
}

void live_describe_camera(Live *live, const char *camera, json_t *object) {
    LOCKED(live);
    const Camera *self = g_hash_table_lookup(live->cameras, camera);
    static const Camera unseen;
    if (!self)
        self = &unseen;
    const char *assumed = json_integer_value(json_object_get(object, "frames")) ? "up" : "starting";
    char time[VIGIL_TIME_TEXT_SIZE];
    json_object_set_new(object, "state", json_text(self->state ? self->state : assumed));
    json_object_set_new(object, "detail", json_text(self->detail));
    json_object_set_new(object, "time",
                        json_text(self->frame ? vigil_time_format(self->time, time) : nullptr));
}

Picture live_picture(Live *live, const char *camera) {
    LOCKED(live);
    const Camera *self = g_hash_table_lookup(live->cameras, camera);
    if (!self || !self->frame)
        return (Picture){};
    Picture picture = {vigil_blob_ref(self->frame), json_array(), self->version};
    bool current = ABS(self->time - self->plates_time) <= PLATES_LINGER;
    for (int i = 0; current && i < self->plate_count; i++) {
        VigilBox box = self->plates[i].box;
        json_array_append_new(picture.plates,
                              json_pack("{sos[ffff]}", "plate", json_text(self->plates[i].text),
                                        "box", box.x, box.y, box.width, box.height));
    }
    return picture;
}

/* The oldest lose their full pictures first, and then their places. */
static void trim(Live *live, bool alerts) {
    uint64_t bytes = 0;
    int count = 0;
    for (GList *link = live->events.head, *next; link; link = next) {
        Event *event = link->data;
        next = link->next;
        if (event->is_alert != alerts)
            continue;
        for (int i = 0; i < EVENT_PICTURES; i++) {
            bytes += event->pictures[i] ? vigil_blob_length(event->pictures[i]) : 0;
            if (bytes > MAX_PICTURE_BYTES && count > 0 && i == 0) {
                g_clear_pointer(&event->pictures[i], vigil_blob_unref);
                json_object_set_new(event->json, event_picture_names[i], json_null());
            }
        }
        if (++count > MAX_EVENTS) {
            free_event(event);
            g_queue_delete_link(&live->events, link);
        }
    }
}

void live_add_event(Live *live, const json_t *event, VigilBlob *const pictures[EVENT_PICTURES]) {
    Event *kept = g_new(Event, 1);
    kept->json = json_deep_copy(event);
    kept->is_alert = g_strcmp0(json_string_value(json_object_get(event, "event")), "alert") == 0;
    memcpy(kept->pictures, pictures, sizeof kept->pictures);
    LOCKED(live);
    g_queue_push_head(&live->events, kept);
    trim(live, kept->is_alert);
}

json_t *live_events(Live *live) {
    LOCKED(live);
    json_t *events = json_array();
    for (GList *link = live->events.head; link; link = link->next)
        json_array_append_new(events, json_deep_copy(((Event *)link->data)->json));
    return events;
}

static bool has(const Event *event, const char *key, const char *value) {
    return g_strcmp0(json_string_value(json_object_get(event->json, key)), value) == 0;
}

static Event *find_event(Live *live, const char *id) {
    for (GList *link = live->events.head; link; link = link->next) {
        if (has(link->data, "id", id))
            return link->data;
    }
    return nullptr;
}

VigilBlob *live_event_picture(Live *live, const char *id, const char *name) {
    LOCKED(live);
    const Event *event = find_event(live, id);
    for (int i = 0; event && i < EVENT_PICTURES; i++) {
        if (strcmp(name, event_picture_names[i]) == 0)
            return vigil_blob_ref(event->pictures[i]);
    }
    return nullptr;
}

bool live_amend(Live *live, const char *kind, const char *id, json_t *changes) {
    LOCKED(live);
    Event *event = find_event(live, id);
    if (!event || !has(event, "event", kind))
        return false;
    if (changes)
        json_object_update_new(event->json, json_deep_copy(changes));
    return true;
}
