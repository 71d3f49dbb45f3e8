/* The graph that a config describes. A stage reads only stages above it, so the order of the file
 * is an order to run in, and there can be no cycle. */
#ifndef VIGIL_ENGINE_GRAPH_H
#define VIGIL_ENGINE_GRAPH_H

#include "engine/stage.h"

#include <vigil/pipeline.h>

enum { MAX_THREADS = 256 };

typedef struct Vertex Vertex;

typedef struct {
    int output;
    Vertex *reader;
    VigilField *slots; /* where a merge puts each field; nullptr if they stay in place */
} Edge;

struct Vertex {
    VigilStage *stage;
    guint place;
    GArray *edges;         /* to its readers */
    uint64_t read_outputs; /* a bit for each */
    bool muted;            /* a sink that is checked but not run */
    bool is_listener;
};

typedef struct {
    GPtrArray *vertices;
    GHashTable *by_name;
    uint64_t memory; /* the byte budget */
} Graph;

/* `*graph` is owned. It shares the stages of `previous`, which may be nullptr, that have not
 * changed. Sets `environment->threads` if that is 0. */
VigilError *graph_new(const VigilNode *config, Environment *environment, bool without_sinks,
                      const Graph *previous, Graph **graph);
void graph_free(Graph *graph);

VigilError *graph_add_listener(Graph *graph, const Environment *environment, const char *stream,
                               VigilListener listener, void *data);

bool graph_has_stage(const Graph *graph, const VigilStage *stage);

/* Owned: the vertices that the tuples of `source` can reach, in order. nullptr stands for all
 * sources.
 */
GPtrArray *graph_route(const Graph *graph, const VigilStage *source);

static inline Vertex *graph_vertex(const Graph *graph, guint place) {
    return graph->vertices->pdata[place];
}

#endif
