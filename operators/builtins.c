/* The built-ins, registered through the same table as any plugin. meson.build lists their names. */
#include <vigil/plugin.h>

#include "builtin_names.h"

#define DECLARE_OPERATOR(name) extern const VigilOperator vigil_operator_##name;
#define DECLARE_FUNCTION(name) extern const VigilFunction vigil_function_##name;
#define LIST_OPERATOR(name) &vigil_operator_##name,
#define LIST_FUNCTION(name) &vigil_function_##name,

BUILTIN_OPERATORS(DECLARE_OPERATOR)
BUILTIN_FUNCTIONS(DECLARE_FUNCTION)

static const VigilOperator *const operators[] = {BUILTIN_OPERATORS(LIST_OPERATOR) nullptr};
static const VigilFunction *const functions[] = {BUILTIN_FUNCTIONS(LIST_FUNCTION) nullptr};

const VigilPlugin vigil_builtins = {
    .abi = VIGIL_ABI,
    .name = "built-in",
    .operators = operators,
    .functions = functions,
};
