#ifndef VIGIL_CORE_SUGGEST_H
#define VIGIL_CORE_SUGGEST_H

#include <glib.h>

/* Owned: the end of a message about a name that is not among `names`. It reads "did you mean 'x'?"
 * if one is close, and otherwise "`lead`: a, b, c". */
char *suggest(const char *wrong, const GPtrArray *names, const char *lead);

#endif
