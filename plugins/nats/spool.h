/* Publishes messages to a stream in order. While the servers answer, nothing touches the disk,
 * which on a roadside box is a memory card; while they do not, messages wait in files, also through
 * a restart. One thread makes the calls. */
#ifndef VIGIL_NATS_SPOOL_H
#define VIGIL_NATS_SPOOL_H

#include "link.h"

typedef struct {
    const char *name; /* for messages */
    const char *urls, *stream;
    double keep_for, remember; /* these three apply when the stream is made */
    int64_t max_size;
    const char *folder;
    int64_t buffer_size;
} SpoolSettings;

typedef struct Spool Spool;

/* `*spool` is owned, and borrows the texts of `settings`. */
VigilError *spool_open(const SpoolSettings *settings, Spool **spool);

/* Returns once the message is on the servers or on disk. The servers drop a message whose label
 * they have lately stored. */
VigilError *spool_send(Spool *spool, const char *subject, const char *label, const void *bytes,
                       size_t length);

bool spool_is_waiting(Spool *spool);

/* Fails if messages still wait after this long. */
VigilError *spool_drain(Spool *spool, double seconds);
void spool_close(Spool *spool);

#endif
