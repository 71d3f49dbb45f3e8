/* Who may ask: host names, cross-site requests and the token. One thread at a time. */
#ifndef VIGIL_WEB_ACCESS_H
#define VIGIL_WEB_ACCESS_H

#include "request.h"

typedef struct Access Access;

/* Owned. With a nullptr `token` none is asked for. */
Access *access_new(const char *token, bool on_loopback, bool tls, unsigned port);
void access_free(Access *access);

/* Looks at the headers alone. A browser that shows the token is given a cookie, since its pictures
 * and event streams can send no header. */
VigilError *access_check(Access *access, Request *request, bool needs_token);

/* `*token` and `*path` are owned: a token that is made once for this user and `purpose`, and the
 * private file that keeps it. */
VigilError *access_stored_token(const char *purpose, char **token, char **path);

#endif
