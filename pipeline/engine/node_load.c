/* Builds a node tree from libyaml's events. */
#include "core/error.h"
#include "engine/node.h"

#include <glib.h>
#include <string.h>
#include <vigil/autoptr.h>
#include <vigil/log.h>
#include <vigil/text.h>
#include <yaml.h>

enum { MAX_FILE_BYTES = 16 << 20, MAX_DEPTH = 32, MAX_NODES = 1000000 };

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event; /* the current one */
    const char *yaml;
    const char *file;
    const char *folder; /* that paths are relative to; nullptr for the current one */
    Settings settings;
    GHashTable *anchors; /* name to node */
} Loader;

static int current_line(const Loader *loader) {
    return (int)loader->event.start_mark.line + 1;
}

static VigilError *here(const Loader *loader, VigilError *error) {
    return error_locate(error, loader->file, current_line(loader));
}

/* What libyaml's terse complaint usually comes from. */
static const char *syntax_hint(const Loader *loader, size_t line) {
    const char *start = loader->yaml;
    for (const char *end; line && (end = strchr(start, '\n')); line--)
        start = end + 1;
    g_autofree char *text = g_strndup(start, strcspn(start, "\n"));
    if (strstr(loader->yaml, "\u00A0"))
        return "; the file holds no-break spaces, as text pasted from a web page does";
    if (g_str_has_prefix(text, "```"))
        return "; take out the ``` lines";
    if (text[strspn(text, " ")] == '\t')
        return "; indent with spaces, not tabs";
    if (strstr(text, "${") && strstr(loader->parser.problem, "expected ','"))
        return "; inside [ ] or { }, put quotes around ${...}";
    if (strstr(loader->parser.problem, "mapping values"))
        return "; check the indentation, and put quotes around text that holds ': '";
    return "";
}

static VigilError *advance(Loader *loader) {
    yaml_event_delete(&loader->event);
    yaml_parser_t *parser = &loader->parser;
    if (yaml_parser_parse(parser, &loader->event))
        return nullptr;
    size_t line = parser->problem_mark.line;
    VigilError *error =
        vigil_error_new("not valid YAML: %s%s", parser->problem ? parser->problem : "",
                        parser->problem ? syntax_hint(loader, line) : "");
    return error_locate(error, loader->file, (int)line + 1);
}

static char *resolve_path(const Loader *loader, const char *text, bool from_outside) {
    if (g_str_has_prefix(text, "~/"))
        return g_build_filename(g_get_home_dir(), text + 2, nullptr);
    bool is_url = strstr(text, "://") || g_str_has_prefix(text, "gst:");
    if (!loader->folder || from_outside || is_url || g_path_is_absolute(text) || !*text ||
        strcmp(text, "-") == 0)
        return nullptr;
    return g_build_filename(loader->folder, text, nullptr);
}

static VigilError *load_scalar(Loader *loader, bool is_key, VigilNode **node) {
    static const char *const null_words[] = {"", "~", "null", "Null", "NULL", nullptr};
    const char *written = (const char *)loader->event.data.scalar.value;
    if (!is_key && loader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
        g_strv_contains(null_words, written)) {
        *node = node_new(VIGIL_NODE_NULL, loader->file, current_line(loader));
        return nullptr;
    }
    Substituted value = {};
    VIGIL_TRY(here(loader, substitute(written, &loader->settings, &value)));
    *node = node_new(VIGIL_NODE_SCALAR, loader->file, current_line(loader));
    (*node)->text = value.text;
    (*node)->path = resolve_path(loader, value.text, value.from_outside);
    (*node)->is_unset = value.is_unset;
    g_ptr_array_add((*node)->texts, value.text);
    return nullptr;
}

static VigilError *append(VigilNode *parent, const VigilNode *key, const VigilNode *item) {
    g_assert(item);
    parent->is_unset |= item->is_unset;
    parent->size += item->size;
    if (parent->size > MAX_NODES)
        return vigil_node_blame(parent, vigil_error_new("more than %d values", MAX_NODES));
    g_ptr_array_add(parent->items, node_ref(item));
    if (key)
        g_ptr_array_add(parent->keys, node_ref(key));
    else
        g_ptr_array_add(parent->texts, item->text);
    return nullptr;
}

static VigilError *load_node(Loader *loader, int depth, bool is_key, VigilNode **node);

static VigilError *load_list(Loader *loader, int depth, VigilNode *list) {
    for (;;) {
        VIGIL_TRY(advance(loader));
        if (loader->event.type == YAML_SEQUENCE_END_EVENT)
            return nullptr;
        g_autoptr(VigilNode) item = nullptr;
        VIGIL_TRY(load_node(loader, depth + 1, false, &item));
        VIGIL_TRY(append(list, nullptr, item));
    }
}

/* YAML's `<<: *defaults`: adds the entries whose keys the map does not have itself. */
static VigilError *merge_defaults(VigilNode *map, const VigilNode *defaults, GHashTable *seen) {
    if (defaults->kind != VIGIL_NODE_MAP)
        return vigil_node_blame(defaults, vigil_error_new("<< needs one map"));
    for (guint i = 0; i < defaults->keys->len; i++) {
        const VigilNode *key = defaults->keys->pdata[i];
        if (!g_hash_table_contains(seen, key->text))
            VIGIL_TRY(append(map, key, defaults->items->pdata[i]));
    }
    return nullptr;
}

