#include "sql/functions.h"

#include <glib.h>

struct VigilFunctions {
    GMutex lock;
    GTree *by_name;
    void (*load_more)(void *data);
    void *data;
};

static int compare_names(const void *a, const void *b, void *unused) {
    return g_ascii_strcasecmp(a, b);
}

VigilFunctions *functions_new(void (*load_more)(void *data), void *data) {
    VigilFunctions *set = g_new0(VigilFunctions, 1);
    g_mutex_init(&set->lock);
    set->by_name = g_tree_new_full(compare_names, nullptr, g_free, nullptr);
    set->load_more = load_more;
    set->data = data;
    return set;
}

void functions_free(VigilFunctions *set) {
    if (!set)
        return;
    g_tree_unref(set->by_name);
    g_mutex_clear(&set->lock);
    g_free(set);
}

VigilError *functions_add(VigilFunctions *set, const char *name, const VigilFunction *function) {
    if (!name || !g_regex_match_simple("^[A-Za-z_][A-Za-z0-9_]{0,63}\\z", name, 0, 0))
        return vigil_error_new("'%s' can't name a function: use up to 64 letters, digits and _",
                               name ? name : "");
    if (!function->call)
        return vigil_error_new("the function '%s' has no `call`", name);
    [[maybe_unused]] g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&set->lock);
    const VigilFunction *existing = g_tree_lookup(set->by_name, name);
    if (existing && existing != function)
        return vigil_error_new("there is already a function '%s'", name);
    g_tree_insert(set->by_name, g_strdup(name), (void *)function);
    return nullptr;
}

const VigilFunction *functions_peek(VigilFunctions *set, const char *name) {
    [[maybe_unused]] g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&set->lock);
    return g_tree_lookup(set->by_name, name);
}

const VigilFunction *functions_find(VigilFunctions *set, const char *name) {
    if (!functions_peek(set, name) && set->load_more)
        set->load_more(set->data);
    return functions_peek(set, name);
}

char **functions_names(VigilFunctions *set) {
    [[maybe_unused]] g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&set->lock);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (GTreeNode *node = g_tree_node_first(set->by_name); node; node = g_tree_node_next(node))
        g_strv_builder_add(names, g_tree_node_key(node));
    return g_strv_builder_end(names);
}
