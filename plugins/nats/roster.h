#ifndef VIGIL_NATS_ROSTER_H
#define VIGIL_NATS_ROSTER_H

#include "cluster.h"

/* `*nodes` is owned even after a failure: what each node last said of itself, by name, with "age"
 * in seconds. */
VigilError *load_roster(Link *link, json_t **nodes);

#endif
