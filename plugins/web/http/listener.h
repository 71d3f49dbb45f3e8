/* Accepts connections for libsoup, which by itself would limit neither their number nor how long
 * they stay silent. One thread at a time, on which the certificate and server are borrowed. */
#ifndef VIGIL_WEB_LISTENER_H
#define VIGIL_WEB_LISTENER_H

#include <libsoup/soup.h>
#include <vigil/error.h>

typedef struct Listener Listener;

/* `*address` is owned. Reads "[ADDRESS:]PORT"; with no address it is loopback. */
VigilError *listener_parse(const char *text, GInetSocketAddress **address);

/* `*listener` is owned, and runs on the thread-default context. `certificate` may be nullptr. */
VigilError *listener_start(GInetSocketAddress *address, GTlsCertificate *certificate,
                           SoupServer *server, Listener **listener);
void listener_free(Listener *listener);

/* The port in use, which the system picks if 0 was asked for. */
unsigned listener_port(const Listener *listener);

/* Ends the connection of a message at once. */
void listener_hang_up(SoupServerMessage *message);

/* Owned: who a client is, for limits. An IPv6 client commands a whole /64, so that is one. */
char *peer_name(GSocketAddress *remote);

#endif
