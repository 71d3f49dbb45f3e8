/* What a sink saves says where people were, so only its owner may read it. A file or folder that
 * already exists keeps its mode. On failure, both calls leave the cause in errno. */
#ifndef VIGIL_SINKS_PRIVATE_FILE_H
#define VIGIL_SINKS_PRIVATE_FILE_H

#include <fcntl.h>
#include <stdio.h>

/* Makes any missing parents too. */
bool private_folder_make(const char *path);

/* Owned, or nullptr: the file, open for writing. `flags` is O_APPEND or O_EXCL. */
FILE *private_file_open(const char *path, int flags);

#endif
