/* A folder that cameras upload into. The system tells of changes at once; a rescan now and then
 * finds those that it does not, as on a network share. */
#include <gio/gio.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "jpeg_stream.h"
#include "kinds.h"
#include "listing.h"
#include "seen.h"
#include "still.h"

constexpr double LOOK_EVERY = 0.1; /* seconds */
constexpr VigilTime RESCAN_EVERY = 2 * VIGIL_SECOND;
constexpr int RESCAN_REST = 200; /* times as long as listing the folder took */
constexpr VigilTime ABANDONED_AFTER = 60 * VIGIL_SECOND;

typedef struct {
    Feed *feed;
    Seen *seen;
    GMainContext *context;
    GHashTable *monitors; /* by folder */
    GTree *changed;       /* paths */
    int64_t next_scan;
    bool unreadable;
} Follower;

/* Stands for one state of one file, so that a rescan need not read it again. */
static uint64_t signature(const char *path, const struct stat *status) {
    const int64_t state[] = {status->st_size, status->st_mtim.tv_sec, status->st_mtim.tv_nsec};
    const char *name = strrchr(path, '/');
    return XXH3_64bits_withSeed(name, strlen(name), XXH3_64bits(state, sizeof state)) ^
           status->st_ino;
}

/* `*jpeg` is owned, and in memory, since the next upload may replace the file. */
static VigilError *read_whole(const char *path, VigilBlob **jpeg, uint64_t *content) {
    g_autoptr(VigilBlob) file = nullptr;
    VIGIL_TRY(still_open(path, &file));
    size_t length = vigil_blob_length(file);
    if (length > JPEG_STREAM_MAX_FRAME)
        return vigil_error_new("%s: over the limit of %d MiB", path, JPEG_STREAM_MAX_FRAME >> 20);
    const uint8_t *bytes;
    VIGIL_TRY(vigil_blob_bytes(file, &bytes));
    g_auto(JpegStream) stream = {};
    jpeg_stream_add(&stream, bytes, length);
    g_autoptr(VigilBlob) first = jpeg_stream_next(&stream);
    if (!first || stream.broken > 0)
        return vigil_error_new("%s: the JPEG is cut short", path);
    *content = XXH3_64bits(bytes, length);
    *jpeg = g_steal_pointer(&file);
    return nullptr;
}

static void emit(Follower *self, const char *path, VigilBlob *jpeg) {
    Feed *feed = self->feed;
    const Input *input = feed->input;
    Packet packet = packet_of_jpeg(jpeg, 0);
    packet.file = path;
    packet.still = input->fps == 0;
    packet.time = packet.still ? still_time(input, path, jpeg) : still_modified(path);
    vigil_stage_report(input->stage, feed_packet(feed, &packet));
}

/* Returns whether the file was known already. */
static bool consider(Follower *self, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    uint64_t state = signature(path, &status), content = 0;
    if (seen_has(self->seen, state))
        return true;

    g_autoptr(VigilBlob) jpeg = nullptr;
    g_autoptr(VigilError) error = read_whole(path, &jpeg, &content);
    if (error && g_get_real_time() - status.st_ctim.tv_sec * VIGIL_SECOND < ABANDONED_AFTER)
        return false;
    bool repeated = !error && seen_has(self->seen, content);
    if (error)
        vigil_log(VIGIL_LOG_WARNING, "%s", vigil_error_message(error));
    else if (!repeated)
        emit(self, path, jpeg);
    if (self->feed->input->playback.stopped)
        return false;
    if (!error && !repeated)
        seen_add(self->seen, content, self->feed->camera);
    seen_add(self->seen, state, self->feed->camera);
    return repeated;
}

static void note_change(GFileMonitor *monitor, GFile *file, GFile *other, GFileMonitorEvent event,
                        Follower *self) {
    g_autofree char *name = g_file_get_basename(file);
    if (event == G_FILE_MONITOR_EVENT_DELETED || name[0] == '.')
        return;
    /* Built on the folder as it was given, as the paths of a scan are. */
    g_autofree char *path =
        g_build_filename(g_object_get_data(G_OBJECT(monitor), "folder"), name, nullptr);
    if (still_has_jpeg_name(name))
        g_tree_insert(self->changed, g_steal_pointer(&path), nullptr);
    else if (event == G_FILE_MONITOR_EVENT_CREATED && g_file_test(path, G_FILE_TEST_IS_DIR))
        self->next_scan = 0;
}

