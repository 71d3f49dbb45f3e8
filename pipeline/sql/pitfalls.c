/* A function's result has neither affinity nor collation, so SQLite compares it with a literal of
 * another kind without a word, and wrongly: any text is greater than any number. */
#include "sql/functions.h"
#include "sql/internal.h"

#include <string.h>

#define ARGUMENTS "(?<arguments>\\((?:'[^']*+'|[^()']++|(?&arguments))*+\\))"
#define OPERAND "(?<name>\\w++)\\s*+" ARGUMENTS "?+"
#define LITERAL "(?:(?<number>-?\\.?\\d[\\w.]*+)|'(?<text>[^']*+)')"
#define COMPARED "\\s*+(?:[<>=!]++|(?:not\\s++)?between)\\s*+"
/* Strings and comments hold no comparisons, and arithmetic makes a number of any text. */
#define ARITHMETIC "\\s*+[-+*/%]"
#define OR_PASS_OVER "|(?:'[^']*+'|--.*+|[-+*/%]\\s*+\\w++)(*SKIP)(*FAIL)"
#define TIME_COLUMN "(time|first_seen|last_seen)"

enum { OPERAND_FIRST, LITERAL_FIRST, NAMED_CALL, PATTERNS };

static const char *const patterns[PATTERNS] = {
    "\\b(?=" OPERAND COMPARED LITERAL ")\\w++" OR_PASS_OVER,
    "(?<![\\w.])" LITERAL COMPARED "(?=" OPERAND "(?!" ARITHMETIC "))" OR_PASS_OVER,
    "\\b(?<name>\\w++)(?=\\s*+" ARGUMENTS "\\s*+as\\s++(?<alias>\\w++))" OR_PASS_OVER,
};

/* Owned. */
static GMatchInfo *find(int pattern, const char *sql) {
    static GRegex *regexes[PATTERNS];
    static gsize compiled;
    if (g_once_init_enter(&compiled)) {
        for (int i = 0; i < PATTERNS; i++)
            regexes[i] = g_regex_new(patterns[i], G_REGEX_CASELESS | G_REGEX_RAW, 0, nullptr);
        g_once_init_leave(&compiled, 1);
    }
    GMatchInfo *match;
    g_regex_match(regexes[pattern], sql, 0, &match);
    return match;
}

static bool fits(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* Whether `text` is a time that would not sort among stored ones as it is spelt. */
static bool is_loose_time(const char *text) {
    VigilTime time;
    VigilError *error = vigil_time_parse(text, nullptr, &time);
    char stored[VIGIL_TIME_TEXT_SIZE];
    bool loose = !error && !g_str_has_prefix(vigil_time_format(time, stored), text);
    vigil_error_free(error);
    return loose;
}

/* Owned: the name that was matched, with its arguments if it has any. */
static char *call_of(const GMatchInfo *match) {
    g_autofree char *name = g_match_info_fetch_named(match, "name");
    g_autofree char *arguments = g_match_info_fetch_named(match, "arguments");
    return g_strconcat(name, arguments, nullptr);
}

/* Owned: the calls that `AS` names, by those names in lower case. */
static GHashTable *named_calls(const char *sql) {
    GHashTable *calls = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GMatchInfo) match = find(NAMED_CALL, sql);
    for (; g_match_info_matches(match); g_match_info_next(match, nullptr)) {
        g_autofree char *alias = g_match_info_fetch_named(match, "alias");
        if (!fits("^" TIME_COLUMN "$", alias)) /* in WHERE, that is still the table's column */
            g_hash_table_insert(calls, g_ascii_strdown(alias, -1), call_of(match));
    }
    return calls;
}

static VigilError *check(SqlSession *session, const char *call, const GMatchInfo *match) {
    g_autofree char *name = g_strndup(call, strcspn(call, "("));
    g_autofree char *number = g_match_info_fetch_named(match, "number");
    g_autofree char *text = g_match_info_fetch_named(match, "text");
    const VigilFunction *function =
        session->functions ? functions_peek(session->functions, name) : nullptr;
    VigilType result = function ? function->result : VIGIL_TYPE_ANY;
    if (*number)
        return result != VIGIL_TYPE_TEXT
                   ? nullptr
                   : vigil_error_new("%s() gives text, which is compared with a number: write "
                                     "cast(%s(...) as real), or put the number in quotes",
                                     name, name);
    bool gives_time =
        result == VIGIL_TYPE_TIME ||
        fits("^(min|max|coalesce|ifnull)\\(\\s*(\\w+\\.)?" TIME_COLUMN "\\s*[,)]", call);
    if (gives_time && is_loose_time(text))
        return vigil_error_new("%s() would be compared with '%s' as text: write to_time('%s')",
                               name, text, text);
    return nullptr;
}

static VigilError *check_all(SqlSession *session, int pattern, const char *sql, GHashTable *named) {
    g_autoptr(GMatchInfo) match = find(pattern, sql);
    for (; g_match_info_matches(match); g_match_info_next(match, nullptr)) {
        g_autofree char *operand = call_of(match), *alias = g_ascii_strdown(operand, -1);
        const char *call = strchr(operand, '(') ? operand : g_hash_table_lookup(named, alias);
        if (call)
            VIGIL_TRY(check(session, call, match));
    }
    return nullptr;
}

VigilError *sql_check_comparisons(SqlSession *session, const char *sql) {
    g_autoptr(GHashTable) named = named_calls(sql);
    VIGIL_TRY(check_all(session, OPERAND_FIRST, sql, named));
    return check_all(session, LITERAL_FIRST, sql, named);
}
