/* The clients of the server-sent events. All calls are on the server's thread. */
#ifndef VIGIL_WEB_SUBSCRIBERS_H
#define VIGIL_WEB_SUBSCRIBERS_H

#include <libsoup/soup.h>

/* All zero is none. */
typedef struct {
    GList *clients;
    GSource *heartbeat;
    int count; /* atomic: any thread may read it */
} Subscribers;

/* Answers `message` with a stream that lasts until its connection ends. */
void subscribers_add(Subscribers *subscribers, SoupServerMessage *message);

/* Never waits: a client that has fallen far behind is cut off instead. */
void subscribers_send(Subscribers *subscribers, GBytes *event);

void subscribers_clear(Subscribers *subscribers);

#endif
