#include "engine/node.h"
#include "core/error.h"

#include <stdatomic.h>
#include <string.h>

static void free_item(void *node) {
    vigil_node_free(node);
}

VigilNode *node_new(VigilNodeKind kind, const char *file, int line) {
    VigilNode *node = g_atomic_rc_box_new0(VigilNode);
    *node = (VigilNode){.kind = kind, .file = file, .line = line, .size = 1};
    if (kind == VIGIL_NODE_LIST || kind == VIGIL_NODE_MAP)
        node->items = g_ptr_array_new_with_free_func(free_item);
    if (kind == VIGIL_NODE_MAP)
        node->keys = g_ptr_array_new_with_free_func(free_item);
    if (kind == VIGIL_NODE_LIST || kind == VIGIL_NODE_SCALAR)
        node->texts = g_ptr_array_new_null_terminated(1, nullptr, true);
    return node;
}

VigilNode *node_ref(const VigilNode *node) {
    return g_atomic_rc_box_acquire((VigilNode *)node);
}

static void clear(void *data) {
    VigilNode *node = data;
    g_free(node->text);
    g_free(node->path);
    g_clear_pointer(&node->items, g_ptr_array_unref);
    g_clear_pointer(&node->keys, g_ptr_array_unref);
    g_clear_pointer(&node->texts, g_ptr_array_unref);
}

void vigil_node_free(VigilNode *node) {
    if (node)
        g_atomic_rc_box_release_full(node, clear);
}

VigilNodeKind vigil_node_kind(const VigilNode *node) {
    return node ? node->kind : VIGIL_NODE_NULL;
}

int vigil_node_count(const VigilNode *node) {
    if (node && node->items)
        return (int)node->items->len;
    return vigil_node_kind(node) == VIGIL_NODE_SCALAR;
}

const VigilNode *vigil_node_at(const VigilNode *node, int index) {
    if (!node || index < 0 || index >= vigil_node_count(node))
        return nullptr;
    return node->items ? node->items->pdata[index] : node;
}

const char *vigil_node_key(const VigilNode *node, int index) {
    return vigil_node_at(node, index) && node->keys ? vigil_node_text(node->keys->pdata[index])
                                                    : nullptr;
}

const VigilNode *vigil_node_get(const VigilNode *node, const char *key) {
    for (int i = 0; vigil_node_key(node, i); i++)
        if (strcmp(vigil_node_key(node, i), key) == 0)
            return vigil_node_at(node, i);
    return nullptr;
}

const char *vigil_node_text(const VigilNode *node) {
    return node ? node->text : nullptr;
}

const char *vigil_node_path(const VigilNode *node) {
    return node && node->path ? node->path : vigil_node_text(node);
}

VigilError *vigil_node_blame(const VigilNode *node, VigilError *error) {
    return node ? error_locate(error, node->file, node->line) : error;
}

bool node_equal(const VigilNode *a, const VigilNode *b) {
    if (vigil_node_kind(a) != vigil_node_kind(b) || vigil_node_count(a) != vigil_node_count(b))
        return false;
    if (vigil_node_kind(a) == VIGIL_NODE_SCALAR)
        return strcmp(vigil_node_path(a), vigil_node_path(b)) == 0;
    for (int i = 0; i < vigil_node_count(a); i++)
        if (g_strcmp0(vigil_node_key(a, i), vigil_node_key(b, i)) != 0 ||
            !node_equal(vigil_node_at(a, i), vigil_node_at(b, i)))
            return false;
    return true;
}
