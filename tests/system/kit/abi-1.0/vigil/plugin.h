/* Plugins: a shared module that exports one constant, `vigil_plugin`. It is checked before any of
 * its hooks runs, and is never unloaded. */
#ifndef VIGIL_PLUGIN_H
#define VIGIL_PLUGIN_H

#include <vigil/function.h>
#include <vigil/operator.h>

VIGIL_BEGIN_DECLS

/* The sizes of the structs that the plugin was built with, so that they can grow at their ends. */
typedef struct {
    uint16_t major, minor;
    uint16_t plugin_size, operator_size, option_size, field_size, output_size, function_size;
} VigilAbi;

#define VIGIL_ABI                                                                                  \
    {VIGIL_ABI_MAJOR,     VIGIL_ABI_MINOR,        sizeof(VigilPlugin),     sizeof(VigilOperator),  \
     sizeof(VigilOption), sizeof(VigilFieldSpec), sizeof(VigilOutputSpec), sizeof(VigilFunction)}

typedef struct {
    VigilAbi abi; /* always VIGIL_ABI */
    const char *name;
    const VigilOperator *const *operators; /* ended by NULL; may be NULL */
    const VigilFunction *const *functions; /* likewise */
} VigilPlugin;

/* Each plugin defines this. */
VIGIL_API extern const VigilPlugin vigil_plugin;

VIGIL_END_DECLS

#endif
