#include "headings.h"

#include <glib.h>
#include <string.h>

constexpr int LONGEST_HEADING = 200;

#define VEHICLE "(vehicle|veh|car|truck|trailer|front|rear|first|second|other)?"
#define NUMBER "(no|nr|num|numbers?|mark|text)?"
#define VALID "(valid|validity|effective|active|access|permit|pass|allowed|date)?"
#define WHEN "(date|time|datetime|on|at)?"

/* Each must match all of a squashed heading, bar digits at its end. The first that does wins. */
static const struct {
    Meaning meaning;
    const char *pattern;
} vocabulary[] = {
    {{ROLE_PLATE, SURE_CERTAIN},
     VEHICLE "(licen[cs]e|lic|number|reg|registration)?plates?" NUMBER
             "|vrm|vrn|lpn|(kfz|auto|amtliches)?kennzeichen|nummernschild|kenteken|nummerplaat"
             "|(plaqued|numerod)?immatriculation|plaques?|matriculas?|placas?|patente|targa|plaka"
             "|registreringsnummer|rekisteritunnus|spz|rendszam|(numer|nr)rejestracyjny"
             "|bienso(xe)?|platnomor|nomor(plat|polisi)|nopol|госномер"},
    {{ROLE_PLATE, SURE_LIKELY},
     VEHICLE "(reg|rego|regn|registration|tag|licen[cs]e)" NUMBER
             "|(vehicle|car)(no|nr|num|number)|номер.*"},
    {{ROLE_NOTE, SURE_CERTAIN},
     "notes?|comments?|description|remarks?|memo|reason|bemerkung(en)?|kommentar|notiz"
     "|beschreibung|commentaire|remarque|notas?|comentarios?|descripcion|opmerking(en)?|ghichu"
     "|observac(ao|oes|iones)|keterangan|примечание|комментарии"},
    {{ROLE_NOTE, SURE_LIKELY}, "(owner|driver|full)?name|owner|driver|label|details?|info|halter"},
    {{ROLE_FROM, SURE_MAYBE}, "from|since|start|begin|von|ab|desde|van"},
    {{ROLE_UNTIL, SURE_MAYBE}, "to|end|bis|hasta|tot"},
    {{ROLE_FROM, SURE_CERTAIN},
     VALID "(from|since|starts?|begins?)" WHEN
           "|effective(date)?|notbefore|gultig(ab|von)|geldigvanaf|valid[oa]desde|datededebut"},
    {{ROLE_UNTIL, SURE_CERTAIN},
     VALID "(until|till?|to|through|thru|ends?|expires?|expiry|expiration|exp)" WHEN
           "|dateofexpiry|notafter|gultigbis|ablaufdatum|geldigtot|valid[oa](hasta|ate)|datedefin"
           "|valablejusquau|datedexpiration"},
    {{ROLE_PLATE, SURE_MAYBE},
     "(?!.*(template|state|country|region|colou?r|type|date|expir|image|photo)).*plate.*"
     "|vehicles?|cars?|number|entry|pattern"},
};

/* Owned: the lower-case letters and digits outside brackets, without accents. */
static char *squash(const char *heading) {
    g_autofree char *plain = g_utf8_normalize(heading, -1, G_NORMALIZE_NFKD);
    GString *squashed = g_string_new(nullptr);
    for (const char *at = plain; at && *at && *at != '(' && *at != '['; at = g_utf8_next_char(at))
        if (g_unichar_isalnum(g_utf8_get_char(at)))
            g_string_append_unichar(squashed, g_unichar_tolower(g_utf8_get_char(at)));
    return g_string_free(squashed, false);
}

static void *compile_vocabulary(void *unused) {
    static GRegex *compiled[G_N_ELEMENTS(vocabulary)];
    for (size_t i = 0; i < G_N_ELEMENTS(vocabulary); i++) {
        g_autofree char *whole = g_strdup_printf("^(?:%s)\\d?$", vocabulary[i].pattern);
        compiled[i] = g_regex_new(whole, 0, 0, nullptr);
    }
    return compiled;
}

Meaning heading_meaning(const char *heading) {
    static GOnce once = G_ONCE_INIT;
    GRegex **compiled = g_once(&once, compile_vocabulary, nullptr);
    g_autofree char *squashed = strlen(heading) <= LONGEST_HEADING ? squash(heading) : nullptr;
    for (size_t i = 0; squashed && i < G_N_ELEMENTS(vocabulary); i++)
        if (g_regex_match(compiled[i], squashed, 0, nullptr))
            return vocabulary[i].meaning;
    return (Meaning){};
}

bool heading_equal(const char *heading, const char *name) {
    g_autofree char *one = squash(heading), *other = squash(name);
    return *one ? !strcmp(one, other) : *name && !strcmp(heading, name);
}

VigilDateOrder heading_date_order(const char *heading) {
    if (g_regex_match_simple("\\bdd?\\Wmm?\\Wyy", heading, G_REGEX_CASELESS, 0))
        return VIGIL_DATES_DAY_FIRST;
    if (g_regex_match_simple("\\bmm?\\Wdd?\\Wyy", heading, G_REGEX_CASELESS, 0))
        return VIGIL_DATES_MONTH_FIRST;
    return VIGIL_DATES_AUTO;
}

bool heading_mixes_lists(const char *heading) {
    return g_regex_match_simple("^(?=.*bl[ao]ck ?list)(?=.*(allow|white) ?list)", heading,
                                G_REGEX_CASELESS, 0);
}
