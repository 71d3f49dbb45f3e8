/* Brings one camera's records from a stream into the pipeline, on a thread of its own.
 *
 * A record counts as `done` once every stage has flushed its results. A tracker's open visits are
 * not results yet, so the next holder starts earlier, at `rewind`, and runs up to `done` muted.
 * That rebuilds the visits, and what follows has the ids that the last holder would have given it.
 */
#ifndef VIGIL_NATS_FEED_H
#define VIGIL_NATS_FEED_H

#include "link.h"

#include <vigil/source.h>

typedef struct {
    Link *link;
    VigilStage *stage;
    VigilSource *source;
    const char *stream;
    double rewind; /* seconds of the camera's time */
} FeedSettings;

/* The hooks of a lease; `settings` is a FeedSettings. */
void *feed_start(void *settings, const char *camera, const json_t *progress);
json_t *feed_progress(void *feed);
json_t *feed_stop(void *settings, void *feed);

#endif
