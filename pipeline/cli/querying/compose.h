/* Writes the SQL for the short forms of `vigil query`: ranges, joins and filters. */
#ifndef VIGIL_CLI_COMPOSE_H
#define VIGIL_CLI_COMPOSE_H

#include "ask.h"

/* From the command line; any may be nullptr. */
typedef struct {
    GStrv within, on;
    char *join, *filter, *value, *where, *select;
} ShortForm;

bool short_form_is_used(const ShortForm *form);
void short_form_clear(ShortForm *form);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ShortForm, short_form_clear)

/* `*sql` is owned. In a join the tables are called a and b. */
VigilError *compose_query(const Asker *asker, const char *table, const ShortForm *form, char **sql);

#endif
