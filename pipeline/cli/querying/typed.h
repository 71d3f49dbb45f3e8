/* What people type on the command line, turned into values and into SQL. */
#ifndef VIGIL_CLI_TYPED_H
#define VIGIL_CLI_TYPED_H

#include <glib.h>
#include <vigil/value.h>

/* Reads a time, or a duration that counts back from now. As the `end` of a range, a date with no
 * time of day stands for its last moment. */
VigilError *parse_moment(const char *text, bool end, VigilTime *time);

/* Whether the argument is a bare name, which stands for a whole table. */
bool names_table(const char *argument);

/* These are interned, since a command makes only a few. */
const char *sql_name(const char *name);
const char *sql_text(const char *text);
const char *sql_number(double number);
const char *sql_value(const VigilValue *value);

/* Owned. */
char *sql_all_rows(const char *table);

#endif
