/* Reads zones, masks and directions from YAML. docs/zones.md gives the format. */
#include "zone_set.h"

#include <math.h>

constexpr int MAX_SHAPES = 100; /* of each kind, for one camera */
constexpr int MAX_POINTS = 1000;

#define fail(node, ...) vigil_node_blame((node), vigil_error_new(__VA_ARGS__))

static VigilError *parse_fraction(const VigilNode *node, double *fraction) {
    const char *text = vigil_node_text(node);
    if (!text)
        return fail(node, "a point is two numbers, such as [0.25, 0.8]");
    char *end;
    *fraction = g_ascii_strtod(text, &end);
    bool percent = end != text && g_str_equal(end, "%");
    if (percent)
        *fraction /= 100;
    if (end == text || (*end && !percent) || !(*fraction >= 0 && *fraction <= 1))
        return fail(node,
                    "'%s' is not a fraction of the frame from 0 to 1; divide pixels by the "
                    "frame's width or height",
                    text);
    return nullptr;
}

static VigilError *parse_points(const VigilNode *list, Point *points) {
    for (int i = 0; i < vigil_node_count(list); i++) {
        const VigilNode *pair = vigil_node_at(list, i);
        if (vigil_node_kind(pair) != VIGIL_NODE_LIST || vigil_node_count(pair) != 2)
            return fail(pair, "a point is two numbers in brackets, such as [0.25, 0.8]");
        VIGIL_TRY(parse_fraction(vigil_node_at(pair, 0), &points[i].x));
        VIGIL_TRY(parse_fraction(vigil_node_at(pair, 1), &points[i].y));
    }
    return nullptr;
}

static bool has_area(const Polygon *polygon) {
    const Point *p = polygon->points;
    for (int i = 2; i < polygon->count; i++)
        if (fabs((p[i - 1].x - p->x) * (p[i].y - p->y) - (p[i - 1].y - p->y) * (p[i].x - p->x)) >
            1e-9)
            return true;
    return false;
}

static VigilError *parse_polygon(const char *name, const VigilNode *node, GArray *polygons) {
    int count = vigil_node_count(node);
    if (vigil_node_kind(node) != VIGIL_NODE_LIST || count < 3 || count > MAX_POINTS)
        return fail(node, "'%s' needs 3 to %d points, such as [[0, 0.5], [1, 0.5], [1, 1]]", name,
                    MAX_POINTS);
    Polygon polygon = {g_strdup(name), g_new0(Point, count), count};
    g_array_append_val(polygons, polygon);
    VIGIL_TRY(parse_points(node, polygon.points));
    return has_area(&polygon) ? nullptr : fail(node, "the points of '%s' lie on one line", name);
}

static VigilError *parse_heading(const char *name, const VigilNode *node, Direction *direction) {
    static const Direction words[] = {
        {.word = "up", .to = {0, -1}},   {.word = "down", .to = {0, 1}},
        {.word = "left", .to = {-1, 0}}, {.word = "right", .to = {1, 0}},
        {.word = "nearer", .growth = 1}, {.word = "farther", .growth = -1},
    };
    const char *word = vigil_node_text(node);
    for (size_t i = 0; word && i < G_N_ELEMENTS(words); i++)
        if (g_ascii_strcasecmp(word, words[i].word) == 0) {
            *direction = words[i];
            return nullptr;
        }
    if (vigil_node_kind(node) != VIGIL_NODE_LIST || vigil_node_count(node) != 2)
        return fail(node,
                    "direction '%s' must be up, down, left, right, nearer, farther, or an arrow "
                    "such as [[0.5, 0.2], [0.4, 0.9]]",
                    name);
    Point ends[2] = {};
    VIGIL_TRY(parse_points(node, ends));
    if (ends[0].x == ends[1].x && ends[0].y == ends[1].y)
        return fail(node, "the arrow of '%s' ends where it begins", name);
    *direction = (Direction){.from = ends[0], .to = ends[1]};
    return nullptr;
}

