#include "spool.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <vigil/log.h>

constexpr int64_t RETRY_PAUSE = G_USEC_PER_SEC / 2;

/* The files are numbered from `first` up to `next`. The caller publishes only while there are none,
 * and the courier only while there are some, so they never use the link at once. */
struct Spool {
    SpoolSettings settings;
    Link *link;
    bool stream_exists, in_trouble;
    char *folder;
    int lock;
    _Atomic uint64_t first, next;
    _Atomic int64_t bytes;
    GAsyncQueue *doorbell; /* wakes the courier */
    atomic_bool closing;
    GThread *courier;
};

static VigilError *ensure_stream(Spool *spool) {
    const SpoolSettings *settings = &spool->settings;
    g_autofree char *prefix = stream_prefix(settings->stream);
    g_autofree char *subjects = g_strconcat(prefix, "*", nullptr);
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Name = settings->stream;
    config.Subjects = (const char *[]){subjects};
    config.SubjectsLen = 1;
    config.MaxAge = (int64_t)(settings->keep_for * 1e9);
    config.Duplicates = (int64_t)(MIN(settings->remember, settings->keep_for) * 1e9);
    config.MaxBytes = settings->max_size;
    return link_ensure_stream(spool->link, &config);
}

static VigilError *try_to_publish(Spool *spool, const char *subject, const char *label,
                                  const void *bytes, size_t length) {
    VIGIL_TRY(link_connect(spool->link));
    if (!spool->stream_exists)
        VIGIL_TRY(ensure_stream(spool));
    jsPubOptions options;
    jsPubOptions_Init(&options);
    options.MsgId = label;
    return nats_error(js_Publish(nullptr, spool->link->jetstream, subject, bytes, (int)length,
                                 &options, nullptr));
}

static bool publish(Spool *spool, const char *subject, const char *label, const void *bytes,
                    size_t length) {
    VigilError *error = try_to_publish(spool, subject, label, bytes, length);
    spool->stream_exists = !error;
    return note_trouble(&spool->in_trouble, spool->settings.name, error);
}

static char *path_of(const Spool *spool, uint64_t number) {
    return g_strdup_printf("%s/%020" PRIu64, spool->folder, number);
}

/* A file is the subject, the label and the bytes, with a zero byte between them. */
static bool publish_first(Spool *spool) {
    g_autofree char *path = path_of(spool, spool->first);
    g_autofree char *content = nullptr;
    gsize length = 0;
    g_file_get_contents(path, &content, &length, nullptr);
    size_t label = content ? strlen(content) + 1 : 0;
    size_t body = content && label < length ? label + strlen(content + label) + 1 : 0;
    if (!body || body > length)
        vigil_log(VIGIL_LOG_WARNING, "%s: missing or damaged, so it is passed over", path);
    else if (!publish(spool, content, content + label, content + body, length - body))
        return false;
    unlink(path);
    spool->bytes -= (int64_t)length;
    spool->first++;
    return true;
}

static void *deliver(void *data) {
    Spool *spool = data;
    while (!spool->closing) {
        if (!spool_is_waiting(spool))
            g_async_queue_pop(spool->doorbell);
        else if (!publish_first(spool))
            g_async_queue_timeout_pop(spool->doorbell, RETRY_PAUSE);
    }
    return nullptr;
}

static void ring(Spool *spool) {
    if (g_async_queue_length(spool->doorbell) <= 0)
        g_async_queue_push(spool->doorbell, spool);
}

bool spool_is_waiting(Spool *spool) {
    return spool->first != spool->next;
}

VigilError *spool_send(Spool *spool, const char *subject, const char *label, const void *bytes,
                       size_t length) {
    if (!spool_is_waiting(spool) && publish(spool, subject, label, bytes, length))
        return nullptr;
    if (spool->bytes + (int64_t)length > spool->settings.buffer_size)
        return vigil_error_new("the buffer in %s is full", spool->folder);
    g_autoptr(GString) content = g_string_new_len(subject, (gssize)strlen(subject) + 1);
    g_string_append_len(content, label, (gssize)strlen(label) + 1);
    g_string_append_len(content, bytes, (gssize)length);
    g_autofree char *path = path_of(spool, spool->next);
    g_autoptr(GError) failure = nullptr;
    if (!g_file_set_contents_full(path, content->str, (gssize)content->len,
                                  G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                  0600, &failure))
        return vigil_error_new("%s", failure->message);
    spool->bytes += (int64_t)content->len;
    if (++spool->next == spool->first + 1)
        ring(spool);
    return nullptr;
}