static VigilError *load_map(Loader *loader, int depth, VigilNode *map) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autoptr(VigilNode) defaults = nullptr;
    for (;;) {
        VIGIL_TRY(advance(loader));
        if (loader->event.type == YAML_MAPPING_END_EVENT)
            return defaults ? merge_defaults(map, defaults, seen) : nullptr;
        g_autoptr(VigilNode) key = nullptr;
        g_autoptr(VigilNode) value = nullptr;
        VIGIL_TRY(load_node(loader, depth + 1, true, &key));
        if (!key || !key->text)
            return vigil_node_blame(key, vigil_error_new("a key must be plain text"));
        if (!g_hash_table_add(seen, g_strdup(key->text)))
            return vigil_node_blame(key, vigil_error_new("'%s' is given twice", key->text));
        VIGIL_TRY(advance(loader));
        VIGIL_TRY(load_node(loader, depth + 1, false, &value));
        if (strcmp(key->text, "<<") == 0)
            defaults = g_steal_pointer(&value);
        else
            VIGIL_TRY(append(map, key, value));
    }
}

/* Loads the node that the current event begins. `*node` is owned even after a failure. */
static VigilError *load_node(Loader *loader, int depth, bool is_key, VigilNode **node) {
    if (depth > MAX_DEPTH)
        return here(loader, vigil_error_new("nested more than %d deep", MAX_DEPTH));
    const yaml_event_t *event = &loader->event;
    g_autofree char *anchor = nullptr;
    if (event->type == YAML_ALIAS_EVENT) {
        const VigilNode *known = g_hash_table_lookup(loader->anchors, event->data.alias.anchor);
        if (!known)
            return here(loader, vigil_error_new("no anchor &%s above", event->data.alias.anchor));
        *node = node_ref(known);
    } else if (event->type == YAML_SCALAR_EVENT) {
        anchor = g_strdup((char *)event->data.scalar.anchor);
        VIGIL_TRY(load_scalar(loader, is_key, node));
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        anchor = g_strdup((char *)event->data.sequence_start.anchor);
        *node = node_new(VIGIL_NODE_LIST, loader->file, current_line(loader));
        VIGIL_TRY(load_list(loader, depth, *node));
    } else {
        anchor = g_strdup((char *)event->data.mapping_start.anchor);
        *node = node_new(VIGIL_NODE_MAP, loader->file, current_line(loader));
        VIGIL_TRY(load_map(loader, depth, *node));
    }
    if (anchor)
        g_hash_table_insert(loader->anchors, g_steal_pointer(&anchor), node_ref(*node));
    return nullptr;
}

static VigilError *load_document(Loader *loader, VigilNode **root) {
    VIGIL_TRY(advance(loader)); /* the stream starts */
    VIGIL_TRY(advance(loader));
    if (loader->event.type == YAML_STREAM_END_EVENT) {
        *root = node_new(VIGIL_NODE_NULL, loader->file, 1);
        return nullptr;
    }
    VIGIL_TRY(advance(loader));
    VIGIL_TRY(load_node(loader, 1, false, root));
    VIGIL_TRY(advance(loader)); /* the document ends */
    VIGIL_TRY(advance(loader));
    if (loader->event.type != YAML_STREAM_END_EVENT)
        return here(loader, vigil_error_new("a second document begins here; a file holds one"));
    return nullptr;
}

static void warn_of_unused(const Loader *loader) {
    for (const char *const *given = loader->settings.given; given && *given; given++)
        if (!g_hash_table_contains(loader->settings.used, *given))
            vigil_log(VIGIL_LOG_WARNING, "%s has no ${%.*s}, so that setting does nothing",
                      loader->file, (int)strcspn(*given, "="), *given);
}

static VigilError *load(const char *name, const char *folder, const char *yaml, Settings settings,
                        VigilNode **node) {
    g_autoptr(GHashTable) used = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GHashTable) anchors =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)vigil_node_free);
    Loader loader = {.yaml = yaml,
                     .file = g_intern_string(name),
                     .folder = folder,
                     .settings = {settings.given, settings.mode, used},
                     .anchors = anchors};
    yaml_parser_initialize(&loader.parser);
    yaml_parser_set_input_string(&loader.parser, (const unsigned char *)yaml, strlen(yaml));
    g_autoptr(VigilNode) root = nullptr;
    VigilError *error = load_document(&loader, &root);
    yaml_event_delete(&loader.event);
    yaml_parser_delete(&loader.parser);
    VIGIL_TRY(error);
    if (settings.mode != VIGIL_LOAD_SEALED)
        warn_of_unused(&loader);
    *node = g_steal_pointer(&root);
    return nullptr;
}

VigilError *vigil_node_parse(const char *name, const char *yaml, const char *const *settings,
                             VigilNode **node) {
    return load(name, nullptr, yaml, (Settings){settings}, node);
}

VigilError *vigil_node_load_as(VigilLoadMode mode, const char *path, const char *const *settings,
                               VigilNode **node) {
    g_autofree char *yaml = nullptr;
    VIGIL_TRY(vigil_text_load(path, MAX_FILE_BYTES, &yaml, nullptr));
    g_autofree char *folder = g_path_get_dirname(path);
    return load(path, strcmp(folder, ".") == 0 ? nullptr : folder, yaml, (Settings){settings, mode},
                node);
}

VigilError *vigil_node_load(const char *path, const char *const *settings, VigilNode **node) {
    return vigil_node_load_as(VIGIL_LOAD_USUAL, path, settings, node);
}
