/* Text files as people save them. Any thread. */
#ifndef VIGIL_TEXT_H
#define VIGIL_TEXT_H

#include <vigil/error.h>

VIGIL_BEGIN_DECLS

/* `*text` is owned: the whole of a UTF-8 file, without its byte-order mark. A file of more than
 * `limit` bytes is refused. Errors name the file, and for bytes that are not UTF-8 the line. */
VIGIL_API VigilError *vigil_text_load(const char *path, size_t limit, char **text, size_t *length);

/* Owned: `text` for a terminal or a log line, with control characters made visible. */
VIGIL_API char *vigil_text_printable(const char *text);

/* Owned: `text` as one CSV cell, quoted if need be, that a spreadsheet will not run as a formula.
 */
VIGIL_API char *vigil_text_csv_cell(const char *text);

VIGIL_END_DECLS

#endif
