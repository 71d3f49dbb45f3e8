/* An HTTP server. Its own thread only moves bytes; handlers run on a small pool, so neither a slow
 * query nor a slow client holds up the others or the pipeline. */
#ifndef VIGIL_WEB_SERVER_H
#define VIGIL_WEB_SERVER_H

#include <vigil/operator.h>

#include "request.h"

/* Begins the state of each operator that listens. */
typedef struct {
    const char *listen, *token, *tls_certificate, *tls_key;
} Endpoint;

#define ENDPOINT_OPTIONS(port)                                                                     \
    {VIGIL_OPTION_TEXT(Endpoint, listen, port),                                                    \
     .help = "[ADDRESS:]PORT; with no address, only this machine can connect"},                    \
        {VIGIL_OPTION_SECRET(Endpoint, token),                                                     \
         .help = "What clients must show; off loopback, one is made if none is given"},            \
        {VIGIL_OPTION_PATH(Endpoint, tls_certificate), .help = "PEM file; serve HTTPS with it"},   \
        {VIGIL_OPTION_PATH(Endpoint, tls_key),                                                     \
         .help = "Its private key, unless that is in the same file"}

/* For `setup`: checks the options without listening. */
VigilError *endpoint_check(const Endpoint *endpoint, VigilStage *stage);

typedef struct Server Server;

/* `*server` is owned, and borrows `routes` and `site`; it is set before the first handler runs.
 * `purpose` names it in the log and in the file of its token. */
VigilError *server_start(const Endpoint *endpoint, const char *purpose, const Route *routes,
                         void *site, Server **server);

/* Waits for the handlers that are running. */
void server_free(Server *server);

/* Any thread: whether anyone listens for events. */
bool server_has_subscribers(Server *server);

/* Any thread, and never waits: sends an event to whoever listens. */
void server_publish(Server *server, const char *kind, const json_t *data);

#endif
