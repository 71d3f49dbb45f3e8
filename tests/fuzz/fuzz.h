/* What the fuzz targets share. A target takes any bytes, and aborts if Vigil breaks a promise. */
#ifndef VIGIL_FUZZ_H
#define VIGIL_FUZZ_H

#include "support.h"

#include <glib.h>
#include <jansson.h>
#include <string.h>
#include <vigil/autoptr.h>
#include <vigil/tuple.h>

typedef void FuzzFunction(const uint8_t *bytes, size_t length);

/* The build lists the targets. NAME is fuzz_NAME() in targets/NAME.c, with corpus/NAME/. */
#define X(name) FuzzFunction fuzz_##name;
FUZZ_TARGETS
#undef X

/* libFuzzer's entry points. The first takes the target's name from FUZZ_TARGET in the environment,
 * makes GLib's complaints fatal, and moves to a scratch folder, where targets keep their files. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

/* Takes `error`, which must say something. */
bool succeeds(VigilError *error);

/* Takes `error`, and aborts with its message. */
void must(VigilError *error);

/* Owned, or nullptr unless the bytes are UTF-8 text. */
char *as_text(const uint8_t *bytes, size_t length);

void write_file(const char *path, const void *bytes, size_t length);

/* Aborts unless `text` is JSON. */
void check_json(const char *text);

/* Reads all of a tuple as a sink would, blobs included. */
void check_tuple(const VigilTuple *tuple);

#endif
