#include "store.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sqlite3.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>
#include <vigil/log.h>

#define SUFFIX ".outbox"

struct Store {
    char *path;
    int lock;
    sqlite3 *database;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

Content *content_new(const char *id, const char *json, GBytes *picture) {
    Content content = {g_strdup(id), g_strdup(json), picture ? g_bytes_ref(picture) : nullptr};
    return g_atomic_rc_box_dup(sizeof content, &content);
}

Content *content_ref(Content *content) {
    return g_atomic_rc_box_acquire(content);
}

static void clear_content(void *data) {
    Content *content = data;
    g_free(content->id);
    g_free(content->json);
    g_bytes_unref(content->picture);
}

void content_unref(Content *content) {
    if (content)
        g_atomic_rc_box_release_full(content, clear_content);
}

static VigilError *failure(const Store *store) {
    return vigil_error_new("%s: %s", store->path, sqlite3_errmsg(store->database));
}

static VigilError *execute(Store *store, const char *sql) {
    return sqlite3_exec(store->database, sql, nullptr, nullptr, nullptr) ? failure(store) : nullptr;
}

static VigilError *prepare(Store *store, const char *sql, sqlite3_stmt **statement) {
    return sqlite3_prepare_v2(store->database, sql, -1, statement, nullptr) ? failure(store)
                                                                            : nullptr;
}

/* Takes `descriptor`. nullptr if another has the file, or has deleted it since it was opened. */
static Store *take_lock(const char *path, int descriptor) {
    struct stat status;
    if (descriptor < 0)
        return nullptr;
    if (flock(descriptor, LOCK_EX | LOCK_NB) || fstat(descriptor, &status) || !status.st_nlink) {
        close(descriptor);
        return nullptr;
    }
    return g_memdup2(&(Store){g_strdup(path), descriptor}, sizeof(Store));
}

/* Our lock makes SQLite's own needless, and exclusive mode spares it a shared-memory file. */
static VigilError *open_database(Store *store) {
    if (sqlite3_open_v2(store->path, &store->database, SQLITE_OPEN_READWRITE, "unix-none"))
        return failure(store);
    return execute(store, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA cache_size = -256;"
                          "PRAGMA journal_size_limit = 1000000; PRAGMA journal_mode = WAL;"
                          "CREATE TABLE IF NOT EXISTS events (number INTEGER PRIMARY KEY,"
                          "created, expires, size, id NOT NULL, json NOT NULL, picture)");
}

static VigilError *list_events(Store *store, GQueue *events) {
    VIGIL_TRY(open_database(store));
    g_autoptr(sqlite3_stmt) select = nullptr;
    VIGIL_TRY(
        prepare(store, "SELECT number, created, expires, size FROM events ORDER BY 1", &select));
    int status;
    while ((status = sqlite3_step(select)) == SQLITE_ROW) {
        Event event = {sqlite3_column_int64(select, 0), sqlite3_column_int64(select, 1),
                       sqlite3_column_int64(select, 2), sqlite3_column_int64(select, 3)};
        g_queue_push_tail(events, g_memdup2(&event, sizeof event));
    }
    return status == SQLITE_DONE ? nullptr : failure(store);
}

static Store *claim_file(const char *path, GQueue *events) {
    Store *store = take_lock(path, open(path, O_RDWR | O_CLOEXEC));
    VigilError *error = store ? list_events(store, events) : nullptr;
    if (!error)
        return store;
    int code = sqlite3_errcode(store->database);
    g_autofree char *aside = g_strconcat(path, ".damaged", nullptr);
    if ((code == SQLITE_CORRUPT || code == SQLITE_NOTADB) && g_rename(path, aside) == 0)
        vigil_log(VIGIL_LOG_ERROR, "%s; it is set aside as .damaged", vigil_error_message(error));
    vigil_error_free(error);
    g_queue_clear_full(events, g_free);
    store_close(store, false);
    return nullptr;
}

Store *store_claim(const char *folder, const char *prefix, GQueue *events) {
    g_autoptr(GDir) directory = g_dir_open(folder, 0, nullptr);
    Store *store = nullptr;
    for (const char *name; directory && !store && (name = g_dir_read_name(directory));) {
        g_autofree char *path = g_build_filename(folder, name, nullptr);
        if (g_str_has_prefix(name, prefix) && g_str_has_suffix(name, SUFFIX))
            store = claim_file(path, events);
    }
    return store;
}

char *store_prefix(const char *name) {
    const char *dash = g_str_has_suffix(name, SUFFIX) ? strrchr(name, '-') : nullptr;
    return dash ? g_strndup(name, dash + 1 - name) : nullptr;
}

VigilError *store_create(const char *folder, const char *prefix, Store **store) {
    if (g_mkdir_with_parents(folder, S_IRWXU) != 0)
        return vigil_error_new("%s: %s", folder, g_strerror(errno));
    /* Another process may claim the file between its making and its locking. */
    for (*store = nullptr; !*store;) {
        g_autofree char *path = g_strconcat(folder, "/", prefix, "XXXXXX" SUFFIX, nullptr);
        int descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
        if (descriptor < 0)
            return vigil_error_new("%s: %s", folder, g_strerror(errno));
        if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == ENOLCK) {
            close(descriptor);
            g_unlink(path);
            return vigil_error_new("%s: its file system has no locks", folder);
        }
        *store = take_lock(path, descriptor);
    }
    VigilError *error = open_database(*store);
    if (error)
        store_close(g_steal_pointer(store), true);
    return error;
}

