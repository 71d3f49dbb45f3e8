/* Pictures for people to look at. */
#ifndef VIGIL_CLI_ANNOTATE_H
#define VIGIL_CLI_ANNOTATE_H

#include "stills.h"

/* Writes the still as a JPEG, with each plate boxed and labelled. */
VigilError *annotate_still(const Still *still, const char *path);

/* Takes `frame`. `*encoded` is owned: a JPEG. */
VigilError *encode_frame(VigilBlob *frame, GBytes **encoded);

/* Replaces the file in one step. */
VigilError *save_file(const char *path, const void *bytes, size_t length);

#endif
