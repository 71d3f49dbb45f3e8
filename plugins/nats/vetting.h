#ifndef VIGIL_NATS_VETTING_H
#define VIGIL_NATS_VETTING_H

#include <vigil/cluster.h>
#include <vigil/option.h>

/* `*config` is owned. For a config that no trusted key has signed: fails if it would run code, read
 * the environment, or touch files outside the node's own folders. No stage has been set up by then.
 */
VigilError *load_unsigned(const char *path, const VigilNodeSettings *node, VigilNode **config);

#endif
