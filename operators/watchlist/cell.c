/* The normaliser drops whatever is not a letter or digit, so "AB123 (Bob)" would quietly become a
 * plate that no car has. These checks catch such cells, to have them reported. */
#include "cell.h"

#include <string.h>

#include "dates.h"

/* India has the longest plates; a long number is a telephone's, and long words are a title. */
enum {
    LONGEST_PLATE = 11,
    LONGEST_PROSE = 8,
    LONGEST_NUMBER = 9,
};

/* Ample for a plate, but nested repeats would take seconds. Past it, a pattern does not match. */
#define STEP_LIMIT "(*LIMIT_MATCH=50000)"

typedef struct {
    int upper, lower, digits, spaces, joiners, wildcards;
    int longest_word;
    bool separators, syntax;
} Census;

static Census count_characters(const char *text) {
    Census census = {};
    for (int word = 0; *text; text++) {
        word = g_ascii_isalpha(*text) ? word + 1 : 0;
        census.longest_word = MAX(census.longest_word, word);
        if (g_ascii_isupper(*text)) {
            census.upper++;
        } else if (word) {
            census.lower++;
        } else if (g_ascii_isdigit(*text)) {
            census.digits++;
        } else if (*text == ' ') {
            census.spaces++;
        } else {
            census.joiners += strchr("/&+", *text) != nullptr;
            census.wildcards += *text == '*' || *text == '?';
            census.separators |= strchr(",;|\t\r\n", *text) != nullptr;
            census.syntax |= strchr("\\^$()[]{}<>@%#\x1b", *text) != nullptr;
        }
    }
    return census;
}

static bool is_regex(const char *text) {
    size_t length = *text == '/' ? strlen(text) : 0;
    return length > 2 && text[length - 1] == '/';
}

