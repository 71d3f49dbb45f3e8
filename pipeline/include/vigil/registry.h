/* The registry: every operator and function that a program can use, built in or loaded. Any
 * thread. Operators, functions and names are borrowed from it. */
#ifndef VIGIL_REGISTRY_H
#define VIGIL_REGISTRY_H

#include <vigil/plugin.h>

VIGIL_BEGIN_DECLS

typedef struct VigilRegistry VigilRegistry;

/* `*registry` is owned. It has the built-ins, the plugins in the folders of VIGIL_PLUGIN_PATH, and
 * those installed with Vigil, which load when first needed. */
VIGIL_API VigilError *vigil_registry_new(VigilRegistry **registry);
VIGIL_API void vigil_registry_free(VigilRegistry *registry);

/* Loads every `.so` in a folder. A wrong version, a missing symbol or a name that is taken is an
 * error. A file that is already loaded is passed over. */
VIGIL_API VigilError *vigil_registry_load_dir(VigilRegistry *registry, const char *folder);

/* Adds operators and functions that are part of this program. `plugin` must outlive the registry.
 */
VIGIL_API VigilError *vigil_registry_add(VigilRegistry *registry, const VigilPlugin *plugin);

/* The error suggests a near name. */
VIGIL_API VigilError *vigil_registry_operator(VigilRegistry *registry, const char *name,
                                              const VigilOperator **found);

/* Borrowed. */
VIGIL_API VigilFunctions *vigil_registry_functions(VigilRegistry *registry);

/* Gives a function a second name. */
VIGIL_API VigilError *vigil_registry_alias(VigilRegistry *registry, const char *alias,
                                           const char *function);

/* Loads all that is installed. `*plugins` is ended by nullptr; the array is owned, for free(). */
VIGIL_API VigilError *vigil_registry_plugins(VigilRegistry *registry, const VigilPlugin ***plugins);

VIGIL_END_DECLS

#endif
