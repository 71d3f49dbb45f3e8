#ifndef VIGIL_NATS_VETTING_H
#define VIGIL_NATS_VETTING_H

#include <vigil/cluster.h>
#include <vigil/registry.h>

/* For a config that no trusted key has signed: fails if it would run code, or write outside the
 * node's own folders, which comes to the same. It looks before any stage is set up. */
VigilError *vet_unsigned(const VigilNode *config, VigilRegistry *registry,
                         const VigilNodeSettings *node);

#endif
