#include "compile.h"

GPtrArray *expression_list_new() {
    return g_ptr_array_new_with_free_func((GDestroyNotify)vigil_expression_free);
}

VigilError *expression_list_add(GPtrArray *list, VigilStage *stage, const VigilSchema *schema,
                                const VigilNode *node, VigilType type) {
    const char *sql = vigil_node_text(node);
    if (!sql)
        return vigil_error_new("needs an SQL expression");
    VigilExpression *expression;
    VIGIL_TRY(vigil_expression_new(vigil_stage_functions(stage), schema, sql, type, &expression));
    g_ptr_array_add(list, expression);
    return nullptr;
}
