/* A harness runs one operator on the calling thread, for tests: tuples and ticks in, tuples out.
 * Everything that it returns is borrowed from it, unless marked otherwise. */
#ifndef VIGIL_HARNESS_H
#define VIGIL_HARNESS_H

#include <vigil/registry.h>

VIGIL_BEGIN_DECLS

typedef struct VigilHarness VigilHarness;

/* `*harness` is owned: `op`, set up and open for the camera "test". `options` is a YAML map, and
 * `fields` the input's, as "frame blob, motion double"; either may be nullptr. */
VIGIL_API VigilError *vigil_harness_new(const VigilOperator *op, const char *options,
                                        const char *fields, VigilHarness **harness);

/* The same for a built-in or installed operator. */
VIGIL_API VigilError *vigil_harness_new_named(const char *name, const char *options,
                                              const char *fields, VigilHarness **harness);
VIGIL_API void vigil_harness_free(VigilHarness *harness);

/* Owned: an input tuple at this time, to fill in and push. */
VIGIL_API VigilTuple *vigil_harness_tuple(VigilHarness *harness, VigilTime time);

/* The slot of an input field. Aborts, naming it, if there is none. */
VIGIL_API VigilField vigil_harness_field(const VigilHarness *harness, const char *name);

/* Takes `tuple` and processes it. No tick follows by itself. */
VIGIL_API VigilError *vigil_harness_push(VigilHarness *harness, VigilTuple *tuple);
VIGIL_API VigilError *vigil_harness_tick(VigilHarness *harness, VigilTime time);

/* Ticks to the end, then finishes. */
VIGIL_API VigilError *vigil_harness_finish(VigilHarness *harness);

/* The oldest tuple not yet pulled from the named output, or from the first for nullptr. nullptr if
 * there is none. */
VIGIL_API const VigilTuple *vigil_harness_pull(VigilHarness *harness, const char *output);

/* Borrowed from the tuple: a field by name. Aborts, naming it, if there is none. */
VIGIL_API const VigilValue *vigil_harness_get(const VigilTuple *tuple, const char *name);

/* Why the latest tuple was discarded, or nullptr if none was. */
VIGIL_API const char *vigil_harness_reason(const VigilHarness *harness);

VIGIL_END_DECLS

#endif
