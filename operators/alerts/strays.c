#include "strays.h"

#include <vigil/log.h>

#include "store.h"

/* How many events wait in a file, or -1 if it is in use. An empty one is deleted. */
static int count_events(const char *folder, const char *name) {
    GQueue events = G_QUEUE_INIT;
    Store *store = store_claim(folder, name, &events);
    int count = store ? (int)events.length : -1;
    store_close(store, count == 0);
    g_queue_clear_full(&events, g_free);
    return count;
}

/* Takes `path`. */
static void warn_once(char *path, int count) {
    static GHashTable *named;
    if (!named)
        named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    if (g_hash_table_add(named, path))
        vigil_log(VIGIL_LOG_WARNING,
                  "%s: %d undelivered, for a sink that is not running or whose URL or name has "
                  "changed; rename the file to begin as that of the sink that should send them, "
                  "or delete it",
                  path, count);
}

void strays_report(const char *folder) {
    static GMutex one_at_a_time; /* else each would take the other's lock for a running sink's */
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&one_at_a_time);
    g_autoptr(GHashTable) running = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autoptr(GHashTable) left = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autoptr(GDir) directory = g_dir_open(folder, 0, nullptr);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        g_autofree char *prefix = store_prefix(name);
        int count = prefix ? count_events(folder, name) : 0;
        if (count < 0)
            g_hash_table_add(running, g_steal_pointer(&prefix));
        else if (count > 0)
            g_hash_table_insert(left, g_strdup(name), GINT_TO_POINTER(count));
    }
    GHashTableIter walk;
    g_hash_table_iter_init(&walk, left);
    for (gpointer name, count; g_hash_table_iter_next(&walk, &name, &count);) {
        g_autofree char *prefix = store_prefix(name);
        if (!g_hash_table_contains(running, prefix))
            warn_once(g_build_filename(folder, name, nullptr), GPOINTER_TO_INT(count));
    }
}
