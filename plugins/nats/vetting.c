#include "vetting.h"

#include <glib.h>
#include <string.h>

static VigilError *needs_trust(const VigilNode *node, const char *what) {
    return vigil_node_blame(
        node, vigil_error_new("%s needs a signed push, and a node started with --trust", what));
}

/* `gst:` can follow a camera's name, and a launch line can load and write anything. */
static VigilError *check_texts(const VigilNode *node) {
    const char *text = vigil_node_text(node);
    if (text)
        return strstr(text, "gst:") ? needs_trust(node, "a gst: source") : NULL;
    for (int i = 0; i < vigil_node_count(node); i++)
        VIGIL_TRY(check_texts(vigil_node_at(node, i)));
    return NULL;
}

static bool is_inside(const char *path, const char *folder) {
    g_autofree char *full = g_canonicalize_filename(path, NULL);
    size_t length = strlen(folder);
    return strncmp(full, folder, length) == 0 && (full[length] == '/' || !full[length]);
}

static VigilError *check_stage(const char *name, const VigilNode *stage, VigilRegistry *registry,
                               const VigilNodeSettings *node) {
    const char *named = vigil_node_text(vigil_node_option(stage, "operator"));
    const VigilOperator *op;
    VIGIL_TRY(
        vigil_node_blame(stage, vigil_registry_operator(registry, named ? named : name, &op)));
    if (strcmp(op->name, "exec") == 0)
        return needs_trust(stage, "`exec`");
    for (const VigilOption *option = op->options; op->sink && option && option->name; option++) {
        const VigilNode *value = vigil_node_option(stage, option->name);
        bool names_files = option->kind == VIGIL_KIND_PATH || strcmp(op->name, "web") == 0;
        for (int i = 0; names_files && i < vigil_node_count(value); i++) {
            const char *path = vigil_node_path(vigil_node_at(value, i));
            if (path && *path && !is_inside(path, node->folder) && !is_inside(path, node->archive))
                return needs_trust(value, "a path outside the node's folders");
        }
    }
    return NULL;
}

VigilError *vet_unsigned(const VigilNode *config, VigilRegistry *registry,
                         const VigilNodeSettings *node) {
    const VigilNode *plugin_dirs = vigil_node_option(config, "plugin_dirs");
    if (plugin_dirs)
        return needs_trust(plugin_dirs, "`plugin_dirs`");
    VIGIL_TRY(check_texts(config));
    const VigilNode *stages = vigil_node_option(config, "stages");
    for (int i = 0; vigil_node_key(stages, i); i++)
        VIGIL_TRY(check_stage(vigil_node_key(stages, i), vigil_node_at(stages, i), registry, node));
    return NULL;
}
