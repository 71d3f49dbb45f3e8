/* What a node runs: the pipeline of its role's latest good release. Used on the node's main thread.
 */
#ifndef VIGIL_NATS_DEPLOYMENT_H
#define VIGIL_NATS_DEPLOYMENT_H

#include "link.h"

#include <vigil/cluster.h>
#include <vigil/pipeline.h>

/* Set the first two. */
typedef struct {
    Link *link;
    const VigilNodeSettings *node;
    GPtrArray *registries; /* one for each set of plugins so far, since a query may still use any */
    VigilRegistry *registry;
    char *plugins;           /* the folder of the current set */
    VigilPipeline *pipeline; /* on standby; nullptr until a release is good */
    int64_t version;
    bool failed_to_start; /* so nothing runs, and the release is worth trying again */
} Deployment;

VigilError *deployment_open(Deployment *deployment);
void deployment_clear(Deployment *deployment);

/* Checks a release in a folder of its own, and only then puts it in place; after an error the last
 * one still runs, unless `failed_to_start`. Sets `*may_retry` if the fault lay with the servers. */
VigilError *deployment_apply(Deployment *deployment, const json_t *envelope, bool *may_retry);

#endif
