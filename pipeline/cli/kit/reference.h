/* Describes operators and functions from their own tables. Lists of plugins end with nullptr. */
#ifndef VIGIL_CLI_REFERENCE_H
#define VIGIL_CLI_REFERENCE_H

#include "kit/page.h"

#include <vigil/plugin.h>

void describe_operator(Page *page, const VigilPlugin *plugin, const VigilOperator *op);
void describe_function(Page *page, const VigilPlugin *plugin, const VigilFunction *function);

/* A line for each, for a terminal. */
void write_overview(const VigilPlugin *const *plugins);

/* docs/operators.md and docs/functions.md. */
void write_operators_page(const VigilPlugin *const *plugins);
void write_functions_page(const VigilPlugin *const *plugins);

#endif
