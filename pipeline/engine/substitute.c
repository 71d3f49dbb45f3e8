/* `${name}`, `${name:-default}`, `$${` for a literal `${`, and `${0xNN}` for a byte that YAML can't
 * hold, as a file's name may. It works on parsed scalars, so a value never becomes structure. */
#include "core/schema.h"
#include "engine/node.h"

#include <string.h>
#include <vigil/log.h>

/* The last setting of a name wins. */
static const char *find_setting(Settings *settings, const char *name) {
    const char *value = nullptr;
    size_t length = strlen(name);
    for (const char *const *given = settings->given; given && *given; given++) {
        if (strncmp(*given, name, length) == 0 && (*given)[length] == '=') {
            g_hash_table_add(settings->used, (void *)*given);
            value = *given + length + 1;
        }
    }
    return value;
}

static VigilError *expand(char *name, Settings *settings, GString *text, Substituted *result) {
    guint64 byte;
    if (g_str_has_prefix(name, "0x") &&
        g_ascii_string_to_unsigned(name + 2, 16, 1, 255, &byte, nullptr)) {
        g_string_append_c(text, (char)byte);
        return nullptr;
    }
    char *fallback = strstr(name, ":-");
    if (fallback) {
        *fallback = '\0';
        fallback += 2;
    }
    if (!is_identifier(name))
        return vigil_error_new("write a setting as ${name} or ${name:-default}, and a literal ${ "
                               "as $${");
    const char *value = find_setting(settings, name);
    if (!value && settings->mode != VIGIL_LOAD_SEALED)
        value = g_getenv(name);
    if (value && !*value && fallback)
        value = nullptr; /* as in the shell */
    if (!value && !fallback && settings->mode == VIGIL_LOAD_TO_CHECK) {
        vigil_log(VIGIL_LOG_WARNING,
                  "${%s} has no value, so its stage is only partly checked; give it one with --set",
                  name);
        result->is_unset = true;
        return nullptr;
    }
    if (!value && !fallback && settings->mode == VIGIL_LOAD_SEALED)
        return vigil_error_new("${%s} is not among the settings that this config may read", name);
    if (!value && !fallback)
        return vigil_error_new("${%s} has no value; give it one with --set %s=VALUE", name, name);
    if (value && !text->len)
        result->from_outside = true;
    g_string_append(text, value ? value : fallback);
    return nullptr;
}

VigilError *substitute(const char *text, Settings *settings, Substituted *result) {
    g_autoptr(GString) expanded = g_string_new(nullptr);
    *result = (Substituted){};
    while (*text) {
        if (g_str_has_prefix(text, "$${")) {
            g_string_append(expanded, "${");
            text += 3;
        } else if (g_str_has_prefix(text, "${")) {
            const char *end = strchr(text, '}');
            if (!end)
                return vigil_error_new("a ${ has no closing }");
            g_autofree char *inside = g_strndup(text + 2, end - text - 2);
            VIGIL_TRY(expand(inside, settings, expanded, result));
            text = end + 1;
        } else {
            g_string_append_c(expanded, *text++);
        }
    }
    result->text = g_string_free(g_steal_pointer(&expanded), false);
    return nullptr;
}