/* Returns its locked descriptor, or -1 with `errno` set. */
static int lock_folder(const char *path) {
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0 || flock(descriptor, LOCK_EX | LOCK_NB) == 0)
        return descriptor;
    close(descriptor);
    errno = EWOULDBLOCK;
    return -1;
}

/* Takes the first numbered subfolder that no other process has, so a restart finds its backlog. */
static VigilError *claim_folder(Spool *spool) {
    for (int number = 1;; number++) {
        g_autofree char *folder = g_strdup_printf("%s/%d", spool->settings.folder, number);
        g_mkdir_with_parents(folder, 0700);
        spool->lock = lock_folder(folder);
        if (spool->lock >= 0) {
            spool->folder = g_steal_pointer(&folder);
            return nullptr;
        }
        if (errno != EWOULDBLOCK)
            return vigil_error_new("%s: %s", folder, g_strerror(errno));
    }
}

/* Names the backlogs that nobody is sending: those of a renamed stage, or of a second process. */
static void warn_of_orphans(const Spool *spool) {
    g_autofree char *pattern =
        g_build_filename(spool->settings.folder, "..", "*", "[0-9]*", nullptr);
    glob_t found = {};
    glob(pattern, GLOB_ONLYDIR, nullptr, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        g_autoptr(GDir) files = g_dir_open(found.gl_pathv[i], 0, nullptr);
        int lock = files && g_dir_read_name(files) ? lock_folder(found.gl_pathv[i]) : -1;
        if (lock < 0)
            continue;
        close(lock);
        g_autofree char *orphan = g_canonicalize_filename(found.gl_pathv[i], nullptr);
        vigil_log(VIGIL_LOG_WARNING, "%s holds messages that no running sink is sending", orphan);
    }
    globfree(&found);
}

static void find_backlog(Spool *spool) {
    g_autoptr(GDir) files = g_dir_open(spool->folder, 0, nullptr);
    for (const char *name; files && (name = g_dir_read_name(files));) {
        guint64 number;
        struct stat file;
        if (!g_ascii_string_to_unsigned(name, 10, 0, G_MAXINT64, &number, nullptr) ||
            fstatat(spool->lock, name, &file, 0) != 0)
            continue;
        spool->first = spool->next ? MIN(spool->first, number) : number;
        spool->next = MAX(spool->next, number + 1);
        spool->bytes += file.st_size;
    }
}

VigilError *spool_open(const SpoolSettings *settings, Spool **result) {
    g_autofree Spool *spool = g_new0(Spool, 1);
    spool->settings = *settings;
    VIGIL_TRY(claim_folder(spool));
    find_backlog(spool);
    warn_of_orphans(spool);
    spool->link = link_new(settings->urls);
    spool->doorbell = g_async_queue_new();
    spool->courier = g_thread_new("vigil-spool", deliver, spool);
    *result = g_steal_pointer(&spool);
    return nullptr;
}

VigilError *spool_drain(Spool *spool, double seconds) {
    int64_t deadline = g_get_monotonic_time() + (int64_t)(seconds * G_USEC_PER_SEC);
    while (spool_is_waiting(spool) && g_get_monotonic_time() < deadline)
        g_usleep(G_USEC_PER_SEC / 50);
    if (!spool_is_waiting(spool))
        return nullptr;
    return vigil_error_new("%" PRIu64 " messages wait in %s for the next run",
                           spool->next - spool->first, spool->folder);
}

void spool_close(Spool *spool) {
    if (!spool)
        return;
    spool->closing = true;
    ring(spool);
    g_thread_join(spool->courier);
    g_async_queue_unref(spool->doorbell);
    link_free(spool->link);
    close(spool->lock);
    g_free(spool->folder);
    g_free(spool);
}
