/* Private files and durable writes. Errors name the path. Any thread. */
#ifndef VIGIL_ARCHIVE_FILES_H
#define VIGIL_ARCHIVE_FILES_H

#include <glib.h>
#include <vigil/error.h>

/* Begins as {0}. */
typedef struct {
    char *path; /* nullptr unless it is open */
    int descriptor;
} File;

/* Takes both, and returns the first that is not nullptr. */
VigilError *first_error(VigilError *first, VigilError *second);

/* Owned: what errno says about `path`. */
VigilError *file_error(const char *path);

/* `flags` are those of open(). A file that it creates is private to the owner of its folder. */
VigilError *file_open(File *file, const char *path, int flags);
void file_close(File *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(File, file_close)

VigilError *file_read(const File *file, int64_t offset, void *buffer, size_t length);
VigilError *file_write(const File *file, int64_t offset, const void *bytes, size_t length);
VigilError *file_sync(const File *file);

/* -1 if there is no such file. */
int64_t file_size(const char *path);

/* Gives a small file this text, all or nothing, and durably. */
VigilError *file_put(const char *folder, const char *name, const char *text);

/* Owned: the text of a small file, or nullptr. With no `name`, `folder` is its whole path. */
char *file_get(const char *folder, const char *name);

/* Makes a private folder durably, with its parents, unless it is there. */
VigilError *folder_make(const char *path);

/* Makes the names in a folder durable. */
VigilError *folder_sync(const char *path);

/* Holds the folder's lock for as long as `lock` is open. `*taken` says that another has it. */
VigilError *folder_lock(const char *path, File *lock, bool *taken);

#endif
