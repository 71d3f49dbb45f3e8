/* The names of cameras, for a program that writes configs for the `camera` operator. Any thread. */
#ifndef VIGIL_CAMERA_H
#define VIGIL_CAMERA_H

#include <vigil/api.h>

VIGIL_BEGIN_DECLS

/* Owned: the NAME of "NAME=SOURCE", else a default that holds no credentials, such as a file's stem
 * or a URL's host. Two sources can have the same default. `*rest` is borrowed from `source`: what
 * follows the name, or all of it; `rest` may be nullptr. Passwords in `source` become secrets. */
VIGIL_API char *vigil_camera_name(const char *source, const char **rest);

VIGIL_END_DECLS

#endif
