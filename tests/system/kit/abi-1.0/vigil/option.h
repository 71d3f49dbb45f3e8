/* Options: one table fills an operator's state from YAML, checks it and documents it.
 * A node never changes once loaded, so any thread may read it. */
#ifndef VIGIL_OPTION_H
#define VIGIL_OPTION_H

#include <vigil/error.h>

VIGIL_BEGIN_DECLS

/* A piece of YAML, with `${name}` already replaced. */
typedef struct VigilNode VigilNode;

/* Each kind names the C type of the member that it fills. */
typedef enum {
    VIGIL_KIND_BOOL = 1, /* bool */
    VIGIL_KIND_INT,      /* int64_t */
    VIGIL_KIND_DOUBLE,   /* double */
    VIGIL_KIND_DURATION, /* double, seconds */
    VIGIL_KIND_SIZE,     /* int64_t, bytes */
    VIGIL_KIND_CHOICE,   /* int: the place in `choices` */
    VIGIL_KIND_TEXT,     /* const char * */
    VIGIL_KIND_SECRET,   /* const char *, kept out of all messages */
    VIGIL_KIND_PATH,     /* const char *: see vigil_node_path() */
    VIGIL_KIND_LIST,     /* const char *const *, ended by NULL; one value counts as a list */
    VIGIL_KIND_NODE,     /* const VigilNode *: YAML of any shape */
} VigilOptionKind;

/* A table of options ends with {0}. Text, lists and nodes belong to the config. */
typedef struct {
    const char *name;
    VigilOptionKind kind;
    size_t offset;
    double number;    /* the default of a number, bool or choice */
    const char *text; /* the default of a text; may be NULL */
    const char *help;
    double min, max; /* unchecked when both are 0; `min` alone sets no maximum; a default may lie
                        outside them */
    const char *const *choices; /* ended by NULL */
    bool required;
} VigilOption;

/* Each begins a row: {VIGIL_OPTION_DOUBLE(Dark, below, 16), .max = 255, .help = "..."}. The option
 * has the member's name, and a member of the wrong type does not compile. */
#define VIGIL_MEMBER(State, member, Type)                                                          \
    _Generic(((State *)0)->member, Type: offsetof(State, member))
#define VIGIL_OPTION(State, member, KIND, Type)                                                    \
    .name = #member, .kind = VIGIL_KIND_##KIND, .offset = VIGIL_MEMBER(State, member, Type)
#define VIGIL_OPTION_BOOL(S, m, value) VIGIL_OPTION(S, m, BOOL, bool), .number = (value)
#define VIGIL_OPTION_INT(S, m, value) VIGIL_OPTION(S, m, INT, int64_t), .number = (value)
#define VIGIL_OPTION_DOUBLE(S, m, value) VIGIL_OPTION(S, m, DOUBLE, double), .number = (value)
#define VIGIL_OPTION_DURATION(S, m, value) VIGIL_OPTION(S, m, DURATION, double), .number = (value)
#define VIGIL_OPTION_SIZE(S, m, value) VIGIL_OPTION(S, m, SIZE, int64_t), .number = (value)
#define VIGIL_OPTION_CHOICE(S, m, names) VIGIL_OPTION(S, m, CHOICE, int), .choices = (names)
#define VIGIL_OPTION_TEXT(S, m, value) VIGIL_OPTION(S, m, TEXT, const char *), .text = (value)
#define VIGIL_OPTION_SECRET(S, m) VIGIL_OPTION(S, m, SECRET, const char *)
#define VIGIL_OPTION_PATH(S, m) VIGIL_OPTION(S, m, PATH, const char *)
#define VIGIL_OPTION_LIST(S, m) VIGIL_OPTION(S, m, LIST, const char *const *)
#define VIGIL_OPTION_NODE(S, m) VIGIL_OPTION(S, m, NODE, const VigilNode *)

typedef enum { VIGIL_NODE_NULL, VIGIL_NODE_SCALAR, VIGIL_NODE_LIST, VIGIL_NODE_MAP } VigilNodeKind;

/* `*node` is owned. `settings` are "NAME=VALUE" texts ended by NULL, or NULL for none; `${NAME}`
 * takes one of them, else the environment, else the default in `${NAME:-default}`. */
VIGIL_API VigilError *vigil_node_load(const char *path, const char *const *settings,
                                      VigilNode **node);

typedef enum {
    VIGIL_LOAD_USUAL,
    VIGIL_LOAD_SEALED,   /* the file is not trusted with the environment's secrets */
    VIGIL_LOAD_TO_CHECK, /* a `${NAME}` with no value is a warning; its stage is not set up or run
                          */
} VigilLoadMode;

VIGIL_API VigilError *vigil_node_load_as(VigilLoadMode mode, const char *path,
                                         const char *const *settings, VigilNode **node);

/* As vigil_node_load(), from text. `name` stands for the file in errors; with an empty one they
 * give no place, which suits text that a program wrote. */
VIGIL_API VigilError *vigil_node_parse(const char *name, const char *yaml,
                                       const char *const *settings, VigilNode **node);
VIGIL_API void vigil_node_free(VigilNode *node);

/* The calls below accept NULL as a null node. Their nodes and texts are borrowed from the root. */
VIGIL_API VigilNodeKind vigil_node_kind(const VigilNode *node);

/* Entries of a list or map. A scalar counts as a list of itself. */
VIGIL_API int vigil_node_count(const VigilNode *node);
VIGIL_API const VigilNode *vigil_node_at(const VigilNode *node, int index);
VIGIL_API const char *vigil_node_key(const VigilNode *node, int index);

/* NULL if `node` is not a map with that key. */
VIGIL_API const VigilNode *vigil_node_get(const VigilNode *node, const char *key);

/* The same for an option, whose case does not matter, nor `-` for `_`. */
VIGIL_API const VigilNode *vigil_node_option(const VigilNode *node, const char *option);

/* NULL unless `node` is a scalar. */
VIGIL_API const char *vigil_node_text(const VigilNode *node);

/* A scalar as a path. One written in a file is relative to that file; one that came from a setting
 * or the environment is relative to the current folder. URLs and `-` stay as they are. */
VIGIL_API const char *vigil_node_path(const VigilNode *node);

/* Fills `target` from a map, defaults included. Unknown keys and bad values are errors. */
VIGIL_API VigilError *vigil_node_bind(const VigilNode *node, const VigilOption *options,
                                      void *target);

/* Takes `error` and returns it pointing at the file and line of `node`, unless it already points at
 * one. NULL stays NULL. */
VIGIL_API VIGIL_MUST_CHECK VigilError *vigil_node_blame(const VigilNode *node, VigilError *error);

VIGIL_END_DECLS

#endif
