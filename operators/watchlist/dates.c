#include "dates.h"

#include <glib.h>
#include <string.h>

constexpr int JULIAN_1970 = 719163;
constexpr int SPREADSHEET_1970 = 25569; /* the serial number of that day */

typedef struct {
    int64_t values[3];
    int digits[3]; /* 0 for a month's name */
    int count;
    bool dotted;
} Parts;

static bool begins_name(const char *word, size_t length, const char *name) {
    return length >= 3 && !g_ascii_strncasecmp(word, name, length);
}

int date_month(const char *word, size_t length) {
    static const char *const months[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    for (int i = 0; i < 12; i++)
        if (begins_name(word, length, months[i]))
            return i + 1;
    return 0;
}

/* Weekdays, and the ends of "1st" to "4th". */
static bool is_filler(const char *word, size_t length) {
    static const char *const fillers[] = {"monday",   "tuesday", "wednesday", "thursday", "friday",
                                          "saturday", "sunday",  "st",        "nd",       "rd"};
    for (size_t i = 0; i < G_N_ELEMENTS(fillers); i++)
        if (length >= 2 && !g_ascii_strncasecmp(word, fillers[i], length))
            return true;
    return false;
}

static bool means_no_date(const char *text) {
    static const char *const words[] = {"",     "-",       "n/a",       "never",     "none",
                                        "null", "forever", "permanent", "unlimited", "indefinite"};
    for (size_t i = 0; !g_ascii_isdigit(*text) && i < G_N_ELEMENTS(words); i++)
        if (!g_ascii_strcasecmp(text, words[i]))
            return true;
    return false;
}

/* Returns the number of digits. */
static int take_number(const char **at, int most, int64_t *value) {
    int digits = 0;
    for (*value = 0; digits < most && g_ascii_isdigit(**at); digits++)
        *value = *value * 10 + (*(*at)++ - '0');
    return digits;
}

static bool take_parts(const char **at, Parts *parts) {
    while (**at && parts->count < 3) {
        size_t letters = 0;
        while (g_ascii_isalpha((*at)[letters]))
            letters++;
        if (letters) {
            parts->values[parts->count] = date_month(*at, letters);
            if (parts->values[parts->count])
                parts->count++;
            else if (!is_filler(*at, letters))
                return false;
            *at += letters;
        } else if (g_ascii_isdigit(**at)) {
            parts->digits[parts->count] = take_number(at, 12, &parts->values[parts->count]);
            parts->count++;
        } else if (strchr("-/., ", **at)) {
            parts->dotted |= *(*at)++ == '.';
        } else {
            return false;
        }
    }
    return true;
}

static bool take_offset(const char *at, Date *date) {
    at += strspn(at, " ");
    date->utc = *at != '\0';
    if (!*at || !g_ascii_strcasecmp(at, "z") || !g_ascii_strcasecmp(at, "utc"))
        return true;
    int sign = *at == '+' ? 1 : -1;
    int64_t hours, minutes;
    if (!strchr("+-", *at++) || take_number(&at, 2, &hours) != 2)
        return false;
    at += *at == ':';
    take_number(&at, 2, &minutes);
    date->seconds -= sign * (hours * 3600 + minutes * 60);
    return !*at;
}

static bool take_time(const char *at, Date *date) {
    if (!*at)
        return true;
    int64_t hour, minute, second = 0;
    at += strspn(at, "Tt, ");
    if (!take_number(&at, 2, &hour) || *at++ != ':' || take_number(&at, 2, &minute) != 2)
        return false;
    if (*at == ':') {
        at++;
        take_number(&at, 2, &second);
        at += strspn(at, ".0123456789");
    }
    at += strspn(at, " ");
    bool afternoon = !g_ascii_strncasecmp(at, "pm", 2);
    if (afternoon || !g_ascii_strncasecmp(at, "am", 2)) {
        hour = hour % 12 + 12 * afternoon;
        at += 2;
    }
    date->seconds += hour * 3600 + minute * 60 + second;
    return hour < 24 && minute < 60 && second < 61 && take_offset(at, date);
}

static bool set_day(Date *date, int64_t year, int64_t month, int64_t day) {
    if (year < 1900 || year > 9999 || month > 12 || day > 31 || !g_date_valid_dmy(day, month, year))
        return false;
    GDate calendar = {};
    g_date_set_dmy(&calendar, day, month, year);
    date->seconds = ((int64_t)g_date_get_julian(&calendar) - JULIAN_1970) * DAY_SECONDS;
    return true;
}

/* 20270131, a spreadsheet's serial number from 1982 to 2173, or a database's Unix time. */
static bool set_from_number(const Parts *parts, Date *date) {
    int64_t value = parts->values[0];
    if (parts->digits[0] == 8)
        return set_day(date, value / 10000, value / 100 % 100, value % 100);
    date->utc = parts->digits[0] == 10;
    date->seconds = date->utc ? value : (value - SPREADSHEET_1970) * DAY_SECONDS;
    return date->utc || (parts->digits[0] == 5 && value >= 30000);
}

static DateSpelling set_from_parts(const Parts *parts, VigilDateOrder order, Date *date) {
    const int64_t *value = parts->values;
    const int *digits = parts->digits;
    if (!digits[2] || (!digits[0] && !digits[1]))
        return DATE_INVALID;
    if (digits[0] == 4)
        return set_day(date, value[0], value[1], value[2]) ? DATE_CERTAIN : DATE_INVALID;

    DateSpelling spelling = parts->dotted ? DATE_DOTTED : DATE_AMBIGUOUS;
    bool month_first = order == VIGIL_DATES_MONTH_FIRST;
    if (!digits[0] || !digits[1] || value[0] == value[1]) {
        spelling = DATE_CERTAIN;
        month_first = !digits[0];
    } else if (order == VIGIL_DATES_AUTO && (value[0] > 12 || value[1] > 12)) {
        month_first = value[1] > 12;
        spelling = month_first ? DATE_MONTH_FIRST : DATE_DAY_FIRST;
    }
    int64_t year = value[2] + (digits[2] == 2 ? 2000 : 0);
    return set_day(date, year, value[!month_first], value[month_first]) ? spelling : DATE_INVALID;
}

DateSpelling date_parse(const char *text, VigilDateOrder order, Date *date) {
    *date = (Date){};
    if (means_no_date(text))
        return DATE_NONE;
    Parts parts = {};
    if (!take_parts(&text, &parts))
        return DATE_INVALID;
    if (parts.count == 1 || (parts.count == 2 && parts.dotted && parts.values[1] == 0))
        return set_from_number(&parts, date) ? DATE_CERTAIN : DATE_INVALID;
    DateSpelling spelling = set_from_parts(&parts, order, date);
    return take_time(text, date) ? spelling : DATE_INVALID;
}

/* Spreadsheets write a bare date as its midnight. */
static bool is_whole_day(Date date) {
    return !date.utc && date.seconds % DAY_SECONDS == 0;
}

int64_t date_end(Date date) {
    return date.seconds + (is_whole_day(date) ? DAY_SECONDS : 1);
}

char *date_format(Date date) {
    char text[VIGIL_TIME_TEXT_SIZE];
    vigil_time_format(date.seconds * VIGIL_SECOND, text);
    if (is_whole_day(date))
        return g_strndup(text, 10);
    return g_strdup_printf("%.10s %.8s%s", text, text + 11, date.utc ? "Z" : "");
}

int64_t date_local_seconds(VigilTime time, const char *time_zone) {
    int64_t seconds = time / VIGIL_SECOND;
    g_autoptr(GTimeZone) zone = time_zone ? g_time_zone_new_identifier(time_zone) : nullptr;
    if (!zone)
        return seconds;
    int interval = g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, seconds);
    return seconds + g_time_zone_get_offset(zone, interval);
}
