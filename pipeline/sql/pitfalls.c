/* A function's result has neither affinity nor collation, so SQLite compares it with a literal of
 * another kind without a word, and wrongly: any text is greater than any number. */
#include "sql/functions.h"
#include "sql/internal.h"

/* Outside strings and comments: a call (1, 2), a comparison, and a number (3) or a text (4). */
static const char comparison[] =
    "(?:'[^']*+'|--.*+)(*SKIP)(*FAIL)|\\b(\\w++)(?=\\s*+(\\((?:'[^']*+'|[^()']++|(?2))*+\\))"
    "\\s*+(?:[<>=!]++|(?:not\\s++)?between)\\s*+(?:(-?\\.?\\d)|'([^']*+)'))";

/* Whether `text` is a time that would not sort among stored ones as it is spelt. */
static bool is_loose_time(const char *text) {
    VigilTime time;
    VigilError *error = vigil_time_parse(text, NULL, &time);
    char stored[VIGIL_TIME_TEXT_SIZE];
    bool loose = !error && !g_str_has_prefix(vigil_time_format(time, stored), text);
    vigil_error_free(error);
    return loose;
}

static VigilError *check(SqlSession *session, const GMatchInfo *match) {
    g_autofree char *name = g_match_info_fetch(match, 1);
    g_autofree char *arguments = g_match_info_fetch(match, 2);
    g_autofree char *number = g_match_info_fetch(match, 3);
    g_autofree char *text = g_match_info_fetch(match, 4);
    const VigilFunction *function =
        session->functions ? functions_peek(session->functions, name) : NULL;
    VigilType result = function ? function->result : VIGIL_TYPE_ANY;
    if (*number && result == VIGIL_TYPE_TEXT)
        return vigil_error_new("%s() gives text, which is compared with a number: write "
                               "cast(%s(...) as real), or put the number in quotes",
                               name, name);
    g_autofree char *call = g_strconcat(name, arguments, NULL);
    bool gives_time =
        result == VIGIL_TYPE_TIME ||
        g_regex_match_simple(
            "^(min|max|coalesce|ifnull)\\(\\s*(\\w+\\.)?(time|first_seen|last_seen)\\s*[,)]", call,
            G_REGEX_CASELESS | G_REGEX_RAW, 0);
    if (!*number && gives_time && is_loose_time(text))
        return vigil_error_new("%s() would be compared with '%s' as text: write to_time('%s')",
                               name, text, text);
    return NULL;
}

VigilError *sql_check_comparisons(SqlSession *session, const char *sql) {
    static GRegex *regex;
    static gsize compiled;
    if (g_once_init_enter(&compiled)) {
        regex = g_regex_new(comparison, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
        g_once_init_leave(&compiled, 1);
    }
    g_autoptr(GMatchInfo) match = NULL;
    for (bool found = g_regex_match(regex, sql, 0, &match); found;
         found = g_match_info_next(match, NULL))
        VIGIL_TRY(check(session, match));
    return NULL;
}
