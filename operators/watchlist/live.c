/* Changes are found with stat(), which also sees a swapped symbolic link and a network share. */
#include "live.h"

#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>
#include <vigil/log.h>

#include "list.h"

constexpr int SHOWN_PROBLEMS = 20;

/* Of the file, and of the write-ahead log where SQLite keeps its changes. */
typedef struct {
    struct {
        int64_t inode, size, seconds, nanoseconds;
    } files[2];
} Stamp;

struct LiveList {
    const char *path;
    const VigilListFormat *format;
    GMutex lock;
    VigilWatchlist *current;
    Stamp tried, seen;
    int events, watch; /* of inotify, which alone tells whether a writer has finished */
    bool being_written;
};

static Stamp take_stamp(const LiveList *live) {
    g_autofree char *log = g_strconcat(live->path, "-wal", nullptr);
    const char *paths[] = {live->path, log};
    Stamp stamp = {};
    for (int i = 0; i < (live->format->query ? 2 : 1); i++) {
        struct stat status;
        if (stat(paths[i], &status) != 0 || !S_ISREG(status.st_mode) || (i > 0 && !status.st_size))
            continue; /* a pipe can be read only once */
        /* A reader may touch the log's attributes, but only a writer its content. */
        struct timespec changed = i == 0 ? status.st_ctim : status.st_mtim;
        stamp.files[i].inode = (int64_t)status.st_ino;
        stamp.files[i].size = status.st_size;
        stamp.files[i].seconds = changed.tv_sec;
        stamp.files[i].nanoseconds = changed.tv_nsec;
    }
    return stamp;
}

static bool is_same(const Stamp *a, const Stamp *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

static void follow_writers(LiveList *live) {
    int watch = inotify_add_watch(live->events, live->path, IN_MODIFY | IN_CLOSE_WRITE);
    if (watch != live->watch) {
        inotify_rm_watch(live->events, live->watch);
        live->watch = watch;
        live->being_written = false;
    }
    struct inotify_event event; /* those of a file have no name after them */
    while (read(live->events, &event, sizeof event) > 0) {
        if (event.wd != watch)
            continue;
        live->being_written = event.mask & IN_MODIFY;
        if (event.mask & IN_CLOSE_WRITE && !live->format->query)
            live->tried = (Stamp){};
    }
}

/* Whether `line` begins a longer line of `text`, and is not itself a line of it. */
static bool is_start_of_line(const char *text, const char *line) {
    bool found = false;
    for (const char *at = strstr(text, line); at; at = strstr(at + 1, line)) {
        if (at != text && !strchr("\r\n", at[-1]))
            continue;
        if (strchr("\r\n", at[strlen(line)]))
            return false;
        found = true;
    }
    return found;
}

static bool ends_in_mid_row(const VigilWatchlist *old, const VigilWatchlist *list) {
    const char *end = list->text + strlen(list->text), *last = end;
    while (last > list->text && !strchr("\r\n", last[-1]))
        last--;
    if (last == end)
        return false;
    if (is_start_of_line(old->text, last))
        return true;
    g_auto(Rows) rows = {};
    rows_open(&rows, &list->layout.dialect, last, 0, 1);
    rows_next(&rows);
    return list->info.entry_count < old->info.entry_count && !rows_is_comment(&rows) &&
           rows.seen < list->layout.header_width;
}

static VigilError *check_plausible(const LiveList *live, const VigilWatchlist *list) {
    const VigilWatchlist *old = live->current;
    int count = list->info.entry_count, old_count = old->info.entry_count;
    if (live->format->query)
        return nullptr; /* a database shows only whole transactions */
    if (count == 0 && old_count > 0 && !list->filtered_rows && !strstr(list->text, EMPTY_MARK))
        return vigil_error_new("it is suddenly empty; if that is meant, add the line `%s`",
                               EMPTY_MARK);
    if (live->being_written && (count < old_count || !g_str_has_suffix(list->text, "\n")))
        return vigil_error_new("it is still being written");
    if (count > 0 && ends_in_mid_row(old, list))
        return vigil_error_new("it looks half written; if it is whole, end its last line");
    if (list->unusable_rows > count && list->unusable_rows > old->unusable_rows)
        return vigil_error_new("%d of its %d rows can't be used", list->unusable_rows,
                               list->unusable_rows + count);
    return nullptr;
}

static VigilError *reload(LiveList *live) {
    g_autoptr(VigilWatchlist) list = nullptr;
    VIGIL_TRY(vigil_watchlist_load(live->path, live->format, &list));
    Stamp after = take_stamp(live);
    bool changed_meanwhile = !live->format->query && !is_same(&after, &live->tried);
    if (changed_meanwhile || !strcmp(list->text, live->current->text))
        return nullptr;
    vigil_watchlist_warn(list, SHOWN_PROBLEMS);
    VIGIL_TRY(vigil_error_prefix(check_plausible(live, list), "%s", live->path));
    VigilWatchlist *old = live->current;
    g_mutex_lock(&live->lock);
    live->current = vigil_watchlist_ref(list);
    g_mutex_unlock(&live->lock);
    vigil_watchlist_unref(old);
    vigil_log(VIGIL_LOG_INFO, "%s: reloaded: %s", live->path, list->info.summary);
    return nullptr;
}

void live_poll(LiveList *live) {
    follow_writers(live);
    Stamp now = take_stamp(live);
    /* A busy database may never stand still, and does not have to. */
    bool settled = live->format->query || is_same(&now, &live->seen);
    live->seen = now;
    if (!settled || is_same(&now, &live->tried))
        return;
    live->tried = now;
    VigilError *error = reload(live);
    if (error)
        vigil_log(VIGIL_LOG_WARNING, "%s; keeping the old list of %d", vigil_error_message(error),
                  live->current->info.entry_count);
    vigil_error_free(error);
}

VigilError *live_new(const char *path, const VigilListFormat *format, LiveList **live) {
    LiveList made = {.path = path, .format = format, .watch = -1};
    made.tried = made.seen = take_stamp(&made);
    VIGIL_TRY(vigil_watchlist_load(path, format, &made.current));
    vigil_watchlist_warn(made.current, SHOWN_PROBLEMS);
    if (!made.current->info.entry_count && !strstr(made.current->text, EMPTY_MARK))
        vigil_log(VIGIL_LOG_WARNING, "%s: the list has no entries", path);
    made.events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    follow_writers(&made);
    *live = g_memdup2(&made, sizeof made);
    g_mutex_init(&(*live)->lock);
    return nullptr;
}

void live_free(LiveList *live) {
    if (!live)
        return;
    close(live->events);
    vigil_watchlist_unref(live->current);
    g_mutex_clear(&live->lock);
    g_free(live);
}

VigilWatchlist *live_get(LiveList *live) {
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&live->lock);
    return vigil_watchlist_ref(live->current);
}
