/* JPEG files. */
#ifndef VIGIL_SOURCES_STILL_H
#define VIGIL_SOURCES_STILL_H

#include "input.h"

bool still_has_jpeg_name(const char *path);

/* `*jpeg` is owned, and is read on demand. Errors name the file. */
VigilError *still_open(const char *path, VigilBlob **jpeg);

/* Its EXIF time, else the time in its name, else when it was last changed. */
VigilTime still_time(const Input *input, const char *path, VigilBlob *jpeg);

/* When the file was last changed; now, if it is gone. */
VigilTime still_modified(const char *path);

/* Whether `path` ends with one of `extensions`, in any case. */
bool has_extension(const char *path, const char *const *extensions);

#endif
