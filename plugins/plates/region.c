#include "region.h"

/* A state's own series aside, North America and Australia seldom issue I or O at all. */
#define MANY_STATES "\\d[A-Z]{3}\\d{3}|[A-Z]{3}\\d{3,4}|\\d{3}[A-Z]{3}|[^IO]+"
#define GERMAN "[A-Z]{2,5}[1-9]\\d{0,3}[EH]?"
#define FRENCH "[A-HJ-NP-Z]{2}\\d{3}[A-HJ-NP-Z]{2}"
#define SPANISH "\\d{4}[B-HJ-NP-Z]{3}"
#define BRITISH "[A-Z]{2}\\d{2}[A-HJ-Z]{3}|[A-HJ-NP-Y]\\d{1,3}[A-Z]{3}|[A-Z]{3}[1-9]\\d{0,3}"

static const struct {
    const char *code, *pattern;
} regions[] = {
    {"ar", "[A-Z]{2}\\d{3}[A-Z]{2}|[A-Z]{3}\\d{3}"},
    {"au", "[A-Z]{2}\\d{2}[A-Z]{2}|\\d[A-Z]{2}\\d[A-Z]{2}|" MANY_STATES},
    {"br", "[A-Z]{3}\\d[A-J0-9]\\d{2}"},
    {"ca", MANY_STATES},
    {"de", GERMAN},
    {"es", SPANISH},
    {"eu", GERMAN "|" FRENCH "|" SPANISH "|" BRITISH},
    {"fr", FRENCH},
    {"gb", BRITISH},
    {"id", "[A-Z]{1,2}[1-9]\\d{0,3}[A-Z]{2,3}|[A-Z]{1,2}[1-9]\\d{0,3}[A-HJ-NP-Z]?"},
    {"ie", "\\d{2,3}[A-HJ-NP-Z]{1,2}\\d{1,6}|\\d{2,3}(MO|SO|OY)\\d{1,6}"},
    {"in", "[A-Z]{2}\\d{1,2}[A-HJ-NP-Z]{0,3}\\d{4}|\\d{2}BH\\d{4}[A-HJ-NP-Z]{1,2}"},
    {"it", FRENCH},
    {"mx", "[^IO]+"},
    {"my", "[A-HJ-NP-Z]{1,3}[1-9]\\d{0,3}[A-HJ-NP-Z]?"},
    {"nl", "[^IO]{6}"},
    {"ph", "[A-Z]{3}\\d{3,4}"},
    {"pl", "[A-Z]{2,3}[^IO]{4,5}"},
    {"ro", "[A-Z]{1,2}\\d{2,3}[A-HJ-NP-Z][A-Z]{2}"},
    {"sg", "[A-HJ-NP-Z]{1,3}[1-9]\\d{0,3}[A-HJ-NP-Z]"},
    {"uk", BRITISH},
    {"us", MANY_STATES},
    {"vn", "\\d{2}[A-HJ-NP-Z]{1,2}\\d{4,6}"},
};

VigilError *region_format(const char *code, GRegex **format) {
    *format = nullptr;
    if (!code || !*code)
        return nullptr;
    g_autoptr(GString) known = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(regions); i++) {
        if (g_ascii_strcasecmp(code, regions[i].code) == 0) {
            g_autofree char *whole = g_strdup_printf("^(?:%s)$", regions[i].pattern);
            *format = g_regex_new(whole, 0, 0, nullptr);
            return nullptr;
        }
        g_string_append_printf(known, "%s%s", i ? ", " : "", regions[i].code);
    }
    return vigil_error_new("unknown region '%s'; choose from %s", code, known->str);
}