static bool is_placeholder(const char *text) {
    static const char *const words[] = {"n/a", "na",  "nan",   "none",   "null",    "tba",
                                        "tbc", "tbd", "total", "totals", "unknown", "no plate"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (!g_ascii_strcasecmp(text, words[i]))
            return true;
    return false;
}

/* What a spreadsheet makes of "12E3", "MAR 12" and "1-2-34". */
static bool is_mangled(const char *text, const Census *census) {
    if (census->upper + census->lower == 1 && (strstr(text, "E+") || strstr(text, "e+")))
        return true;
    if (census->upper == 1 && census->lower == 2 && strchr(text, '-'))
        return date_month(text + strspn(text, "0123456789-"), 3);
    Date date;
    return census->upper == 0 && census->digits == 8 && strpbrk(text, "-/.") &&
           date_parse(text, VIGIL_DATES_AUTO, &date) != DATE_INVALID;
}

static bool has_once(const char *text, const char *gap) {
    const char *first = strstr(text, gap);
    return first && !strstr(first + strspn(first, gap), gap);
}

/* A change of case, a long word or one wide gap, in what is long for a plate. */
static bool has_words_after(const char *text, const Census *census, int length) {
    if (!census->spaces || length <= 7)
        return false;
    if (census->upper > 1 && census->lower > 1)
        return true;
    return length > 8 &&
           (census->longest_word > 4 || has_once(text, "  ") || has_once(text, " - "));
}

static const char *find_problem(const char *text, const Census *census, int length, int digits) {
    bool prose = digits == 0 && (census->spaces || (census->upper && census->lower));
    int most = prose ? LONGEST_PROSE : digits == length ? LONGEST_NUMBER : LONGEST_PLATE;
    if (is_mangled(text, census))
        return "is a number or date that a spreadsheet made of a plate; format the column as text";
    if (census->joiners == 1 && length >= 8)
        return "looks like two plates; give each a row";
    if (length > most)
        return "is too long for a plate; put a comma before any note";
    if (digits && has_words_after(text, census, length))
        return "looks like a plate and a note; put a comma between them";
    if (!digits && is_placeholder(text))
        return "is taken to stand for no plate; if a plate reads so, write it between slashes";
    return nullptr;
}

static int judge_likeness(const Census *census, int length, int digits) {
    bool one_case = !census->upper || !census->lower;
    if (digits == 0 || digits == length)
        return one_case && length >= 4 ? LIKE_VANITY : LIKE_WORD;
    return one_case && length >= 4 && census->longest_word <= 4 ? LIKE_PLATE : LIKE_VANITY;
}

static Cell unusable(const char *problem) {
    return (Cell){.problem = problem};
}

Cell cell_read(const char *text) {
    Cell cell = {.kind = CELL_PATTERN, .likeness = LIKE_PATTERN};
    if (is_regex(text))
        return cell;
    Census census = count_characters(text);
    if (census.separators)
        return unusable("holds several values; give each plate a row, and use one separator");
    if (census.syntax)
        return unusable("is not a plate; a regular expression goes between slashes");
    if (!vigil_plate_normalise(text, cell.plate))
        return unusable(census.upper + census.lower + census.digits >= VIGIL_PLATE_SIZE
                            ? "is too long for a plate; put a comma before any note"
                            : "is not a plate: it needs letters like A to Z, or digits");
    if (census.wildcards)
        return cell;

    int length = 0, digits = 0;
    for (; cell.plate[length]; length++)
        digits += g_ascii_isdigit(cell.plate[length]);
    /* A column of numbers with a gap in it comes back from many tools as "12345.0". */
    if (digits == length && length > 1 && !strcmp(text + length - 1, ".0")) {
        digits = --length;
        cell.plate[length] = '\0';
    }
    const char *problem = find_problem(text, &census, length, digits);
    if (problem)
        return unusable(problem);
    cell.kind = CELL_PLATE;
    cell.likeness = judge_likeness(&census, length, digits);
    cell.is_word = !digits && census.upper && census.lower;
    vigil_plate_fold(cell.plate);
    return cell;
}

static void translate_wildcards(const char *text, GString *pattern) {
    while (*text) {
        g_autofree char *literal = g_strndup(text, strcspn(text, "*?"));
        char plate[VIGIL_PLATE_SIZE];
        vigil_plate_normalise(literal, plate);
        vigil_plate_fold(plate);
        g_string_append(pattern, plate);
        text += strlen(literal);
        if (*text == '?')
            g_string_append_c(pattern, '.');
        else if (*text == '*' && text[1] != '*')
            g_string_append(pattern, ".*");
        text += *text != '\0';
    }
}

/* Readings hold no spaces or dashes, and O for 0, so literal ones must not stand in the way. */
static void translate_regex(const char *text, GString *pattern) {
    char closer = '\0';
    for (const char *at = text + 1; at[1]; at++) {
        bool escaped = *at == '\\' && at[2];
        at += escaped;
        if (!closer && (*at == ' ' || *at == '-')) {
            g_string_append(pattern, "(?:)");
        } else if (escaped) {
            g_string_append_len(pattern, at - 1, 2);
        } else if (!closer && strchr("O0", *at)) {
            g_string_append(pattern, "[O0]");
        } else if (!closer && strchr("I1", *at)) {
            g_string_append(pattern, "[I1]");
        } else {
            g_string_append_c(pattern, *at);
            if (*at == closer)
                closer = '\0';
            else if (!closer && (*at == '[' || *at == '{'))
                closer = *at == '[' ? ']' : '}';
        }
    }
}

char *cell_pattern(const char *text) {
    GString *pattern = g_string_new(STEP_LIMIT "^(?:");
    (is_regex(text) ? translate_regex : translate_wildcards)(text, pattern);
    return g_string_free(g_string_append(pattern, ")$"), false);
}

VigilError *cell_compile(const char *text, GRegex **regex) {
    g_autofree char *pattern = cell_pattern(text);
    g_autoptr(GError) failure = nullptr;
    *regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, &failure);
    if (*regex)
        return nullptr;
    const char *cause = g_strrstr(failure->message, ": ");
    return vigil_error_new("'%s' is not a regular expression%s", text, cause ? cause : "");
}

bool cell_equal(const char *a, const char *b) {
    Cell first = cell_read(a), second = cell_read(b);
    if (first.kind != CELL_PATTERN || second.kind != CELL_PATTERN)
        return first.kind == second.kind && !strcmp(first.plate, second.plate);
    g_autofree char *one = cell_pattern(a), *other = cell_pattern(b);
    return !strcmp(one, other);
}
