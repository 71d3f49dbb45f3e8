#include "vetting.h"

#include <glib.h>
#include <string.h>

static VigilError *needs_trust(const VigilNode *node, const char *what) {
    return vigil_node_blame(
        node, vigil_error_new("%s needs a signed push, and a node started with --trust", what));
}

static bool is_inside(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
}

static bool leads_outside(const char *path, const VigilNodeSettings *settings) {
    g_auto(GStrv) steps = g_strsplit(path, "/", -1);
    return g_strv_contains((const char *const *)steps, "..") ||
           (g_path_is_absolute(path) && !is_inside(path, settings->folder) &&
            !is_inside(path, settings->archive));
}

/* Any text could be a path to some operator, so all are checked as one, but for a camera's. */
static VigilError *check_texts(const VigilNode *node, const VigilNodeSettings *settings,
                               bool is_camera) {
    const char *text = vigil_node_text(node);
    for (int i = 0; !text && i < vigil_node_count(node); i++)
        VIGIL_TRY(check_texts(vigil_node_at(node, i), settings, is_camera));
    /* It can follow a camera's name, and a launch line can load and write anything. */
    if (text && strstr(text, "gst:"))
        return needs_trust(node, "a gst: source");
    if (text && !is_camera && leads_outside(vigil_node_path(node), settings))
        return needs_trust(node, "a path outside the node's folders");
    return nullptr;
}

static VigilError *check(const VigilNode *config, const VigilNodeSettings *settings) {
    const VigilNode *plugin_dirs = vigil_node_option(config, "plugin_dirs");
    if (plugin_dirs)
        return needs_trust(plugin_dirs, "`plugin_dirs`");
    const VigilNode *stages = vigil_node_option(config, "stages");
    for (int i = 0; vigil_node_key(stages, i); i++) {
        const VigilNode *stage = vigil_node_at(stages, i);
        const char *named = vigil_node_text(vigil_node_option(stage, "operator"));
        const char *op = named ? named : vigil_node_key(stages, i);
        if (g_ascii_strcasecmp(op, "exec") == 0)
            return needs_trust(stage, "`exec`");
        VIGIL_TRY(check_texts(stage, settings, g_ascii_strcasecmp(op, "camera") == 0));
    }
    return nullptr;
}

VigilError *load_unsigned(const char *path, const VigilNodeSettings *node, VigilNode **config) {
    g_autofree char *name = g_strconcat("VIGIL_NODE=", node->name, nullptr);
    g_autofree char *archive = g_strconcat("VIGIL_ARCHIVE=", node->archive, nullptr);
    VIGIL_TRY(vigil_node_load_as(VIGIL_LOAD_SEALED, path, (const char *[]){name, archive, nullptr},
                                 config));
    VigilError *error = check(*config, node);
    if (error)
        vigil_node_free(*config);
    return error;
}
