/* A zones file, read again when it changes. Any thread. */
#ifndef ANALYSIS_ZONE_FILE_H
#define ANALYSIS_ZONE_FILE_H

#include <vigil/blob.h>

typedef struct ZoneFile ZoneFile;

/* `*result` is owned. A missing file has no zones until it appears. `path` must outlive it. */
VigilError *zone_file_open(const char *path, ZoneFile **result);
void zone_file_free(ZoneFile *file);

/* Owned: the camera's zones as the file has them now, or nullptr. */
VigilBlob *zone_file_lookup(ZoneFile *file, const char *camera);

/* Whether the file has zones, but none for this camera. */
bool zone_file_omits(ZoneFile *file, const char *camera);

#endif
