#ifndef VIGIL_ENGINE_PLUGIN_ABI_H
#define VIGIL_ENGINE_PLUGIN_ABI_H

#include <glib.h>
#include <vigil/plugin.h>

/* Checks `foreign` and copies it into this version's structs, with zero for the members that it was
 * built without. `*plugin` is borrowed from `allocations`, which frees with g_free(). */
VigilError *plugin_import(const VigilPlugin *foreign, GPtrArray *allocations,
                          const VigilPlugin **plugin);

#endif
