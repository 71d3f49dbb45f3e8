/* An outbox's file: a SQLite table of events, locked for as long as one process has it open.
 * One thread at a time. */
#ifndef ALERTS_STORE_H
#define ALERTS_STORE_H

#include <glib.h>
#include <vigil/time.h>

typedef struct {
    char *id, *json;
    GBytes *picture; /* or nullptr */
} Content;

/* Contents are reference counted, so that an attempt can outlast its event. */
Content *content_new(const char *id, const char *json, GBytes *picture);
Content *content_ref(Content *content);
void content_unref(Content *content);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Content, content_unref)

typedef struct {
    int64_t number; /* in the order of arrival */
    VigilTime created, expires;
    int64_t size;
    Content *content; /* nullptr once it is on disk */
    int refusals;
    int64_t due; /* monotonic: when one that was set aside has its next attempt */
} Event;

typedef struct Store Store;

/* Owned: a file of `folder` that begins with `prefix` and that no process has open, or nullptr. Its
 * events are added to `events`. A damaged file is reported and renamed. */
Store *store_claim(const char *folder, const char *prefix, GQueue *events);

/* Owned: the prefix that the file of this name was made with, or nullptr if it is no store. */
char *store_prefix(const char *name);

/* `*store` is owned: a new file. */
VigilError *store_create(const char *folder, const char *prefix, Store **store);

/* Deletes the file if `empty`. */
void store_close(Store *store, bool empty);

/* In one transaction: writes the `added` Events and deletes the `removed` int64_t numbers. */
VigilError *store_commit(Store *store, const GPtrArray *added, const GArray *removed);

/* `*content` is owned. */
VigilError *store_read(Store *store, int64_t number, Content **content);

#endif
