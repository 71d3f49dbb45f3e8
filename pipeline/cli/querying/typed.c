#include "typed.h"

#include <string.h>

constexpr VigilTime DAY = 86400 * VIGIL_SECOND;
constexpr double LONGEST_AGE = 1e11; /* seconds */

VigilError *parse_moment(const char *text, bool end, VigilTime *time) {
    VigilError *error = vigil_time_parse(text, nullptr, time);
    if (!error) {
        bool only_date = strlen(text) <= strlen("2027-01-02");
        *time += end && only_date ? DAY - 1 : 0;
        return nullptr;
    }
    /* A bare 30 would be seconds to us and days to its writer. */
    double seconds = 0;
    VigilError *not_duration = vigil_duration_parse(text, &seconds);
    bool is_duration = !not_duration && !g_ascii_isdigit(text[strlen(text) - 1]);
    vigil_error_free(not_duration);
    vigil_error_free(error);
    if (!is_duration)
        return vigil_error_new("'%s' is neither a time, such as '2027-01-02 03:04', nor an age "
                               "with its unit, such as 30d",
                               text);
    *time = g_get_real_time() - (VigilTime)(MIN(seconds, LONGEST_AGE) * VIGIL_SECOND);
    return nullptr;
}

bool names_table(const char *argument) {
    return *argument && !argument[strspn(argument, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")];
}

static const char *quote(const char *text, const char *mark, const char *doubled) {
    g_autoptr(GString) quoted = g_string_new(text);
    g_string_replace(quoted, mark, doubled, 0);
    return g_intern_string(g_string_append(g_string_prepend(quoted, mark), mark)->str);
}

const char *sql_name(const char *name) {
    return quote(name, "\"", "\"\"");
}

const char *sql_text(const char *text) {
    return quote(text, "'", "''");
}

const char *sql_number(double number) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_intern_string(g_ascii_dtostr(text, sizeof text, number));
}

const char *sql_value(const VigilValue *value) {
    if (value->type == VIGIL_TYPE_DOUBLE)
        return sql_number(value->number);
    g_autofree char *text = vigil_value_format(value);
    bool bare = value->type == VIGIL_TYPE_INT || value->type == VIGIL_TYPE_BOOL;
    return bare ? g_intern_string(text) : sql_text(text);
}

char *sql_all_rows(const char *table) {
    return g_strconcat("SELECT * FROM ", sql_name(table), nullptr);
}
