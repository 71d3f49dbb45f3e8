#include "archive/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

VigilError *first_error(VigilError *first, VigilError *second) {
    if (!first)
        return second;
    vigil_error_free(second);
    return first;
}

VigilError *file_error(const char *path) {
    const char *cause = errno == ENOSPC ? "the disk is full" : g_strerror(errno);
    return vigil_error_new("%s: %s", path, cause);
}

/* What root writes into a service's archive must stay readable by the service. */
static VigilError *match_owner(const File *file) {
    if (geteuid() != 0)
        return nullptr;
    g_autofree char *folder = g_path_get_dirname(file->path);
    struct stat status;
    if (stat(folder, &status) != 0 || status.st_uid == 0)
        return nullptr;
    /* Some file systems have no owners to change. */
    if (fchown(file->descriptor, status.st_uid, status.st_gid) != 0 && errno != EPERM &&
        errno != EINVAL)
        return file_error(file->path);
    return nullptr;
}

VigilError *file_open(File *file, const char *path, int flags) {
    int descriptor = open(path, flags | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return file_error(path);
    *file = (File){g_strdup(path), descriptor};
    return flags & O_CREAT ? match_owner(file) : nullptr;
}

void file_close(File *file) {
    if (file->path)
        close(file->descriptor);
    g_clear_pointer(&file->path, g_free);
}

VigilError *file_read(const File *file, int64_t offset, void *buffer, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t count = TEMP_FAILURE_RETRY(
            pread(file->descriptor, (char *)buffer + done, length - done, offset + done));
        if (count == 0)
            return vigil_error_new("%s: the file is cut short", file->path);
        if (count < 0)
            return file_error(file->path);
        done += count;
    }
    return nullptr;
}

VigilError *file_write(const File *file, int64_t offset, const void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t count = TEMP_FAILURE_RETRY(
            pwrite(file->descriptor, (const char *)bytes + done, length - done, offset + done));
        if (count < 0)
            return file_error(file->path);
        done += count;
    }
    return nullptr;
}

VigilError *file_sync(const File *file) {
    return fdatasync(file->descriptor) == 0 ? nullptr : file_error(file->path);
}

int64_t file_size(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : -1;
}

VigilError *file_put(const char *folder, const char *name, const char *text) {
    g_autofree char *path = g_build_filename(folder, name, nullptr);
    g_autofree char *draft = g_strconcat(path, ".new", nullptr);
    g_auto(File) file = {};
    VIGIL_TRY(file_open(&file, draft, O_WRONLY | O_CREAT | O_TRUNC));
    VIGIL_TRY(file_write(&file, 0, text, strlen(text)));
    VIGIL_TRY(file_sync(&file));
    return rename(draft, path) == 0 ? folder_sync(folder) : file_error(path);
}

char *file_get(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, nullptr);
    char *text = nullptr;
    if (file_size(path) <= PATH_MAX)
        g_file_get_contents(path, &text, nullptr, nullptr);
    return text;
}

VigilError *folder_make(const char *path) {
    if (file_size(path) >= 0)
        return nullptr;
    g_autofree char *parent = g_path_get_dirname(path);
    VIGIL_TRY(folder_make(parent));
    if (mkdir(path, 0700) != 0 && errno != EEXIST)
        return file_error(path);
    g_auto(File) made = {};
    VIGIL_TRY(file_open(&made, path, O_RDONLY | O_DIRECTORY));
    VIGIL_TRY(match_owner(&made));
    return folder_sync(parent);
}

VigilError *folder_sync(const char *path) {
    g_auto(File) folder = {};
    VIGIL_TRY(file_open(&folder, path, O_RDONLY | O_DIRECTORY));
    return fsync(folder.descriptor) == 0 ? nullptr : file_error(path);
}

VigilError *folder_lock(const char *path, File *lock, bool *taken) {
    *taken = false;
    VIGIL_TRY(file_open(lock, path, O_RDONLY | O_DIRECTORY));
    if (flock(lock->descriptor, LOCK_EX | LOCK_NB) == 0)
        return nullptr;
    *taken = errno == EWOULDBLOCK;
    return *taken ? vigil_error_new("%s: another process is writing to this archive", path)
                  : file_error(path);
}