static VigilError *parse_direction(const char *name, const VigilNode *node, GArray *directions) {
    if (g_ascii_strcasecmp(name, "unknown") == 0)
        return fail(node, "'unknown' stands for no direction; choose another name");
    Direction direction = {};
    VIGIL_TRY(parse_heading(name, node, &direction));
    direction.name = g_strdup(name);
    g_array_append_val(directions, direction);
    return nullptr;
}

typedef VigilError *(*ShapeParser)(const char *name, const VigilNode *node, GArray *into);

static VigilError *parse_named(const char *kind, const VigilNode *map, ShapeParser parse,
                               GArray *into) {
    int count = vigil_node_count(map);
    if (count > 0 && vigil_node_kind(map) != VIGIL_NODE_MAP)
        return fail(map, "each of the %s needs a name, as in `%s: {NAME: ...}`", kind, kind);
    if (count > MAX_SHAPES)
        return fail(map, "a camera can have %d %s, not %d", MAX_SHAPES, kind, count);
    for (int i = 0; i < count; i++)
        VIGIL_TRY(parse(vigil_node_key(map, i), vigil_node_at(map, i), into));
    return nullptr;
}

static VigilError *parse_parts(const ZoneNodes *nodes, VigilZones *zones) {
    VIGIL_TRY(parse_named("zones", nodes->zones, parse_polygon, zones->zones));
    VIGIL_TRY(parse_named("masks", nodes->masks, parse_polygon, zones->masks));
    return parse_named("directions", nodes->directions, parse_direction, zones->directions);
}

VigilError *zone_parse(const ZoneNodes *nodes, VigilBlob **blob) {
    VigilZones *zones = zone_set_new();
    VigilError *error = parse_parts(nodes, zones);
    if (error)
        zone_set_free(zones);
    else
        *blob = zone_set_to_blob(zones);
    return error;
}

VigilError *zone_parse_camera(const VigilNode *map, VigilBlob **blob) {
    static const VigilOption parts[] = {
        {VIGIL_OPTION_NODE(ZoneNodes, zones)},
        {VIGIL_OPTION_NODE(ZoneNodes, masks)},
        {VIGIL_OPTION_NODE(ZoneNodes, directions)},
        {},
    };
    ZoneNodes nodes = {};
    VIGIL_TRY(vigil_node_bind(map, parts, &nodes));
    return zone_parse(&nodes, blob);
}

static bool is_part(const char *key) {
    return key && g_strv_contains((const char *[]){"zones", "masks", "directions", nullptr}, key);
}

static VigilError *parse_cameras(const VigilNode *root, GHashTable *cameras) {
    if (vigil_node_count(root) > 0 && vigil_node_kind(root) != VIGIL_NODE_MAP)
        return fail(root, "expected each camera's name, with its zones, masks and directions");
    for (int i = 0; i < vigil_node_count(root); i++) {
        const char *camera = vigil_node_key(root, i);
        const VigilNode *entry = vigil_node_at(root, i);
        if (vigil_node_count(entry) > 0 && is_part(camera) && !is_part(vigil_node_key(entry, 0)))
            return fail(entry,
                        "'%s' belongs under a camera's name, or under \"*\" for every camera",
                        camera);
        VigilBlob *blob = nullptr;
        VIGIL_TRY(zone_parse_camera(entry, &blob));
        g_hash_table_insert(cameras, g_strdup(camera), blob);
    }
    return nullptr;
}

static void blob_release(void *blob) {
    vigil_blob_unref(blob);
}

GHashTable *zone_table_new() {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, blob_release);
}

VigilBlob *zone_table_find(GHashTable *cameras, const char *camera) {
    VigilBlob *own = g_hash_table_lookup(cameras, camera);
    return own ? own : g_hash_table_lookup(cameras, "*");
}

VigilError *zone_parse_file(const char *path, GHashTable *cameras) {
    VigilNode *root;
    /* Names reach alerts, and a file that was pushed must not put the environment in them. */
    VIGIL_TRY(vigil_node_load_as(VIGIL_LOAD_SEALED, path, nullptr, &root));
    VigilError *error = parse_cameras(root, cameras);
    vigil_node_free(root);
    return error;
}
