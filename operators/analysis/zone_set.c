/* The geometry of zones, masks and directions. */
#include "zone_set.h"

#include <math.h>
#include <stdatomic.h>
#include <vigil/log.h>

/* A direction is named once the plate has gone this many of its own widths... */
constexpr double LEAST_TRAVEL = 0.4;
/* ...within 70 degrees of the arrow, or has changed its size by this factor. */
constexpr double LEAST_COSINE = 0.34;
constexpr double LEAST_GROWTH = 1.2;

static const char attachment_key, twin_key;

static void polygon_clear(void *data) {
    Polygon *polygon = data;
    g_free(polygon->name);
    g_free(polygon->points);
}

static void direction_clear(void *data) {
    g_free(((Direction *)data)->name);
}

static GArray *array_new(size_t item_size, GDestroyNotify clear) {
    GArray *array = g_array_new(FALSE, TRUE, item_size);
    g_array_set_clear_func(array, clear);
    return array;
}

VigilZones *zone_set_new() {
    VigilZones *zones = g_new(VigilZones, 1);
    zones->zones = array_new(sizeof(Polygon), polygon_clear);
    zones->masks = array_new(sizeof(Polygon), polygon_clear);
    zones->directions = array_new(sizeof(Direction), direction_clear);
    return zones;
}

void zone_set_free(void *data) {
    VigilZones *zones = data;
    g_array_unref(zones->zones);
    g_array_unref(zones->masks);
    g_array_unref(zones->directions);
    g_free(zones);
}

static json_t *polygons_json(const GArray *polygons) {
    json_t *all = json_object();
    for (guint i = 0; i < polygons->len; i++) {
        const Polygon *polygon = &g_array_index(polygons, Polygon, i);
        json_t *points = json_array();
        for (const Point *p = polygon->points; p < polygon->points + polygon->count; p++)
            json_array_append_new(points, json_pack("[ff]", p->x, p->y));
        json_object_set_new(all, polygon->name, points);
    }
    return all;
}

static json_t *directions_json(const GArray *directions) {
    json_t *all = json_object();
    for (guint i = 0; i < directions->len; i++) {
        const Direction *d = &g_array_index(directions, Direction, i);
        json_object_set_new(all, d->name,
                            d->word
                                ? json_string(d->word)
                                : json_pack("[[ff][ff]]", d->from.x, d->from.y, d->to.x, d->to.y));
    }
    return all;
}

json_t *zone_set_json(const VigilZones *zones) {
    return json_pack("{sososo}", "zones", polygons_json(zones->zones), "masks",
                     polygons_json(zones->masks), "directions", directions_json(zones->directions));
}

VigilBlob *zone_set_to_blob(VigilZones *zones) {
    json_t *json = zone_set_json(zones);
    char *text = json_dumps(json, ZONE_JSON_FLAGS);
    json_decref(json);
    VigilBlob *blob = vigil_blob_wrap("application/json", text, strlen(text), free, text);
    vigil_blob_attach(blob, &attachment_key, zones, zone_set_free);
    return blob;
}

/* A blob from another node or from an archive has only its bytes, so it gets a parsed twin. */
static VigilError *attach_twin(VigilBlob *blob) {
    const uint8_t *bytes;
    VIGIL_TRY(vigil_blob_bytes(blob, &bytes));
    g_autofree char *json = g_strndup((const char *)bytes, vigil_blob_length(blob));
    VigilBlob *twin = nullptr;
    VIGIL_TRY(zone_parse_json(json, &twin));
    vigil_blob_attach(blob, &twin_key, twin, (VigilRelease)vigil_blob_unref);
    return nullptr;
}

static VigilBlob *twin_of(VigilBlob *blob) {
    static atomic_flag warned = ATOMIC_FLAG_INIT; /* else it would be said for every frame */
    VigilError *error = vigil_blob_attached(blob, &twin_key) ? nullptr : attach_twin(blob);
    if (error && !atomic_flag_test_and_set(&warned))
        vigil_log(VIGIL_LOG_WARNING, "the field `zones` is passed over: %s",
                  vigil_error_message(error));
    vigil_error_free(error);
    return vigil_blob_attached(blob, &twin_key);
}

