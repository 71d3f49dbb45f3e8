#include "private_file.h"

#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

bool private_folder_make(const char *path) {
    return g_mkdir_with_parents(path, S_IRWXU) == 0;
}

FILE *private_file_open(const char *path, int flags) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, S_IRUSR | S_IWUSR);
    if (descriptor < 0)
        return nullptr;
    FILE *file = fdopen(descriptor, "w");
    if (!file)
        close(descriptor);
    return file;
}
