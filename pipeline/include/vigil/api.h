/* What every public header shares, and the conventions that they follow.
 *
 * Errors:    a call that returns `VigilError *` returns nullptr on success. The caller owns an
 * error. After a failure, out parameters hold nothing that needs freeing. Ownership: pointer
 * arguments are borrowed for the call unless marked "takes". Results are marked "owned" or
 * "borrowed". Owned text is released with free(). Every `_free` and `_unref` accepts nullptr.
 * Threads:   each header says which threads may call it.
 * Memory:    a failed small allocation aborts. Sizes that come from input are checked first. */
#ifndef VIGIL_API_H
#define VIGIL_API_H

#include <stdbool.h> /* Clang compiles C17 unless told otherwise */
#include <stddef.h>
#include <stdint.h>

/* A plugin loads when its major version equals the library's and its minor is not newer. */
#define VIGIL_ABI_MAJOR 1
#define VIGIL_ABI_MINOR 0

#ifdef __cplusplus
#define VIGIL_BEGIN_DECLS extern "C" {
#define VIGIL_END_DECLS }
#else
#define VIGIL_BEGIN_DECLS
#define VIGIL_END_DECLS
#endif

#define VIGIL_API __attribute__((visibility("default")))
#define VIGIL_MUST_CHECK __attribute__((warn_unused_result))
#define VIGIL_PRINTF(format_at, values_at) __attribute__((format(printf, format_at, values_at)))

/* Frees what `data` stands for. It may run on any thread. */
typedef void (*VigilRelease)(void *data);

#endif
