/* The command's way to a cluster, through the nats plugin. */
#ifndef VIGIL_CLI_REMOTE_H
#define VIGIL_CLI_REMOTE_H

#include "querying/ask.h"

#include <vigil/cluster.h>

/* The `--cluster` row of an options table. */
#define CLUSTER_OPTION(urls)                                                                       \
    {"cluster", 0,                                                                                 \
     0,         G_OPTION_ARG_FILENAME,                                                             \
     &(urls),   "The cluster's NATS servers, separated by commas",                                 \
     "URL"}

/* Loads the plugin, whose `*calls` are static. nullptr `*urls` become an owned copy of NATS_URL. */
VigilError *remote_prepare(char **urls, const VigilClusterCalls **calls);

/* Begins as {0}. */
typedef struct {
    const VigilClusterCalls *calls;
    VigilCluster *cluster;
    const RowSink *sink;
    bool some_node_failed;
} Remote;

/* nullptr `urls` are taken from NATS_URL. Returns the exit status, having said what went wrong. */
int remote_open(Remote *remote, const char *urls);
void remote_clear(Remote *remote);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Remote, remote_clear)

/* Passes rows to `sink`, and says which nodes fail. It borrows both. */
VigilClusterReceiver remote_receiver(Remote *remote, const RowSink *sink);

/* Takes `error`, the result of a call. Returns the exit status, having said what went wrong. */
int remote_status(const Remote *remote, VigilError *error);

/* Runs `sql` on every node; each row gains a last column, `node`. Returns the exit status. */
int remote_ask(Remote *remote, const char *sql, const RowSink *sink);

#endif
