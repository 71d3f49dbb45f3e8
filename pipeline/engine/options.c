/* Fills a struct from a YAML map, as a table of options describes it. */
#include "core/suggest.h"
#include "engine/node.h"

#include <string.h>
#include <vigil/log.h>
#include <vigil/value.h>

bool names_option(const char *key, const char *option) {
    for (; *key && *option; key++, option++)
        if (g_ascii_tolower(*key) != g_ascii_tolower(*option) && !(*key == '-' && *option == '_'))
            return false;
    return *key == *option;
}

const VigilNode *vigil_node_option(const VigilNode *node, const char *option) {
    for (int i = 0; vigil_node_key(node, i); i++)
        if (names_option(vigil_node_key(node, i), option))
            return vigil_node_at(node, i);
    return nullptr;
}

static void store_number(const VigilOption *option, void *member, double number) {
    if (option->kind == VIGIL_KIND_BOOL)
        *(bool *)member = number != 0;
    else if (option->kind == VIGIL_KIND_CHOICE)
        *(int *)member = (int)number;
    else if (option->kind == VIGIL_KIND_INT || option->kind == VIGIL_KIND_SIZE)
        *(int64_t *)member = (int64_t)number;
    else
        *(double *)member = number;
}

static VigilError *check_range(const VigilOption *option, const char *text, double number) {
    bool has_max = option->max > option->min; /* a row may give only `min` */
    if ((!option->min && !option->max) ||
        (number >= option->min && (!has_max || number <= option->max)))
        return nullptr;
    if (has_max)
        return vigil_error_new("%s is not between %.15g and %.15g", text, option->min, option->max);
    return vigil_error_new("%s is less than %.15g", text, option->min);
}

static VigilError *bind_choice(const VigilOption *option, const char *text, int *member) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (*member = 0; option->choices[*member]; (*member)++) {
        if (names_option(text, option->choices[*member]))
            return nullptr;
        g_ptr_array_add(names, (void *)option->choices[*member]);
    }
    g_autofree char *hint = suggest(text, names, "choose from");
    return vigil_error_new("'%s' is not a choice; %s", text, hint);
}

static VigilError *bind_scalar(const VigilOption *option, const VigilNode *node, void *member) {
    const char *text = node->text;
    if (!text)
        return vigil_error_new("expected one value, not a %s", node->keys ? "map" : "list");
    VigilValue value;
    switch (option->kind) {
    case VIGIL_KIND_BOOL:
        VIGIL_TRY(vigil_value_parse(text, VIGIL_TYPE_BOOL, &value));
        *(bool *)member = value.boolean;
        return nullptr;
    case VIGIL_KIND_INT:
        VIGIL_TRY(vigil_value_parse(text, VIGIL_TYPE_INT, &value));
        *(int64_t *)member = value.integer;
        return check_range(option, text, (double)value.integer);
    case VIGIL_KIND_DOUBLE:
        VIGIL_TRY(vigil_value_parse(text, VIGIL_TYPE_DOUBLE, &value));
        *(double *)member = value.number;
        return check_range(option, text, value.number);
    case VIGIL_KIND_DURATION:
        VIGIL_TRY(vigil_duration_parse(text, member));
        return check_range(option, text, *(double *)member);
    case VIGIL_KIND_SIZE:
        VIGIL_TRY(vigil_size_parse(text, member));
        return check_range(option, text, (double)*(int64_t *)member);
    case VIGIL_KIND_CHOICE:
        return bind_choice(option, text, member);
    case VIGIL_KIND_SECRET:
        vigil_secret_add(text);
        break;
    default:
        break;
    }
    *(const char **)member = option->kind == VIGIL_KIND_PATH ? vigil_node_path(node) : text;
    return nullptr;
}

static VigilError *bind_list(const VigilNode *node, const char *const **member) {
    if (!node->texts || g_ptr_array_find(node->texts, nullptr, nullptr))
        return vigil_error_new("expected a list of plain values, such as [a, b]");
    *member = (const char *const *)node->texts->pdata;
    return nullptr;
}

static VigilError *bind_default(const VigilOption *option, void *member) {
    if (option->required)
        return vigil_error_new("the option '%s' is missing%s%s", option->name,
                               option->help ? ". " : "", option->help ? option->help : "");
    if (option->kind <= VIGIL_KIND_CHOICE)
        store_number(option, member, option->number);
    else
        *(const char **)member = option->text;
    return nullptr;
}

static VigilError *bind_option(const VigilOption *option, const VigilNode *node, void *member) {
    if (node && node->is_unset) {
        if (option->kind == VIGIL_KIND_NODE)
            *(const VigilNode **)member = node;
        return nullptr;
    }
    /* An empty value is no value, so that `${name:-}` leaves the default. */
    if (!node || node->kind == VIGIL_NODE_NULL || (node->text && !*node->text))
        return bind_default(option, member);
    VigilError *error = nullptr;
    if (option->kind == VIGIL_KIND_NODE)
        *(const VigilNode **)member = node;
    else if (option->kind == VIGIL_KIND_LIST)
        error = bind_list(node, member);
    else
        error = bind_scalar(option, node, member);
    return vigil_node_blame(node, vigil_error_prefix(error, "%s", option->name));
}

static VigilError *check_key(const VigilNode *map, int index, const GPtrArray *names) {
    const char *key = vigil_node_key(map, index);
    for (guint i = 0; i < names->len; i++) {
        if (!names_option(key, names->pdata[i]))
            continue;
        for (int earlier = 0; earlier < index; earlier++)
            if (names_option(vigil_node_key(map, earlier), names->pdata[i]))
                return vigil_error_new("'%s' is given twice", key);
        return nullptr;
    }
    g_autofree char *hint = suggest(key, names, "the options are");
    return vigil_error_new("no option '%s'; %s", key, hint);
}

VigilError *node_bind_except(const VigilNode *node, const VigilOption *options,
                             const char *const *ignored, void *target) {
    if (vigil_node_kind(node) != VIGIL_NODE_MAP && vigil_node_kind(node) != VIGIL_NODE_NULL)
        return vigil_node_blame(node, vigil_error_new("expected lines of 'option: value'"));
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const VigilOption *option = options; option && option->name; option++)
        g_ptr_array_add(names, (void *)option->name);
    for (; ignored && *ignored; ignored++)
        g_ptr_array_add(names, (void *)*ignored);
    for (int i = 0; i < vigil_node_count(node); i++)
        VIGIL_TRY(vigil_node_blame(node->keys->pdata[i], check_key(node, i, names)));

    for (const VigilOption *option = options; option && option->name; option++) {
        void *member = (char *)target + option->offset;
        VIGIL_TRY(vigil_node_blame(
            node, bind_option(option, vigil_node_option(node, option->name), member)));
    }
    return nullptr;
}

VigilError *vigil_node_bind(const VigilNode *node, const VigilOption *options, void *target) {
    return node_bind_except(node, options, nullptr, target);
}
