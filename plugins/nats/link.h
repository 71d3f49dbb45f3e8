/* A connection to NATS, and the one key-value store that a cluster keeps there. One thread connects
 * a link; after that any may use it, and it reconnects by itself for ever. */
#ifndef VIGIL_NATS_LINK_H
#define VIGIL_NATS_LINK_H

#include <glib.h>
#include <jansson.h>
#include <nats/nats.h>
#include <vigil/stage.h>

#define STORE "vigil"
#define STORE_STREAM "KV_" STORE
#define STORE_SUBJECT "$KV." STORE "."

enum {
    WAIT_MS = 2000,        /* for an answer from the servers */
    PART_BYTES = 512 << 10 /* a message over 1 MiB closes the connection */
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(natsMsg, natsMsg_Destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(natsSubscription, natsSubscription_Destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kvEntry, kvEntry_Destroy)

typedef struct VigilCluster {
    char *urls;
    natsConnection *connection;
    jsCtx *jetstream;
    kvStore *store;
} Link;

/* Owned, and not connected yet. Credentials and certificates come from the environment. */
Link *link_new(const char *urls);
void link_free(Link *link);

/* Connects if it never has. Fails at once while the servers are away. */
VigilError *link_connect(Link *link);

/* Connects, and makes the store if there is none. */
VigilError *link_open_store(Link *link);

/* Makes the stream, with three replicas on a cluster, unless it exists. */
VigilError *link_ensure_stream(Link *link, jsStreamConfig *config);

/* `*tokens` is owned: what follows `prefix` in the stream's subjects; none if there is no stream.
 */
VigilError *link_list(Link *link, const char *stream, const char *prefix, GPtrArray **tokens);

/* `*value` is owned, and nullptr if the key is not there. `revision` and `age`, in seconds, may be
 * nullptr. */
VigilError *store_get(Link *link, const char *key, json_t **value, uint64_t *revision, double *age);

/* With a `revision`, it writes only if the key still has that one (0 for none), and updates it. */
VigilError *store_put(Link *link, const char *key, const json_t *value, uint64_t *revision);

/* Removes the keys that match, leaving no marker. */
VigilError *store_purge(Link *link, const char *pattern);

/* nullptr for NATS_OK. */
VigilError *nats_error(natsStatus status);

/* Both are owned: any name as one token of a subject or key, and back. */
char *token_of(const char *name);
char *name_of(const char *token);

/* Owned: `prefix`, and then the token of `name`. */
char *prefixed(const char *prefix, const char *name);

/* For a loop that retries. Takes `error`, or nullptr: says once that `what` is in trouble, and once
 * that it is over. True if there is no error. */
bool note_trouble(bool *in_trouble, const char *what, VigilError *error);

/* What the sink and the source share: `*urls` falls back on NATS_URL, and the stream's name is
 * checked. */
VigilError *check_address(VigilStage *stage, const char **urls, const char *stream);

/* Owned: what every subject of the stream begins with; a camera's token follows. */
char *stream_prefix(const char *stream);

#endif
