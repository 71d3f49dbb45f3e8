/* Expressions: SQL over the fields of one tuple. An expression is used by one thread at a time, so
 * an operator makes one in `setup`, to check it, and one for each instance. */
#ifndef VIGIL_EXPRESSION_H
#define VIGIL_EXPRESSION_H

#include <vigil/function.h>
#include <vigil/tuple.h>

VIGIL_BEGIN_DECLS

typedef struct VigilExpression VigilExpression;

/* `*expression` is owned, and borrows `functions` and `schema`. It gives values of `type`. */
VIGIL_API VigilError *vigil_expression_new(VigilFunctions *functions, const VigilSchema *schema,
                                           const char *sql, VigilType type,
                                           VigilExpression **expression);
VIGIL_API void vigil_expression_free(VigilExpression *expression);

/* `*value` is null or of the expression's type. It is borrowed until the next call. */
VIGIL_API VigilError *vigil_expression_evaluate(VigilExpression *expression,
                                                const VigilTuple *tuple, VigilValue *value);

/* Lets go of the last value, so that an idle expression keeps no frame alive. */
VIGIL_API void vigil_expression_forget(VigilExpression *expression);

/* For a bool expression: whether it is true, as opposed to false or null. Like a WHERE clause it
 * stops at the first term that decides, so a cheap test can guard a costly one. */
VIGIL_API VigilError *vigil_expression_holds(VigilExpression *expression, const VigilTuple *tuple,
                                             bool *holds);

/* Owned: the fields that the expression reads, as "motion = 0.01, look = false". */
VIGIL_API char *vigil_expression_explain(const VigilExpression *expression,
                                         const VigilTuple *tuple);

VIGIL_END_DECLS

#endif
