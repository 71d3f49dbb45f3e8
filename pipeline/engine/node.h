/* The YAML tree behind VigilNode. */
#ifndef VIGIL_ENGINE_NODE_H
#define VIGIL_ENGINE_NODE_H

#include <glib.h>
#include <vigil/option.h>

struct VigilNode {
    VigilNodeKind kind;
    const char *file; /* interned */
    int line;
    size_t size;      /* nodes in it, counting an alias in full each time */
    char *text;       /* of a scalar */
    char *path;       /* of a scalar, where it differs from `text` */
    bool is_unset;    /* it, or one within it, lacks a setting and is loaded only to be checked */
    GPtrArray *items; /* of a list or map */
    GPtrArray *keys;  /* of a map: scalars, for their lines */
    GPtrArray *texts; /* of a scalar or list, ended by nullptr */
};

/* Nodes are counted, since aliases share them and a stage outlives a reloaded config. */
VigilNode *node_new(VigilNodeKind kind, const char *file, int line);
VigilNode *node_ref(const VigilNode *node);

/* Whether both say the same, wherever they say it. */
bool node_equal(const VigilNode *a, const VigilNode *b);

/* Whether a typed key names an option: case does not matter, nor `-` for `_`. */
bool names_option(const char *key, const char *option);

/* As vigil_node_bind(), passing over the keys in `ignored`, which ends with nullptr. */
VigilError *node_bind_except(const VigilNode *node, const VigilOption *options,
                             const char *const *ignored, void *target);

typedef struct {
    const char *const *given; /* "NAME=VALUE" */
    VigilLoadMode mode;
    GHashTable *used; /* the entries of `given` that were asked for */
} Settings;

typedef struct {
    char *text;        /* owned */
    bool from_outside; /* it begins with a value that the file did not supply */
    bool is_unset;
} Substituted;

/* Replaces each `${...}` in `text`. */
VigilError *substitute(const char *text, Settings *settings, Substituted *result);

#endif
