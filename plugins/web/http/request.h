/* One request and its reply. A handler has it to itself, on a thread that may block. */
#ifndef VIGIL_WEB_REQUEST_H
#define VIGIL_WEB_REQUEST_H

#include <jansson.h>
#include <libsoup/soup.h>
#include <vigil/error.h>

typedef struct Request Request;

/* An error is sent as {"error": message}, with status 400 unless request_fail() set another. */
typedef VigilError *(*Handler)(Request *request);

/* A table of routes ends with {0}. */
typedef struct {
    const char *method;
    const char *path; /* each `*` takes one part, which goes in `arguments` */
    Handler handle;   /* nullptr for the stream of events */
    int body_kib;     /* the largest body that it takes */
    bool public;      /* needs no token */
} Route;

/* A long reply, made a piece at a time as the client takes it. */
typedef struct {
    VigilError *(*next)(void *data, GString *piece); /* leaves `piece` empty at the end */
    GDestroyNotify free;
    void *data;
} Producer;

struct Request {
    void *site;
    SoupServerMessage *message;
    GPtrArray *arguments;
    GHashTable *query;
    GString *body;
    json_t *json;

    unsigned status;
    GBytes *content;
    Producer producer;
};

/* Borrowed. nullptr if it is absent or empty. */
const char *request_parameter(const Request *request, const char *name);

/* Leaves `*number` as it is if the parameter is not given. */
VigilError *request_number(const Request *request, const char *name, int min, int max, int *number);

/* Borrowed, or nullptr. */
const char *request_header(const Request *request, const char *name);

/* Parses the body, an object, into `request->json`. */
VigilError *request_read_json(Request *request);

/* Takes and returns `error`, which will be sent with `status`. nullptr stays nullptr. */
VigilError *request_fail(Request *request, unsigned status, VigilError *error);

void reply_header(Request *request, const char *name, const char *value);

/* Sets the reply's tag. True if the client has this version, so that there is no more to do. */
bool reply_is_unchanged(Request *request, const char *tag);

/* These take their content, and return nullptr so that a handler can end with them. */
VigilError *reply_bytes(Request *request, const char *type, GBytes *content);
VigilError *reply_json(Request *request, json_t *json);
VigilError *reply_stream(Request *request, const char *type, Producer producer);

/* Owned: a JSON string, whatever bytes `text` holds; null for nullptr. */
json_t *json_text(const char *text);

#endif
