/* Command-line plumbing that the subcommands share. */
#include "cli.h"

#include <string.h>

static void complain(const Command *command, const char *problem) {
    vigil_log(VIGIL_LOG_ERROR, "%s", problem);
    vigil_log(VIGIL_LOG_INFO, "usage: vigil %s %s; `vigil %s --help` has options and examples",
              command->name, command->arguments, command->name);
}

GStrv cli_parse(const Command *command, const GOptionEntry *entries, const GOptionEntry *more,
                int argc, char **argv, int min, int max) {
    g_auto(GStrv) rest = nullptr;
    const GOptionEntry remaining[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &rest, nullptr, command->arguments},
        {},
    };
    g_autofree char *examples = g_strconcat("Examples:\n", command->examples, nullptr);
    g_autoptr(GOptionContext) context = g_option_context_new(nullptr);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, examples);
    const GOptionEntry *tables[] = {entries, more, remaining};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        if (tables[i])
            g_option_context_add_main_entries(context, tables[i], nullptr);

    g_autoptr(GError) failure = nullptr;
    if (!g_option_context_parse(context, &argc, &argv, &failure)) {
        complain(command, failure->message);
        return nullptr;
    }
    int count = rest ? (int)g_strv_length(rest) : 0;
    if (count < min || (max >= 0 && count > max)) {
        complain(command, count < min ? "an argument is missing" : "too many arguments");
        return nullptr;
    }
    return rest ? g_steal_pointer(&rest) : g_new0(char *, 1);
}

int cli_fail(VigilError *error, int status) {
    vigil_log(VIGIL_LOG_ERROR, "%s", vigil_error_message(error));
    vigil_error_free(error);
    return status;
}

VigilError *cli_registry(char *const *folders, VigilRegistry **registry) {
    VIGIL_TRY(vigil_registry_new(registry));
    for (; folders && *folders; folders++) {
        VigilError *error = vigil_registry_load_dir(*registry, *folders);
        if (error) {
            g_clear_pointer(registry, vigil_registry_free);
            return error;
        }
    }
    return nullptr;
}

static bool is_plain(const char *text) {
    static const char *const null_words[] = {"null", "Null", "NULL", nullptr};
    if (!*text || *text == '-' || g_strv_contains(null_words, text))
        return false;
    for (; *text; text++)
        if (!g_ascii_isalnum(*text) && !strchr("_-./", *text))
            return false;
    return true;
}

char *cli_yaml_text(const char *text) {
    if (is_plain(text))
        return g_strdup(text);
    GString *yaml = g_string_new("\"");
    for (const char *at = text; *at;) {
        gunichar character = g_utf8_get_char_validated(at, -1);
        if (character == '$' || !g_unichar_validate(character)) {
            g_string_append_printf(yaml, "${0x%02x}", (unsigned char)*at++);
            continue;
        }
        if (character == '"' || character == '\\')
            g_string_append_c(yaml, '\\');
        if (g_unichar_isprint(character) && (character == ' ' || !g_unichar_isspace(character)))
            g_string_append_unichar(yaml, character);
        else
            g_string_append_printf(yaml, "\\U%08x", character);
        at = g_utf8_next_char(at);
    }
    g_string_append_c(yaml, '"');
    return g_string_free(yaml, false);
}
