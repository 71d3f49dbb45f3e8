/* A model of what a disk keeps through a power cut. It replaces fsync() and fdatasync() for the
 * whole test program, so no test waits for the real disk. */
#ifndef VIGIL_TEST_DISK_H
#define VIGIL_TEST_DISK_H

#include <glib.h>

/* From now on, notes what is synced under `root`, calling `before_sync` first each time. Syncs of
 * files whose names end in `ignored`, which may be nullptr, are lost. */
void disk_watch(const char *root, const char *ignored, void (*before_sync)());
void disk_stop();

/* Owned: the GBytes of each file, by path, after a power cut now; a folder ends in / and has
 * nullptr. With nullptr, all is lost that was not synced; otherwise chance decides for each name
 * and each file's content. */
GHashTable *disk_cut_power(GRand *chance);

/* Replaces the files under `root` with those of a power cut. */
void disk_restore(const char *root, GHashTable *files);

#endif
