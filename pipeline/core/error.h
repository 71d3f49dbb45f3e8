#ifndef VIGIL_CORE_ERROR_H
#define VIGIL_CORE_ERROR_H

#include <vigil/error.h>

/* Takes `error` and returns it with "FILE:LINE: " in front of this and every later prefix, unless
 * it already has such a place or `file` is empty. nullptr stays nullptr. */
VigilError *error_locate(VigilError *error, const char *file, int line);

#endif
