/* Messages for the person who runs Vigil, and the secrets kept out of them. Any thread. */
#ifndef VIGIL_LOG_H
#define VIGIL_LOG_H

#include <vigil/api.h>

VIGIL_BEGIN_DECLS

typedef enum { VIGIL_LOG_INFO, VIGIL_LOG_WARNING, VIGIL_LOG_ERROR } VigilLogLevel;

/* Writes one line, without secrets or control characters, to the handler or standard error. */
VIGIL_API void vigil_log(VigilLogLevel level, const char *format, ...) VIGIL_PRINTF(2, 3);

/* Calls never overlap. `line` is borrowed. A handler must not log. */
typedef void (*VigilLogHandler)(VigilLogLevel level, const char *line, void *data);

/* nullptr restores standard error. */
VIGIL_API void vigil_log_set_handler(VigilLogHandler handler, void *data);

/* From now on `secret`, raw or percent-encoded, is replaced in errors and log lines. */
VIGIL_API void vigil_secret_add(const char *secret);

/* Adds the password of `url`, and the values of query parameters that are named like secrets. */
VIGIL_API void vigil_secret_add_url(const char *url);

/* Owned: `text` with `***` for each known secret and for the password of any URL. */
VIGIL_API char *vigil_secret_scrub(const char *text);

VIGIL_END_DECLS

#endif
