/* The registry, and the loader that fills it. */
#include "core/schema.h"
#include "core/suggest.h"
#include "engine/plugin_abi.h"
#include "sql/functions.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <vigil/registry.h>
#include <vigil/text.h>

extern const VigilPlugin vigil_builtins; /* linked in from operators/ */

struct VigilRegistry {
    pthread_mutex_t lock; /* recursive: looking a function up may load plugins */
    GPtrArray *plugins;
    GPtrArray *modules;  /* dlopen() handles, to know a file that is reached twice */
    GPtrArray *unloaded; /* paths of installed plugins; their libraries cost time and memory */
    GPtrArray *allocations;
    VigilFunctions *functions;
};

char *vigil_data_path(const char *name) {
    Dl_info library;
    dladdr(&vigil_builtins, &library);
    g_autofree char *folder = g_path_get_dirname(library.dli_fname);
    return g_build_filename(folder, PLUGIN_FOLDER, name, nullptr);
}

static const VigilOperator *find_operator(const VigilRegistry *registry, const char *name,
                                          const char **owner) {
    for (guint i = 0; i < registry->plugins->len; i++) {
        const VigilPlugin *plugin = registry->plugins->pdata[i];
        *owner = plugin->name;
        for (const VigilOperator *const *op = plugin->operators; *op; op++)
            if (g_ascii_strcasecmp((*op)->name, name) == 0)
                return *op;
    }
    return nullptr;
}

static VigilError *add_plugin(VigilRegistry *registry, const VigilPlugin *foreign) {
    const VigilPlugin *plugin = nullptr;
    VIGIL_TRY(plugin_import(foreign, registry->allocations, &plugin));
    for (const VigilOperator *const *op = plugin->operators; *op; op++) {
        const char *owner = nullptr;
        bool taken = find_operator(registry, (*op)->name, &owner);
        for (const VigilOperator *const *own = plugin->operators; !taken && own < op; own++) {
            taken = g_ascii_strcasecmp((*own)->name, (*op)->name) == 0;
            owner = plugin->name;
        }
        if (taken)
            return vigil_error_new("the operator name '%s' is already taken, by the plugin '%s'",
                                   (*op)->name, owner);
    }
    for (const VigilFunction *const *function = plugin->functions; *function; function++)
        VIGIL_TRY(functions_add(registry->functions, (*function)->name, *function));
    g_ptr_array_add(registry->plugins, (void *)plugin);
    return nullptr;
}

static VigilError *load_module(VigilRegistry *registry, const char *path) {
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!module)
        return vigil_error_new("the plugin does not load: %s", dlerror()); /* names the file */
    if (g_ptr_array_find(registry->modules, module, nullptr))
        return nullptr;
    const VigilPlugin *plugin = dlsym(module, "vigil_plugin");
    if (!plugin)
        return vigil_error_new("%s: not a plugin: it has no symbol `vigil_plugin`", path);
    VIGIL_TRY(vigil_error_prefix(add_plugin(registry, plugin), "%s", path));
    g_ptr_array_add(registry->modules, module);
    return nullptr;
}

/* Adds each NAME.so and NAME/NAME.so in `folder` to `paths`. */
static VigilError *list_modules(const char *folder, GPtrArray *paths) {
    g_autoptr(GError) failure = nullptr;
    g_autoptr(GDir) entries = g_dir_open(folder, 0, &failure);
    if (!entries)
        return vigil_error_new("plugins: %s", failure->message);
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_str_has_suffix(name, ".so")
                                    ? g_build_filename(folder, name, nullptr)
                                    : g_strdup_printf("%s/%s/%s.so", folder, name, name);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    g_ptr_array_sort(paths, vigil_text_order);
    return nullptr;
}

/* Loads the installed plugins whose name is part of `wanted`, as "plates" is of "find_plates", or
 * all for nullptr. A broken one is only a warning, since the job may not need it. */
static void load_installed(VigilRegistry *registry, const char *wanted) {
    pthread_mutex_lock(&registry->lock);
    for (guint i = 0; i < registry->unloaded->len;) {
        g_autofree char *name = g_path_get_basename(registry->unloaded->pdata[i]);
        name[strlen(name) - strlen(".so")] = '\0';
        if (wanted && !strstr(wanted, name)) {
            i++;
            continue;
        }
        g_autofree char *path = g_ptr_array_steal_index(registry->unloaded, i);
        VigilError *error = load_module(registry, path);
        if (error)
            vigil_log(VIGIL_LOG_WARNING, "%s", vigil_error_message(error));
        vigil_error_free(error);
    }
    pthread_mutex_unlock(&registry->lock);
}

static void load_all_installed(void *registry) {
    load_installed(registry, nullptr);
}