const VigilZones *vigil_zones_of(VigilBlob *blob) {
    const VigilZones *zones = blob ? vigil_blob_attached(blob, &attachment_key) : nullptr;
    return zones || !blob ? zones : vigil_zones_of(twin_of(blob));
}

/* The even-odd rule. */
static bool polygon_holds(const Polygon *polygon, Point point) {
    bool inside = false;
    Point a = polygon->points[polygon->count - 1];
    for (int i = 0; i < polygon->count; i++) {
        Point b = polygon->points[i];
        if ((a.y > point.y) != (b.y > point.y) &&
            point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y))
            inside = !inside;
        a = b;
    }
    return inside;
}

static const Polygon *first_holding(const GArray *polygons, double x, double y) {
    /* A polygon drawn to the frame's edge holds the points on that edge. */
    Point point = {CLAMP(x, 1e-9, 1 - 1e-9), CLAMP(y, 1e-9, 1 - 1e-9)};
    for (guint i = 0; i < polygons->len; i++)
        if (polygon_holds(&g_array_index(polygons, Polygon, i), point))
            return &g_array_index(polygons, Polygon, i);
    return nullptr;
}

bool vigil_zones_allow(const VigilZones *zones, double x, double y) {
    if (!zones)
        return true;
    return !first_holding(zones->masks, x, y) &&
           (zones->zones->len == 0 || first_holding(zones->zones, x, y));
}

VigilBox vigil_zones_bounds(const VigilZones *zones) {
    if (!zones || zones->zones->len == 0)
        return (VigilBox){0, 0, 1, 1};
    Point low = {1, 1}, high = {0, 0};
    for (guint i = 0; i < zones->zones->len; i++) {
        const Polygon *polygon = &g_array_index(zones->zones, Polygon, i);
        for (const Point *p = polygon->points; p < polygon->points + polygon->count; p++) {
            low = (Point){fmin(low.x, p->x), fmin(low.y, p->y)};
            high = (Point){fmax(high.x, p->x), fmax(high.y, p->y)};
        }
    }
    return (VigilBox){low.x, low.y, high.x - low.x, high.y - low.y};
}

const char *vigil_zones_name_at(const VigilZones *zones, double x, double y) {
    const Polygon *zone = zones ? first_holding(zones->zones, x, y) : nullptr;
    return zone ? zone->name : nullptr;
}

/* From 0, for no fit, to 1. */
static double direction_fit(const Direction *direction, VigilBox from, VigilBox to) {
    if (direction->growth) {
        /* Both sides, since one alone changes when the plate is half hidden. */
        double growth = fmin(pow(to.width / from.width, direction->growth),
                             pow(to.height / from.height, direction->growth));
        return growth >= LEAST_GROWTH ? LEAST_COSINE : 0;
    }
    double dx = to.x + to.width / 2 - from.x - from.width / 2;
    double dy = to.y + to.height / 2 - from.y - from.height / 2;
    double travel = hypot(dx, dy);
    if (travel <= LEAST_TRAVEL * fmax(from.width, to.width))
        return 0;
    Point arrow = {direction->to.x - direction->from.x, direction->to.y - direction->from.y};
    double cosine = (dx * arrow.x + dy * arrow.y) / (travel * hypot(arrow.x, arrow.y));
    return cosine >= LEAST_COSINE ? cosine : 0;
}

const char *vigil_zones_direction(const VigilZones *zones, VigilBox from, VigilBox to) {
    const char *name = nullptr;
    double best = 0;
    for (guint i = 0; zones && i < zones->directions->len; i++) {
        const Direction *direction = &g_array_index(zones->directions, Direction, i);
        double fit = direction_fit(direction, from, to);
        if (fit > best) {
            best = fit;
            name = direction->name;
        }
    }
    return name;
}
