/* Regions' plate formats, which help to tell O from 0 and I from 1. Any thread. */
#ifndef PLATES_REGION_H
#define PLATES_REGION_H

#include <glib.h>
#include <vigil/error.h>

/* `*format` is owned, and matches the usual plates of the region with this code, in any case. No
 * code gives nullptr. */
VigilError *region_format(const char *code, GRegex **format);

#endif
