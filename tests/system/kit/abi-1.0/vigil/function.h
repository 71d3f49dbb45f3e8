/* Functions: typed C that SQL can call, in a pipeline and in an archive query alike. */
#ifndef VIGIL_FUNCTION_H
#define VIGIL_FUNCTION_H

#include <vigil/value.h>

VIGIL_BEGIN_DECLS

#define VIGIL_MAX_ARGUMENTS 8

/* Where a call leaves its result, which is null until set. It belongs to the calling thread. */
typedef struct VigilResult VigilResult;

/* Text is copied and a blob gains a reference. */
VIGIL_API void vigil_result_set(VigilResult *result, VigilValue value);

/* For a text result: a copy of `bytes`, which SQL sees as raw bytes if they are not UTF-8. */
VIGIL_API void vigil_result_set_bytes(VigilResult *result, const void *bytes, size_t length);

typedef struct {
    const char *name;
    VigilType type; /* checked before the call; an int is widened to a double */
    bool optional;  /* may be left out or null; a null for any other argument gives null */
} VigilArgument;

typedef struct {
    const char *name;
    const char *summary;
    VigilArgument arguments[VIGIL_MAX_ARGUMENTS];
    VigilType result;
    /* Any thread, and calls overlap. The same arguments must give the same result. `arguments` is
     * borrowed, and has an entry for each one declared. */
    VigilError *(*call)(const VigilValue *arguments, VigilResult *result);
} VigilFunction;

/* The functions and aliases that SQL may call. Any thread. */
typedef struct VigilFunctions VigilFunctions;

VIGIL_END_DECLS

#endif
