/* What the fuzz targets share. A target takes any bytes, and aborts if Vigil breaks a promise. */
#ifndef VIGIL_FUZZ_H
#define VIGIL_FUZZ_H

#include "support.h"

#include <jansson.h>
#include <string.h>
#include <vigil/tuple.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(VigilBlob, vigil_blob_unref)

typedef void FuzzFunction(const uint8_t *bytes, size_t length);

/* The build lists the targets. NAME is fuzz_NAME() in targets/NAME.c, with corpus/NAME/. */
#define X(name) FuzzFunction fuzz_##name;
FUZZ_TARGETS
#undef X

/* Call it once. Silences Vigil's log, makes GLib's complaints fatal, and moves to a scratch folder,
 * in which targets keep their files. Aborts if there is no such target. */
FuzzFunction *fuzz_prepare(const char *target);

/* Takes `error`, which must say something. */
bool succeeds(VigilError *error);

/* Takes `error`, and aborts with its message. */
void must(VigilError *error);

/* Owned, or NULL unless the bytes are UTF-8 text. */
char *as_text(const uint8_t *bytes, size_t length);

void write_file(const char *path, const void *bytes, size_t length);

/* Aborts unless `text` is JSON. */
void check_json(const char *text);

/* Reads all of a tuple as a sink would, blobs included. */
void check_tuple(const VigilTuple *tuple);

#endif
