#include "rules.h"

#include <glib.h>
#include <stdlib.h>

#include "dates.h"

enum {
    DAY_MINUTES = 24 * 60,
    WEEK_MINUTES = 7 * DAY_MINUTES,
    THURSDAY = 3, /* the first of January 1970 */
};

struct Rules {
    RULE_MEMBERS;
    bool open[WEEK_MINUTES]; /* from Monday's midnight */
};

#define DAY "(mon|tue|wed|thu|fri|sat|sun)[a-z]*"
#define CLOCK "([01]?\\d|2[0-3]|24(?=:00))(?::([0-5]\\d))?"
static const char period_pattern[] =
    "^(?=.)(?:" DAY "(?: ?- ?" DAY ")?)? *(?:" CLOCK " ?- ?" CLOCK ")?$";

static int day_in(const GMatchInfo *match, int group, int otherwise) {
    static const char *const days[] = {"mon", "tue", "wed", "thu", "fri", "sat", "sun"};
    g_autofree char *name = g_match_info_fetch(match, group);
    for (int i = 0; name && i < 7; i++)
        if (!g_ascii_strcasecmp(name, days[i]))
            return i;
    return otherwise;
}

static int number_in(const GMatchInfo *match, int group) {
    g_autofree char *digits = g_match_info_fetch(match, group);
    return digits ? (int)strtol(digits, nullptr, 10) : 0;
}

/* A period that passes midnight belongs to the day on which it begins. */
static VigilError *add_period(Rules *rules, const char *text) {
    g_autoptr(GRegex) regex =
        g_regex_new(period_pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    if (!g_regex_match(regex, text, 0, &match))
        return vigil_error_new("hours: '%s' is not a period; write 22:00-06:00, "
                               "Mon-Fri 08:00-18:00 or Sat",
                               text);
    int first_day = day_in(match, 1, 0), last_day = day_in(match, 2, day_in(match, 1, 6));
    int start = number_in(match, 3) * 60 + number_in(match, 4);
    int end = number_in(match, 5) * 60 + number_in(match, 6);
    if (end <= start)
        end += DAY_MINUTES;
    if (last_day < first_day)
        last_day += 7;
    for (int day = first_day; day <= last_day; day++)
        for (int minute = start; minute < end; minute++)
            rules->open[(day * DAY_MINUTES + minute) % WEEK_MINUTES] = true;
    return nullptr;
}

VigilError *rules_new(const char *const *cameras, const char *const *zones,
                      const char *const *directions, const char *const *hours, Rules **rules) {
    g_autofree Rules *made = g_memdup2(&(Rules){cameras, zones, directions, hours}, sizeof *made);
    for (; hours && *hours; hours++)
        VIGIL_TRY(add_period(made, *hours));
    *rules = g_steal_pointer(&made);
    return nullptr;
}

void rules_free(Rules *rules) {
    g_free(rules);
}

static bool allows(const char *const *names, const char *name) {
    return !names || (name && g_strv_contains(names, name));
}

static bool is_open(const Rules *rules, const Circumstances *circumstances) {
    int64_t minutes = date_local_seconds(circumstances->time, circumstances->time_zone) / 60;
    minutes = (minutes + THURSDAY * DAY_MINUTES) % WEEK_MINUTES;
    return rules->open[minutes < 0 ? minutes + WEEK_MINUTES : minutes];
}

const char *rules_objection(const Rules *rules, const Circumstances *circumstances) {
    if (!allows(rules->cameras, circumstances->camera))
        return "cameras";
    if (!allows(rules->zones, circumstances->zone))
        return "zones";
    if (!allows(rules->directions, circumstances->direction ? circumstances->direction : "unknown"))
        return "directions";
    return rules->hours && !is_open(rules, circumstances) ? "hours" : nullptr;
}
