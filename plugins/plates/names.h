/* The names of a model's classes. Lists are owned. */
#ifndef PLATES_NAMES_H
#define PLATES_NAMES_H

#include <glib.h>
#include <vigil/error.h>

/* A name a line, trimmed. Empty lines are passed over; one of only spaces is a name, as in PP-OCR.
 */
GStrv names_split(const char *text);
VigilError *names_load(const char *path, GStrv *names);

#endif
