/* A release is what one push holds: a config, its files and its plugins. The store has the files in
 * parts, and under "release.ROLE" a manifest that names their hashes, with its signature. */
#ifndef VIGIL_NATS_RELEASE_H
#define VIGIL_NATS_RELEASE_H

#include "link.h"

#include <vigil/cluster.h>

#define RELEASE_KEY "release."

/* Stores the release. `*version` is the time of the push, in microseconds. */
VigilError *release_publish(Link *link, const VigilPush *push, int64_t *version);

/* `*manifest` is owned even after a failure: {role, version, config, files, plugins}, where the
 * last two map names to {sha256, size}. With `trust`, the release must be signed by that key. */
VigilError *release_open(const json_t *envelope, const char *role, const char *trust,
                         json_t **manifest);

/* Downloads a manifest's files or plugins into `folder`, and checks them. Sets `*may_retry` if the
 * fault lay with the servers. */
VigilError *release_download(Link *link, const char *role, json_t *files, const char *folder,
                             bool *may_retry);

#endif
