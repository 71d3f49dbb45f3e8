/* Takes requests from their headers to the last byte of their replies. */
#ifndef VIGIL_WEB_EXCHANGE_H
#define VIGIL_WEB_EXCHANGE_H

#include "access.h"
#include "subscribers.h"

/* All of it belongs to the server's thread. */
typedef struct {
    const Route *routes;
    void *site;
    Access *access;
    GMainContext *context;
    GThreadPool *pool; /* nullptr once stopped */
    Subscribers subscribers;
} Exchanges;

void exchanges_start(Exchanges *exchanges, SoupServer *soup);

/* Waits for the handlers that are running. Their replies are left in the context. */
void exchanges_stop(Exchanges *exchanges);

/* Any thread: has the server's thread call `function(data)`, then `release(data)` if given. */
void exchanges_defer(Exchanges *exchanges, GSourceFunc function, void *data,
                     GDestroyNotify release);

#endif
