/* Keeps what is costly to make from a text, such as a time zone or a pattern. Any thread. */
#ifndef VIGIL_FUNCTIONS_CACHE_H
#define VIGIL_FUNCTIONS_CACHE_H

#include <glib-object.h>
#include <vigil/error.h>

/* A static one needs only its three functions set. */
typedef struct {
    VigilError *(*make)(const char *key, void **item);
    GBoxedCopyFunc ref;
    GDestroyNotify unref;
    GMutex lock;
    GHashTable *items;
} Cache;

/* `*item` is owned. */
VigilError *cache_get(Cache *cache, const char *key, void **item);

#endif
