/* The calls of VigilClusterCalls, and what nodes and commands agree on. */
#ifndef VIGIL_NATS_CLUSTER_H
#define VIGIL_NATS_CLUSTER_H

#include "link.h"

#include <vigil/cluster.h>

#define NODE_KEY "node."           /* in the store, then the node's name: what it says of itself */
#define NODE_SUBJECT "vigil.node." /* then its name: where it takes requests */

enum { QUERY_SECONDS = 60 };

VigilError *ask_nodes(Link *link, const char *sql, const VigilClusterReceiver *to);
VigilError *fetch_blob(Link *link, const char *node, const char *reference,
                       VigilBlobReceiver receive, void *data);
VigilError *push_release(Link *link, const VigilPush *push, const VigilClusterReceiver *to);
VigilError *list_nodes(Link *link, const VigilClusterReceiver *to);
VigilError *list_cameras(Link *link, const VigilClusterReceiver *to);
VigilError *forget_node(Link *link, const char *node);
VigilError *run_node(const char *urls, const VigilNodeSettings *settings);

/* Answers queries from a node's archive, on threads of its own. */
typedef struct Answerer Answerer;

/* `*answerer` is owned, and borrows `link` and `settings`. */
VigilError *answerer_start(Link *link, const VigilNodeSettings *settings, Answerer **answerer);
void answerer_stop(Answerer *answerer);

/* Borrows `functions` until it is stopped, since a running query may still use the old ones. */
void answerer_use(Answerer *answerer, VigilFunctions *functions);

#endif
