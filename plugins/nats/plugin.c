/* The nats plugin: edges that cross machines, and the cluster that the command drives. */
#include "cluster.h"

#include <vigil/plugin.h>

extern const VigilOperator nats_sink, nats_source;

const VigilPlugin vigil_plugin = {
    .abi = VIGIL_ABI,
    .name = "nats",
    .operators = (const VigilOperator *const[]){&nats_sink, &nats_source, nullptr},
};

static VigilError *connect_to(const char *urls, VigilCluster **cluster) {
    Link *link = link_new(urls);
    VigilError *error = link_open_store(link);
    if (error)
        link_free(link);
    else
        *cluster = link;
    return error;
}

VIGIL_API const VigilClusterCalls vigil_cluster = {
    .connect = connect_to,
    .close = link_free,
    .query = ask_nodes,
    .fetch = fetch_blob,
    .push = push_release,
    .nodes = list_nodes,
    .cameras = list_cameras,
    .forget = forget_node,
    .run_node = run_node,
};
