/* A cluster of nodes on NATS JetStream. These calls live in the nats plugin, so that a program with
 * no cluster needs no NATS library: it finds them under the symbol `vigil_cluster` in the module at
 * vigil_data_path("nats/nats.so"). A connection is used by one thread at a time. */
#ifndef VIGIL_CLUSTER_H
#define VIGIL_CLUSTER_H

#include <vigil/archive.h>

VIGIL_BEGIN_DECLS

typedef struct VigilCluster VigilCluster;

/* Is given the rows of a cluster-wide call. Columns are borrowed until the next `begin`, rows for
 * their call, and the last column is `node`. */
typedef struct {
    /* Before the first row, and again if a node has other columns. */
    VigilError *(*begin)(void *data, const VigilColumn *columns, int count);
    VigilError *(*row)(void *data, const VigilValue *row);
    /* Takes `error`, which names a node that failed or did not answer. The others go on. */
    void (*failed)(void *data, VigilError *error);
    void *data;
} VigilClusterReceiver;

typedef struct {
    const char *role;           /* the nodes that it is for */
    const char *config;         /* a path */
    const char *const *files;   /* watchlists and the like, ended by nullptr; may be nullptr */
    const char *const *plugins; /* likewise */
    const char *key;            /* the path of an Ed25519 private key in PEM, or nullptr */
} VigilPush;

typedef struct {
    const char *name, *role;
    const char *folder;             /* for what is pushed */
    const char *archive;            /* the one that answers queries, once it exists */
    const char *trust;              /* the path of an Ed25519 public key in PEM, or nullptr */
    const char *const *plugin_dirs; /* ended by nullptr; may be nullptr */
    int threads;
    bool (*should_stop)(); /* asked several times a second */
} VigilNodeSettings;

typedef struct {
    /* `*cluster` is owned. `urls` are separated by commas. */
    VigilError *(*connect)(const char *urls, VigilCluster **cluster);
    void (*close)(VigilCluster *cluster);

    /* Runs a read-only statement on each node's own archive. Blobs come as their references. */
    VigilError *(*query)(VigilCluster *cluster, const char *sql, const VigilClusterReceiver *to);

    /* Streams a blob of one node's archive. */
    VigilError *(*fetch)(VigilCluster *cluster, const char *node, const char *reference,
                         VigilBlobReceiver receive, void *data);

    /* Publishes a release, then gives a row for each node of its role that applies it. */
    VigilError *(*push)(VigilCluster *cluster, const VigilPush *push,
                        const VigilClusterReceiver *to);

    /* A row for each node, or for each camera. */
    VigilError *(*nodes)(VigilCluster *cluster, const VigilClusterReceiver *to);
    VigilError *(*cameras)(VigilCluster *cluster, const VigilClusterReceiver *to);

    /* Stops expecting answers from a node that is gone for good. */
    VigilError *(*forget)(VigilCluster *cluster, const char *node);

    /* Is a node until `should_stop`, waiting for the servers if need be. */
    VigilError *(*run_node)(const char *urls, const VigilNodeSettings *settings);
} VigilClusterCalls;

VIGIL_END_DECLS

#endif
