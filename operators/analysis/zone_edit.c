/* Reads and rewrites one camera's part of a zones file, for editors. */
#include "zone_set.h"

#include <vigil/text.h>

static VigilError *load_if_present(const char *path, GHashTable *cameras) {
    return g_file_test(path, G_FILE_TEST_EXISTS) ? zone_parse_file(path, cameras) : nullptr;
}

VigilError *vigil_zones_file_get(const char *path, const char *camera, char **json) {
    g_autoptr(GHashTable) cameras = zone_table_new();
    VIGIL_TRY(load_if_present(path, cameras));
    const VigilZones *zones = vigil_zones_of(zone_table_find(cameras, camera));
    VigilZones *none = zone_set_new();
    json_auto_t *parts = zone_set_json(zones ? zones : none);
    zone_set_free(none);
    *json = json_dumps(parts, ZONE_JSON_FLAGS);
    return nullptr;
}

/* JSON is YAML, except that Vigil would fill in `${name}`. */
static void append_json(GString *yaml, const json_t *value) {
    g_autofree char *text = json_dumps(value, ZONE_JSON_FLAGS);
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "${", "$${", 0);
    g_string_append(yaml, escaped->str);
}

static void append_key(GString *yaml, const char *indent, const char *name) {
    json_auto_t *quoted = json_string(name);
    g_string_append(yaml, indent);
    append_json(yaml, quoted);
    g_string_append_c(yaml, ':');
}

static void append_camera(GString *yaml, const char *camera, const VigilZones *zones) {
    append_key(yaml, "", camera);
    json_auto_t *parts = zone_set_json(zones);
    const char *part, *name;
    json_t *shapes, *shape;
    json_object_foreach(parts, part, shapes) {
        g_string_append_printf(yaml, "\n  %s:", part);
        json_object_foreach(shapes, name, shape) {
            append_key(yaml, "\n    ", name);
            g_string_append_c(yaml, ' ');
            append_json(yaml, shape);
        }
    }
    g_string_append_c(yaml, '\n');
}

static VigilError *save(const char *path, GHashTable *cameras) {
    g_autoptr(GString) yaml = g_string_new(nullptr);
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(cameras), (GCompareFunc)g_strcmp0);
    for (GList *name = names; name; name = name->next)
        append_camera(yaml, name->data, vigil_zones_of(g_hash_table_lookup(cameras, name->data)));

    /* What could not be loaded again, such as a name too long for YAML, must not be saved. */
    VigilNode *check;
    VIGIL_TRY(vigil_node_parse(path, yaml->str, nullptr, &check));
    vigil_node_free(check);
    return vigil_text_save(path, yaml->str);
}

VigilError *zone_parse_json(const char *json, VigilBlob **blob) {
    json_error_t failure;
    json_auto_t *parts = json_loads(json, JSON_REJECT_DUPLICATES, &failure);
    if (!parts)
        return vigil_error_new("the zones are not JSON: %s", failure.text);
    g_autoptr(GString) yaml = g_string_new(nullptr);
    append_json(yaml, parts);
    VigilNode *root;
    VIGIL_TRY(vigil_node_parse("zones", yaml->str, nullptr, &root));
    VigilError *error = zone_parse_camera(root, blob);
    vigil_node_free(root);
    return error;
}

VigilError *vigil_zones_file_set(const char *path, const char *camera, const char *json) {
    static GMutex one_editor;
    g_autoptr(GMutexLocker) locker [[maybe_unused]] = g_mutex_locker_new(&one_editor);
    if (!*camera || !g_utf8_validate(camera, -1, nullptr))
        return vigil_error_new("the camera's name is empty or not UTF-8");
    g_autoptr(GHashTable) cameras = zone_table_new();
    VIGIL_TRY(load_if_present(path, cameras));
    VigilBlob *blob = nullptr;
    VIGIL_TRY(zone_parse_json(json, &blob));
    g_hash_table_insert(cameras, g_strdup(camera), blob);
    return save(path, cameras);
}
