/* Errors: a message that names the cause, to which each caller adds the place. Any thread. */
#ifndef VIGIL_ERROR_H
#define VIGIL_ERROR_H

#include <vigil/api.h>

VIGIL_BEGIN_DECLS

typedef struct VigilError VigilError;

/* Owned. Write the cause in lower case with no full stop: "gate.jpg: the file is empty". */
VIGIL_API VIGIL_MUST_CHECK VigilError *vigil_error_new(const char *format, ...) VIGIL_PRINTF(1, 2)
    __attribute__((returns_nonnull));

/* Takes `error` and returns it as "PLACE: message". nullptr stays nullptr, so it can wrap any call.
 */
VIGIL_API VIGIL_MUST_CHECK VigilError *vigil_error_prefix(VigilError *error, const char *format,
                                                          ...) VIGIL_PRINTF(2, 3);

/* Borrowed from the error. Valid UTF-8, with known secrets removed. */
VIGIL_API const char *vigil_error_message(const VigilError *error);

VIGIL_API void vigil_error_free(VigilError *error);

/* Returns from the calling function with the error of `call`, if it has one. */
#define VIGIL_TRY(call)                                                                            \
    do {                                                                                           \
        VigilError *vigil_failure = (call);                                                        \
        if (vigil_failure)                                                                         \
            return vigil_failure;                                                                  \
    } while (0)

VIGIL_END_DECLS

#endif
