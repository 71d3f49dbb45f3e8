#include "discovery.h"

#include <glib.h>
#include <jansson.h>
#include <string.h>

constexpr int LONGEST_SLUG = 64;

typedef struct {
    const char *leaf, *name, *icon;
    const char *events[4]; /* none for the image */
} Entity;

static const Entity entities[] = {
    {"alert", "Alert", "mdi:car-emergency", {"alert"}},
    {"visit", "Visit", "mdi:car", {"visit"}},
    {"camera", "Camera", "mdi:cctv", {"down", "frozen", "up"}},
    {PICTURE_LEAF, "Last plate", "mdi:image"},
};

/* Owned: what Home Assistant allows in an id. A name that had to change gains a hash, so that
 * "gate 1" and "gate/1" stay apart. */
static char *slug_of(const char *name) {
    g_autofree char *slug = g_strndup(name, LONGEST_SLUG);
    g_strcanon(slug, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-", '_');
    if (*slug && !strcmp(slug, name))
        return g_steal_pointer(&slug);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1);
    return g_strdup_printf("%s_%.6s", slug, hash);
}

char *topic_of(const char *base, const char *camera, const char *leaf) {
    g_autofree char *camera_slug = slug_of(camera), *leaf_slug = slug_of(leaf);
    return g_strjoin("/", base, camera_slug, leaf_slug, nullptr);
}

const char *leaf_of_event(const char *event) {
    for (size_t i = 0; i < G_N_ELEMENTS(entities); i++)
        if (g_strv_contains(entities[i].events, event))
            return entities[i].leaf;
    return event;
}

static json_t *describe(const Discovery *discovery, const Entity *entity, const char *camera,
                        const char *node) {
    g_autofree char *topic = topic_of(discovery->base, camera, entity->leaf);
    g_autofree char *id = g_strjoin("_", node, entity->leaf, nullptr);
    g_autofree char *name = g_utf8_make_valid(camera, -1);
    json_t *config =
        json_pack("{ss ss ss ss si s{s[s] ss+ ss}}", "name", entity->name, "unique_id", id, "icon",
                  entity->icon, "availability_topic", discovery->status_topic, "qos", 1, "device",
                  "identifiers", node, "name", "Vigil ", name, "manufacturer", "Vigil");
    if (!entity->events[0]) {
        json_object_update_new(
            config, json_pack("{ss ss}", "image_topic", topic, "content_type", VIGIL_MEDIA_JPEG));
        return config;
    }
    json_t *types = json_array();
    for (const char *const *event = entity->events; *event; event++)
        json_array_append_new(types, json_string(*event));
    json_object_update_new(config,
                           json_pack("{ss so}", "state_topic", topic, "event_types", types));
    return config;
}

void discovery_announce(const Discovery *discovery, Broker *broker, const char *camera) {
    g_autofree char *name = g_strjoin("_", discovery->base, camera, nullptr);
    g_autofree char *node = slug_of(name);
    for (const Entity *entity = entities; entity < entities + G_N_ELEMENTS(entities); entity++) {
        if (!entity->events[0] && !discovery->with_picture)
            continue;
        const char *component = entity->events[0] ? "event" : "image";
        g_autofree char *topic =
            g_strjoin("/", discovery->prefix, component, node, entity->leaf, "config", nullptr);
        json_t *config = describe(discovery, entity, camera, node);
        g_autofree char *payload = json_dumps(config, JSON_COMPACT);
        json_decref(config);
        broker_post(broker, &(Publication){topic, payload, strlen(payload), true});
    }
}
