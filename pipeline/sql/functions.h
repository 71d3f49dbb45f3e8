/* The set of functions that SQL may call, by name or alias. Any thread. */
#ifndef VIGIL_SQL_FUNCTIONS_H
#define VIGIL_SQL_FUNCTIONS_H

#include <vigil/function.h>

/* Owned. `load_more`, which may be nullptr, is called with no lock held before a name is declared
 * unknown. */
VigilFunctions *functions_new(void (*load_more)(void *data), void *data);
void functions_free(VigilFunctions *set);

/* Borrows `function`. A name that another function has is an error. As in SQL, its case does not
 * matter. */
VigilError *functions_add(VigilFunctions *set, const char *name, const VigilFunction *function);

/* Borrowed, or nullptr. */
const VigilFunction *functions_find(VigilFunctions *set, const char *name);

/* The same, without loading more. */
const VigilFunction *functions_peek(VigilFunctions *set, const char *name);

/* Owned, for g_strfreev(): the names so far, sorted. */
char **functions_names(VigilFunctions *set);

#endif
