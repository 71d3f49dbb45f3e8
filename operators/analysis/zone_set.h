/* What a VigilZones holds, and how one is made. */
#ifndef ANALYSIS_ZONE_SET_H
#define ANALYSIS_ZONE_SET_H

#include <glib.h>
#include <jansson.h>
#include <vigil/option.h>
#include <vigil/zones.h>

typedef struct {
    double x, y;
} Point;

typedef struct {
    char *name;
    Point *points;
    int count;
} Polygon;

typedef struct {
    char *name;
    const char *word; /* static; nullptr for an arrow */
    Point from, to;   /* the same for a direction that goes by size */
    int growth;       /* 1 if the plate grows, -1 if it shrinks */
} Direction;

struct VigilZones {
    GArray *zones, *masks; /* Polygon */
    GArray *directions;    /* Direction */
};

/* The three parts as the config or a zones file has them. Each may be nullptr. */
typedef struct {
    const VigilNode *zones, *masks, *directions;
} ZoneNodes;

/* Owned, and empty. */
VigilZones *zone_set_new();
void zone_set_free(void *data);

/* Takes `zones`. The owned blob's bytes describe them as JSON, so it can be printed or stored. */
VigilBlob *zone_set_to_blob(VigilZones *zones);

/* `*blob` is owned. */
VigilError *zone_parse(const ZoneNodes *nodes, VigilBlob **blob);

/* The same from a map of the three parts. */
VigilError *zone_parse_camera(const VigilNode *map, VigilBlob **blob);

/* The same from JSON, such as a blob's bytes. */
VigilError *zone_parse_json(const char *json, VigilBlob **blob);

/* Owned: an empty table from a camera's name to its blob. */
GHashTable *zone_table_new();

/* Adds every camera of a zones file to the table. */
VigilError *zone_parse_file(const char *path, GHashTable *cameras);

/* Borrowed: the camera's own entry, else the one for every camera, else nullptr. */
VigilBlob *zone_table_find(GHashTable *cameras, const char *camera);

/* Owned: all three parts. */
json_t *zone_set_json(const VigilZones *zones);

constexpr size_t ZONE_JSON_FLAGS = JSON_ENCODE_ANY | JSON_REAL_PRECISION(6);

#endif
