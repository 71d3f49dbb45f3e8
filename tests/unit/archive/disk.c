#include "disk.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    int descriptor; /* held, so that its number is not given to another file */
    GBytes *synced;
} Inode;

static const char *watched, *lost_suffix;
static void (*on_sync)();
static GHashTable *inodes;       /* by number */
static GHashTable *synced_names; /* the Inode of each path */

static GBytes *content(const Inode *inode) {
    size_t size = lseek(inode->descriptor, 0, SEEK_END);
    char *bytes = g_malloc(size);
    g_assert_true(pread(inode->descriptor, bytes, size, 0) == (ssize_t)size);
    return g_bytes_new_take(bytes, size);
}

static Inode *inode_at(const char *path) {
    struct stat status;
    g_assert_true(stat(path, &status) == 0);
    Inode *inode = g_hash_table_lookup(inodes, GSIZE_TO_POINTER(status.st_ino));
    if (!inode) {
        inode = g_new(Inode, 1);
        *inode = (Inode){open(path, O_RDONLY | O_CLOEXEC), g_bytes_new(nullptr, 0)};
        g_hash_table_insert(inodes, GSIZE_TO_POINTER(status.st_ino), inode);
    }
    return inode;
}

static void free_inode(void *data) {
    close(((Inode *)data)->descriptor);
    g_bytes_unref(((Inode *)data)->synced);
    g_free(data);
}

/* It looks into subfolders only if `folders` is given, and lists each after its own. */
static void list_files(const char *path, GPtrArray *files, GPtrArray *folders) {
    g_autoptr(GDir) folder = g_dir_open(path, 0, nullptr);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *child = g_build_filename(path, name, nullptr);
        if (!g_file_test(child, G_FILE_TEST_IS_DIR)) {
            g_ptr_array_add(files, g_steal_pointer(&child));
        } else if (folders) {
            list_files(child, files, folders);
            g_ptr_array_add(folders, g_steal_pointer(&child));
        }
    }
}

static gboolean is_in_folder(void *path, void *inode, void *folder) {
    g_autofree char *parent = g_path_get_dirname(path);
    return strcmp(parent, folder) == 0;
}

static void sync_names(const char *folder) {
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    list_files(folder, files, nullptr);
    g_hash_table_foreach_remove(synced_names, is_in_folder, (void *)folder);
    for (guint i = 0; i < files->len; i++)
        g_hash_table_insert(synced_names, g_strdup(files->pdata[i]), inode_at(files->pdata[i]));
}

static int note_sync(int descriptor) {
    if (!watched)
        return 0;
    g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", descriptor);
    g_autofree char *path = g_file_read_link(link, nullptr);
    on_sync();
    if (g_file_test(link, G_FILE_TEST_IS_DIR)) {
        sync_names(path);
    } else if (!lost_suffix || !g_str_has_suffix(path, lost_suffix)) {
        Inode *inode = inode_at(link);
        g_bytes_unref(inode->synced);
        inode->synced = content(inode);
    }
    return 0;
}

int fsync(int fd) {
    return note_sync(fd);
}

int fdatasync(int fildes) {
    return note_sync(fildes);
}

void disk_watch(const char *root, const char *ignored, void (*before_sync)()) {
    watched = root;
    lost_suffix = ignored;
    on_sync = before_sync;
    inodes = g_hash_table_new_full(nullptr, nullptr, nullptr, free_inode);
    synced_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
}

void disk_stop() {
    watched = nullptr;
    g_clear_pointer(&synced_names, g_hash_table_unref);
    g_clear_pointer(&inodes, g_hash_table_unref);
}

static void survive(GHashTable *files, const char *path, const Inode *inode, GRand *chance) {
    bool written = chance && g_rand_boolean(chance);
    g_hash_table_insert(files, g_strdup(path),
                        written ? content(inode) : g_bytes_ref(inode->synced));
}

GHashTable *disk_cut_power(GRand *chance) {
    GHashTable *files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    GHashTableIter names;
    g_hash_table_iter_init(&names, synced_names);
    for (void *path, *inode; g_hash_table_iter_next(&names, &path, &inode);)
        if (!chance || g_file_test(path, G_FILE_TEST_EXISTS) || g_rand_boolean(chance))
            survive(files, path, inode, chance);
    g_autoptr(GPtrArray) present = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    list_files(watched, present, folders);
    for (guint i = 0; i < folders->len; i++)
        g_hash_table_insert(files, g_strconcat(folders->pdata[i], "/", nullptr), nullptr);
    for (guint i = 0; chance && i < present->len; i++)
        if (g_rand_boolean(chance))
            survive(files, present->pdata[i], inode_at(present->pdata[i]), chance);
    return files;
}

void disk_restore(const char *root, GHashTable *files) {
    g_autoptr(GPtrArray) present = g_ptr_array_new_with_free_func(g_free);
    list_files(root, present, present);
    for (guint i = 0; i < present->len; i++)
        remove(present->pdata[i]);
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, files);
    for (void *path, *bytes; g_hash_table_iter_next(&entries, &path, &bytes);) {
        g_autofree char *folder = g_path_get_dirname(path);
        g_mkdir_with_parents(folder, 0700);
        if (!bytes)
            continue;
        gsize size;
        const char *data = g_bytes_get_data(bytes, &size);
        g_assert_true(g_file_set_contents_full(path, data, size, 0, 0600, nullptr));
    }
}