void store_close(Store *store, bool empty) {
    if (!store)
        return;
    sqlite3_close(store->database);
    g_autofree char *log = g_strconcat(store->path, "-wal", nullptr);
    if (empty && g_unlink(store->path) == 0)
        g_unlink(log);
    close(store->lock);
    g_free(store->path);
    g_free(store);
}

static VigilError *step_once(Store *store, sqlite3_stmt *statement) {
    return sqlite3_step(statement) == SQLITE_DONE && !sqlite3_reset(statement) ? nullptr
                                                                               : failure(store);
}

static VigilError *insert_events(Store *store, const GPtrArray *events) {
    g_autoptr(sqlite3_stmt) insert = nullptr;
    VIGIL_TRY(prepare(store, "REPLACE INTO events VALUES (?, ?, ?, ?, ?, ?, ?)", &insert));
    for (guint i = 0; i < events->len; i++) {
        const Event *event = events->pdata[i];
        const Content *content = event->content;
        size_t length = 0;
        const void *picture =
            content->picture ? g_bytes_get_data(content->picture, &length) : nullptr;
        sqlite3_bind_int64(insert, 1, event->number);
        sqlite3_bind_int64(insert, 2, event->created);
        sqlite3_bind_int64(insert, 3, event->expires);
        sqlite3_bind_int64(insert, 4, event->size);
        sqlite3_bind_text(insert, 5, content->id, -1, SQLITE_STATIC);
        sqlite3_bind_text(insert, 6, content->json, -1, SQLITE_STATIC);
        sqlite3_bind_blob64(insert, 7, picture, length, SQLITE_STATIC);
        VIGIL_TRY(step_once(store, insert));
    }
    return nullptr;
}

static VigilError *transact(Store *store, const GPtrArray *added, const GArray *removed) {
    /* A deletion that a power cut undoes only repeats an event, so it needs no sync. */
    VIGIL_TRY(execute(store, added->len ? "PRAGMA synchronous = FULL; BEGIN"
                                        : "PRAGMA synchronous = NORMAL; BEGIN"));
    g_autoptr(sqlite3_stmt) removal = nullptr;
    VIGIL_TRY(prepare(store, "DELETE FROM events WHERE number = ?", &removal));
    for (guint i = 0; i < removed->len; i++) {
        sqlite3_bind_int64(removal, 1, g_array_index(removed, int64_t, i));
        VIGIL_TRY(step_once(store, removal));
    }
    VIGIL_TRY(insert_events(store, added));
    return execute(store, "COMMIT");
}

VigilError *store_commit(Store *store, const GPtrArray *added, const GArray *removed) {
    VigilError *error = transact(store, added, removed);
    if (error)
        sqlite3_exec(store->database, "ROLLBACK", nullptr, nullptr, nullptr);
    return error;
}

VigilError *store_read(Store *store, int64_t number, Content **content) {
    g_autoptr(sqlite3_stmt) select = nullptr;
    VIGIL_TRY(prepare(store, "SELECT id, json, picture FROM events WHERE number = ?", &select));
    sqlite3_bind_int64(select, 1, number);
    if (sqlite3_step(select) != SQLITE_ROW)
        return failure(store);
    const void *bytes = sqlite3_column_blob(select, 2);
    g_autoptr(GBytes) picture =
        bytes ? g_bytes_new(bytes, sqlite3_column_bytes(select, 2)) : nullptr;
    *content = content_new((const char *)sqlite3_column_text(select, 0),
                           (const char *)sqlite3_column_text(select, 1), picture);
    return nullptr;
}
