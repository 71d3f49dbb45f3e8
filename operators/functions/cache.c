#include "cache.h"

constexpr int MAX_ITEMS = 256;

VigilError *cache_get(Cache *cache, const char *key, void **item) {
    [[maybe_unused]] g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&cache->lock);
    if (!cache->items)
        cache->items = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, cache->unref);
    void *found = g_hash_table_lookup(cache->items, key);
    if (!found) {
        VIGIL_TRY(cache->make(key, &found));
        if (g_hash_table_size(cache->items) == MAX_ITEMS)
            g_hash_table_remove_all(cache->items);
        g_hash_table_insert(cache->items, g_strdup(key), found);
    }
    *item = cache->ref(found);
    return nullptr;
}
