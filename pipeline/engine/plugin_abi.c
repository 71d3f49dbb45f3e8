#include "engine/plugin_abi.h"
#include "core/schema.h"

#include <string.h>

static const VigilAbi own = VIGIL_ABI;

static VigilError *check_version(const VigilAbi *abi) {
    if (abi->major != own.major || abi->minor > own.minor)
        return vigil_error_new("built for plugin ABI version %d.%d, but this Vigil has %d.%d; "
                               "rebuild it against this Vigil",
                               abi->major, abi->minor, own.major, own.minor);
    const uint16_t sizes[][2] = {
        {abi->plugin_size, own.plugin_size}, {abi->operator_size, own.operator_size},
        {abi->option_size, own.option_size}, {abi->field_size, own.field_size},
        {abi->output_size, own.output_size}, {abi->function_size, own.function_size},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
        if (sizes[i][0] < sizeof(void *) || sizes[i][0] > sizes[i][1])
            return vigil_error_new("its struct sizes do not fit its ABI version; "
                                   "set `.abi = VIGIL_ABI`");
    return nullptr;
}

static void *allocate(GPtrArray *allocations, size_t count, size_t size) {
    void *memory = g_malloc0_n(count, size);
    g_ptr_array_add(allocations, memory);
    return memory;
}

static void *widen(GPtrArray *allocations, const void *foreign, size_t foreign_size, size_t size) {
    return memcpy(allocate(allocations, 1, size), foreign, foreign_size);
}

/* Every row begins with a pointer, which is nullptr in the last. */
static size_t count_rows(const void *table, size_t row_size) {
    size_t count = 0;
    while (table && *(const void *const *)((const char *)table + count * row_size))
        count++;
    return count;
}

static void *widen_table(GPtrArray *allocations, const void *foreign, size_t foreign_size,
                         size_t size) {
    if (!foreign)
        return nullptr;
    size_t count = count_rows(foreign, foreign_size);
    char *table = allocate(allocations, count + 1, size);
    for (size_t i = 0; i < count; i++)
        memcpy(table + i * size, (const char *)foreign + i * foreign_size, foreign_size);
    return table;
}

static const char *operator_fault(const VigilOperator *op) {
    if (!op->process == !op->run)
        return "needs either `process` or `run`";
    if (op->concurrency == VIGIL_STATELESS && (op->tick || op->finish || op->blocking))
        return "is stateless, so it can't be blocking or have `tick` or `finish`";
    if (op->flush && !op->blocking)
        return "has `flush`, so it must be blocking";
    for (const VigilOption *option = op->options; option && option->name; option++)
        if (strcmp(option->name, "operator") == 0 || strcmp(option->name, "from") == 0)
            return "can't have an option named `operator` or `from`";
    return nullptr;
}

static VigilError *import_operators(const VigilAbi *abi, GPtrArray *allocations,
                                    VigilPlugin *plugin) {
    size_t count = count_rows(plugin->operators, sizeof(void *));
    const VigilOperator **operators = allocate(allocations, count + 1, sizeof *operators);
    for (size_t i = 0; i < count; i++) {
        VigilOperator *op =
            widen(allocations, plugin->operators[i], abi->operator_size, sizeof *op);
        op->options = widen_table(allocations, op->options, abi->option_size, own.option_size);
        op->fields = widen_table(allocations, op->fields, abi->field_size, own.field_size);
        op->outputs = widen_table(allocations, op->outputs, abi->output_size, own.output_size);
        if (!op->name || !is_identifier(op->name))
            return vigil_error_new("an operator's name must be letters, digits and _");
        const char *fault = operator_fault(op);
        if (fault)
            return vigil_error_new("the operator '%s' %s", op->name, fault);
        operators[i] = op;
    }
    plugin->operators = operators;
    return nullptr;
}

static VigilError *import_functions(const VigilAbi *abi, GPtrArray *allocations,
                                    VigilPlugin *plugin) {
    size_t count = count_rows(plugin->functions, sizeof(void *));
    const VigilFunction **functions = allocate(allocations, count + 1, sizeof *functions);
    for (size_t i = 0; i < count; i++) {
        functions[i] =
            widen(allocations, plugin->functions[i], abi->function_size, own.function_size);
        if (!functions[i]->name || !is_identifier(functions[i]->name) || !functions[i]->call)
            return vigil_error_new("a function needs `call`, and a name of letters, digits and _");
    }
    plugin->functions = functions;
    return nullptr;
}

VigilError *plugin_import(const VigilPlugin *foreign, GPtrArray *allocations,
                          const VigilPlugin **plugin) {
    const VigilAbi *abi = &foreign->abi;
    VIGIL_TRY(check_version(abi));
    VigilPlugin *copy = widen(allocations, foreign, abi->plugin_size, sizeof *copy);
    if (!copy->name)
        return vigil_error_new("the plugin has no name");
    VIGIL_TRY(import_operators(abi, allocations, copy));
    VIGIL_TRY(import_functions(abi, allocations, copy));
    *plugin = copy;
    return nullptr;
}
