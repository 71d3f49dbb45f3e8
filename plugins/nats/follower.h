/* Reads one subject of a stream in order, with no gap and no repeat, through lost connections and
 * lost servers. It belongs to one thread. */
#ifndef VIGIL_NATS_FOLLOWER_H
#define VIGIL_NATS_FOLLOWER_H

#include "link.h"

/* Set the first three, and `sequence` or `latest_only`. It borrows them. */
typedef struct {
    Link *link;
    const char *stream, *subject;
    bool latest_only;  /* begin with the latest message of each subject */
    uint64_t sequence; /* in the stream, of the last message given */
    uint64_t pending;  /* messages after that one */

    natsSubscription *subscription;
    uint64_t delivered; /* by this subscription */
    int64_t heard_at;
} Follower;

/* `*message` is owned, and nullptr if none came in time. After an error, just call again. */
VigilError *follower_next(Follower *follower, int64_t milliseconds, natsMsg **message);

/* Lets the subscription go; the next call makes another. */
void follower_reset(Follower *follower);

#endif
