/* Text files as people save them. Any thread. */
#ifndef VIGIL_TEXT_H
#define VIGIL_TEXT_H

#include <vigil/error.h>

VIGIL_BEGIN_DECLS

/* `*text` is owned: the whole of a UTF-8 file, without its byte-order mark. A file of more than
 * `limit` bytes is refused. Errors name the file, and for bytes that are not UTF-8 the line. */
VIGIL_API VigilError *vigil_text_load(const char *path, size_t limit, char **text, size_t *length);

/* Replaces the file, or the one that it links to, durably and in one step. It keeps its mode and,
 * where it may, its owner. A file that is read-only is refused. */
VIGIL_API VigilError *vigil_text_save(const char *path, const char *text);

/* For sorting an array of texts by their bytes, with qsort() or the like. */
VIGIL_API int vigil_text_order(const void *a, const void *b);

/* Owned: `text` for a terminal or a log line, with control characters made visible. */
VIGIL_API char *vigil_text_printable(const char *text);

/* Owned: `text` as one CSV cell, quoted if need be, that a spreadsheet will not run as a formula.
 */
VIGIL_API char *vigil_text_csv_cell(const char *text);

VIGIL_END_DECLS

#endif