static GFileMonitor *monitor_new(Follower *self, const char *folder) {
    g_autoptr(GFile) file = g_file_new_for_path(folder);
    GFileMonitor *monitor = g_file_monitor_directory(file, G_FILE_MONITOR_NONE, nullptr, nullptr);
    if (monitor) {
        g_object_set_data_full(G_OBJECT(monitor), "folder", g_strdup(folder), g_free);
        g_signal_connect(monitor, "changed", G_CALLBACK(note_change), self);
    }
    return monitor;
}

static void monitor_free(void *monitor) {
    g_file_monitor_cancel(monitor);
    g_object_unref(monitor);
}

static GHashTable *monitors_new() {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, monitor_free);
}

static void watch_folders(Follower *self, const GPtrArray *folders) {
    g_autoptr(GHashTable) before = self->monitors;
    self->monitors = monitors_new();
    for (guint i = 0; i < folders->len; i++) {
        g_autofree void *key = nullptr;
        void *monitor = nullptr;
        if (!g_hash_table_steal_extended(before, folders->pdata[i], &key, &monitor)) {
            monitor = monitor_new(self, folders->pdata[i]);
            /* A file may have come between the listing and the watch. */
            self->next_scan = monitor ? 0 : self->next_scan;
        }
        if (monitor)
            g_hash_table_insert(self->monitors, g_strdup(folders->pdata[i]), monitor);
    }
}

/* Returns how many of the pictures were known already. */
static guint scan(Follower *self) {
    Input *input = self->feed->input;
    int64_t began = g_get_monotonic_time();
    g_auto(Listing) listing = {};
    g_autoptr(VigilError) error = listing_read(&listing, input->address->location, input->fps > 0);
    if (error && !self->unreadable)
        vigil_log(VIGIL_LOG_WARNING, "%s", vigil_error_message(error));
    self->unreadable = error != nullptr;
    int64_t now = g_get_monotonic_time();
    self->next_scan = now + MAX(RESCAN_EVERY, (now - began) * RESCAN_REST);
    watch_folders(self, listing.folders);

    guint known = 0;
    for (guint i = 0; i < listing.jpegs->len && input_wait(input, 0); i++)
        known += consider(self, listing.jpegs->pdata[i]);
    return known;
}

static gboolean consider_changed(gpointer path, gpointer unused, gpointer data) {
    Follower *self = data;
    consider(self, path);
    return !input_wait(self->feed->input, 0);
}

static void follow(Follower *self) {
    Input *input = self->feed->input;
    guint known = scan(self);
    if (known > 0)
        vigil_log(VIGIL_LOG_INFO, "%s: passing over %u already read; %s keeps count",
                  input->address->location, known, seen_path(self->seen));
    while (input_wait(input, LOOK_EVERY)) {
        while (g_main_context_iteration(self->context, false))
            continue;
        g_tree_foreach(self->changed, consider_changed, self);
        g_tree_remove_all(self->changed);
        if (g_get_monotonic_time() >= self->next_scan)
            scan(self);
    }
}

static int compare_paths(gconstpointer a, gconstpointer b, gpointer unused) {
    return strverscmp(a, b);
}

VigilError *follow_run(Input *input) {
    const char *folder = input->address->location;
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return vigil_error_new("%s: no such folder", folder);
    g_autoptr(Feed) feed = nullptr;
    VIGIL_TRY(feed_new(input, feed_camera(input, VIGIL_PACE_UPLOAD), &feed));
    input_go_live(input);

    /* Recording a folder does not count as having looked at it. */
    g_autofree char *absolute = g_canonicalize_filename(folder, nullptr);
    g_autofree char *owner =
        g_strdup_printf("%s\n%s\n%d", absolute, input->id, input->emit == EMIT_RECORDING);
    Follower self = {.feed = feed,
                     .seen = seen_open(owner),
                     .context = g_main_context_new(),
                     .monitors = monitors_new(),
                     .changed = g_tree_new_full(compare_paths, nullptr, g_free, nullptr)};
    g_main_context_push_thread_default(self.context);
    follow(&self);
    g_hash_table_unref(self.monitors);
    g_main_context_pop_thread_default(self.context);
    g_main_context_unref(self.context);
    g_tree_unref(self.changed);
    seen_close(self.seen);
    return nullptr;
}