VigilError *vigil_registry_load_dir(VigilRegistry *registry, const char *folder) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    VIGIL_TRY(list_modules(folder, paths));
    if (!paths->len)
        vigil_log(VIGIL_LOG_WARNING, "%s holds no plugin (no .so file)", folder);
    pthread_mutex_lock(&registry->lock);
    load_all_installed(registry); /* so that a name that one of them has is refused now */
    VigilError *error = nullptr;
    for (guint i = 0; i < paths->len && !error; i++)
        error = load_module(registry, paths->pdata[i]);
    pthread_mutex_unlock(&registry->lock);
    return error;
}

VigilError *vigil_registry_add(VigilRegistry *registry, const VigilPlugin *plugin) {
    pthread_mutex_lock(&registry->lock);
    VigilError *error = add_plugin(registry, plugin);
    pthread_mutex_unlock(&registry->lock);
    return error;
}

static VigilError *fill(VigilRegistry *registry) {
    VIGIL_TRY(add_plugin(registry, &vigil_builtins));
    g_autofree char *installed = vigil_data_path("");
    if (g_file_test(installed, G_FILE_TEST_IS_DIR))
        VIGIL_TRY(list_modules(installed, registry->unloaded));
    const char *search_path = g_getenv("VIGIL_PLUGIN_PATH");
    g_auto(GStrv) folders = g_strsplit(search_path ? search_path : "", ":", -1);
    for (char **folder = folders; *folder; folder++)
        if (**folder) /* unlike in PATH, an empty entry is not the current folder */
            VIGIL_TRY(vigil_error_prefix(vigil_registry_load_dir(registry, *folder),
                                         "VIGIL_PLUGIN_PATH"));
    return nullptr;
}

VigilError *vigil_registry_new(VigilRegistry **result) {
    VigilRegistry *registry = g_new(VigilRegistry, 1);
    *registry = (VigilRegistry){
        .lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
        .plugins = g_ptr_array_new(),
        .modules = g_ptr_array_new(),
        .unloaded = g_ptr_array_new_with_free_func(g_free),
        .allocations = g_ptr_array_new_with_free_func(g_free),
        .functions = functions_new(load_all_installed, registry),
    };
    VigilError *error = fill(registry);
    if (error)
        vigil_registry_free(registry);
    else
        *result = registry;
    return error;
}

void vigil_registry_free(VigilRegistry *registry) {
    if (!registry)
        return;
    functions_free(registry->functions);
    g_ptr_array_unref(registry->plugins);
    g_ptr_array_unref(registry->modules);
    g_ptr_array_unref(registry->unloaded);
    g_ptr_array_unref(registry->allocations);
    g_free(registry);
}

static VigilError *unknown_operator(const VigilRegistry *registry, const char *name) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < registry->plugins->len; i++) {
        const VigilPlugin *plugin = registry->plugins->pdata[i];
        for (const VigilOperator *const *op = plugin->operators; *op; op++)
            g_ptr_array_add(names, (void *)(*op)->name);
    }
    g_ptr_array_sort(names, vigil_text_order);
    g_autofree char *hint = suggest(name, names, "the operators are");
    return vigil_error_new("no operator '%s'; %s", name, hint);
}

VigilError *vigil_registry_operator(VigilRegistry *registry, const char *name,
                                    const VigilOperator **found) {
    const char *owner;
    pthread_mutex_lock(&registry->lock);
    if (!find_operator(registry, name, &owner))
        load_installed(registry, name);
    if (!find_operator(registry, name, &owner))
        load_all_installed(registry);
    *found = find_operator(registry, name, &owner);
    VigilError *error = *found ? nullptr : unknown_operator(registry, name);
    pthread_mutex_unlock(&registry->lock);
    return error;
}

VigilFunctions *vigil_registry_functions(VigilRegistry *registry) {
    return registry->functions;
}

VigilError *vigil_registry_alias(VigilRegistry *registry, const char *alias, const char *function) {
    if (!is_identifier(alias))
        return vigil_error_new("'%s' can't be an alias; use letters, digits and _", alias);
    const VigilFunction *found = functions_find(registry->functions, function);
    if (!found)
        return vigil_error_new("no function '%s'; `vigil inspect` lists them", function);
    return functions_add(registry->functions, alias, found);
}

VigilError *vigil_registry_plugins(VigilRegistry *registry, const VigilPlugin ***plugins) {
    pthread_mutex_lock(&registry->lock);
    load_all_installed(registry);
    *plugins = g_new0(const VigilPlugin *, registry->plugins->len + 1);
    memcpy(*plugins, registry->plugins->pdata, registry->plugins->len * sizeof **plugins);
    pthread_mutex_unlock(&registry->lock);
    return nullptr;
}
