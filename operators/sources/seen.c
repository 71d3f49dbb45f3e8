/* Two generations of keys, each a set and a file. A key that is asked for moves to the young one;
 * when that is full it becomes the old one. */
#include "seen.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <vigil/log.h>

enum { GENERATION = 1000000 };

struct Seen {
    char *path, *old_path;
    GHashTable *young, *old;
    int *journal; /* a counted descriptor, since keys are written after the source has ended */
};

typedef struct {
    int *journal;
    uint64_t key;
} Entry;

static void close_journal(void *journal) {
    if (*(int *)journal >= 0)
        close(*(int *)journal);
}

static void open_journal(Seen *self) {
    g_autofree char *folder = g_path_get_dirname(self->path);
    g_mkdir_with_parents(folder, 0700);
    self->journal = g_atomic_rc_box_new(int);
    *self->journal = open(self->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (*self->journal < 0)
        vigil_log(VIGIL_LOG_WARNING, "%s: %s; the next run will read the same pictures again",
                  self->path, g_strerror(errno));
}

static GHashTable *load(const char *path) {
    GHashTable *keys = g_hash_table_new(nullptr, nullptr);
    g_autofree char *bytes = nullptr;
    size_t length = 0;
    g_file_get_contents(path, &bytes, &length, nullptr);
    for (size_t at = 0; at + sizeof(uint64_t) <= length; at += sizeof(uint64_t)) {
        uint64_t key;
        memcpy(&key, bytes + at, sizeof key);
        g_hash_table_add(keys, GSIZE_TO_POINTER(key));
    }
    return keys;
}

Seen *seen_open(const char *owner) {
    Seen *self = g_new0(Seen, 1);
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_MD5, owner, -1);
    self->path = g_build_filename(g_get_user_state_dir(), "vigil", "followed", name, nullptr);
    self->old_path = g_strconcat(self->path, ".old", nullptr);
    self->young = load(self->path);
    self->old = load(self->old_path);
    open_journal(self);
    return self;
}

void seen_close(Seen *seen) {
    g_atomic_rc_box_release_full(seen->journal, close_journal);
    g_hash_table_unref(seen->young);
    g_hash_table_unref(seen->old);
    g_free(seen->path);
    g_free(seen->old_path);
    g_free(seen);
}

const char *seen_path(const Seen *seen) {
    return seen->path;
}

static void age(Seen *self) {
    g_hash_table_unref(self->old);
    self->old = self->young;
    self->young = g_hash_table_new(nullptr, nullptr);
    rename(self->path, self->old_path);
    g_atomic_rc_box_release_full(self->journal, close_journal);
    open_journal(self);
}

/* A key that can't be written only has its picture read again by the next run. */
static void write_entry(void *data) {
    Entry *entry = data;
    (void)!write(*entry->journal, &entry->key, sizeof entry->key);
    g_atomic_rc_box_release_full(entry->journal, close_journal);
    g_free(entry);
}

static Entry *remember(Seen *self, uint64_t key) {
    if (g_hash_table_size(self->young) >= GENERATION)
        age(self);
    g_hash_table_add(self->young, GSIZE_TO_POINTER(key));
    Entry entry = {g_atomic_rc_box_acquire(self->journal), key};
    return g_memdup2(&entry, sizeof entry);
}

bool seen_has(Seen *seen, uint64_t key) {
    if (g_hash_table_contains(seen->young, GSIZE_TO_POINTER(key)))
        return true;
    bool known = g_hash_table_contains(seen->old, GSIZE_TO_POINTER(key));
    if (known)
        write_entry(remember(seen, key));
    return known;
}

void seen_add(Seen *seen, uint64_t key, VigilCamera *camera) {
    vigil_camera_when_done(camera, write_entry, remember(seen, key));
}
