/* An HTTP client that keeps its connection between requests. One thread at a time. */
#ifndef ALERTS_HTTP_H
#define ALERTS_HTTP_H

#include <glib.h>
#include <vigil/outbox.h>

typedef struct Http Http;

/* Any text may be nullptr. */
typedef struct {
    const char *user, *password;
    bool digest;
    const char *ca_file;
} HttpLogin;

typedef struct {
    const char *method, *url;
    const char *const *headers; /* whole lines, ended by nullptr */
    GBytes *body;               /* not sent with GET */
} HttpRequest;

/* `*origin` is owned: the scheme, host and port of an http or https URL that has no login. Unlike
 * the path and query, which often hold a token, it is fit for messages. */
VigilError *http_origin(const char *url, char **origin);

Http *http_new(const HttpLogin *login);
void http_free(Http *http);

/* Succeeds on a 2xx answer within the delivery's time. Follows no redirect. */
VigilError *http_send(Http *http, const HttpRequest *request, VigilDelivery *delivery);

#endif
