#include "zone_file.h"

#include <sys/stat.h>
#include <vigil/log.h>

#include "zone_set.h"

constexpr int CHECK_EVERY_US = 250000;

/* Differs after any write or replacement. All zero for a missing file. */
typedef struct {
    int64_t inode, size, seconds, nanoseconds;
} Version;

struct ZoneFile {
    const char *path;
    GMutex lock;
    GHashTable *cameras;
    Version version;
    int64_t next_check;
};

static Version version_of(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return (Version){};
    return (Version){status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

static VigilError *load(ZoneFile *file) {
    g_autoptr(GHashTable) cameras = zone_table_new();
    VIGIL_TRY(zone_parse_file(file->path, cameras));
    g_hash_table_unref(file->cameras);
    file->cameras = g_steal_pointer(&cameras);
    return nullptr;
}

static void reload_if_changed(ZoneFile *file) {
    int64_t now = g_get_monotonic_time();
    if (now < file->next_check)
        return;
    file->next_check = now + CHECK_EVERY_US;
    Version version = version_of(file->path);
    if (memcmp(&version, &file->version, sizeof version) == 0)
        return;
    file->version = version;
    /* Most programs empty a file before they write it. */
    VigilError *error =
        version.inode && version.size == 0
            ? vigil_error_new("%s: the file is empty (write {} for no zones)", file->path)
            : load(file);
    if (error)
        vigil_log(VIGIL_LOG_WARNING, "%s; keeping the zones as they were",
                  vigil_error_message(error));
    else
        vigil_log(VIGIL_LOG_INFO, "%s: zones reloaded", file->path);
    vigil_error_free(error);
}

VigilError *zone_file_open(const char *path, ZoneFile **result) {
    ZoneFile *file = g_new0(ZoneFile, 1);
    file->path = path;
    file->cameras = zone_table_new();
    file->version = version_of(path);
    g_mutex_init(&file->lock);
    if (file->version.inode && file->version.size == 0)
        vigil_log(VIGIL_LOG_WARNING, "%s: the file is empty, so it sets no zones or masks", path);
    VigilError *error = file->version.size > 0 ? load(file) : nullptr;
    if (error)
        zone_file_free(file);
    else
        *result = file;
    return error;
}

void zone_file_free(ZoneFile *file) {
    if (!file)
        return;
    g_hash_table_unref(file->cameras);
    g_mutex_clear(&file->lock);
    g_free(file);
}

VigilBlob *zone_file_lookup(ZoneFile *file, const char *camera) {
    g_mutex_lock(&file->lock);
    reload_if_changed(file);
    VigilBlob *blob = vigil_blob_ref(zone_table_find(file->cameras, camera));
    g_mutex_unlock(&file->lock);
    return blob;
}

bool zone_file_omits(ZoneFile *file, const char *camera) {
    g_mutex_lock(&file->lock);
    bool omits = g_hash_table_size(file->cameras) > 0 && !zone_table_find(file->cameras, camera);
    g_mutex_unlock(&file->lock);
    return omits;
}
