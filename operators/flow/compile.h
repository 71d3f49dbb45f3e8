/* What the operators that evaluate SQL share. */
#ifndef VIGIL_FLOW_COMPILE_H
#define VIGIL_FLOW_COMPILE_H

#include <glib.h>
#include <vigil/expression.h>
#include <vigil/operator.h>

/* Owned: an empty list that frees the expressions put in it. */
GPtrArray *expression_list_new();

/* Compiles the text of `node` and adds it to `list`. */
VigilError *expression_list_add(GPtrArray *list, VigilStage *stage, const VigilSchema *schema,
                                const VigilNode *node, VigilType type);

#endif
