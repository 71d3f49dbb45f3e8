/* Functions on times. A null time zone is UTC, so the field `time_zone` can always be passed. */
#include "cache.h"
#include "results.h"

static VigilError *load_zone(const char *name, void **zone) {
    VIGIL_TRY(vigil_time_zone_check(name));
    *zone = g_time_zone_new_identifier(name);
    return nullptr;
}

/* `*local` is owned. */
static VigilError *localise(const VigilValue *time, const VigilValue *zone_name,
                            GDateTime **local) {
    static Cache zones = {load_zone, (GBoxedCopyFunc)g_time_zone_ref,
                          (GDestroyNotify)g_time_zone_unref};
    g_autoptr(GTimeZone) zone = nullptr;
    VIGIL_TRY(cache_get(&zones, zone_name->type ? zone_name->text : "UTC", (void **)&zone));
    int64_t seconds = time->time / VIGIL_SECOND - (time->time % VIGIL_SECOND < 0);
    g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(seconds);
    *local = utc ? g_date_time_to_timezone(utc, zone) : nullptr;
    return *local ? nullptr : vigil_error_new("the time is outside the years 1 to 9999");
}

static VigilError *give_formatted(VigilResult *result, const VigilValue *arguments,
                                  const char *format) {
    g_autoptr(GDateTime) local = nullptr;
    VIGIL_TRY(localise(&arguments[0], &arguments[1], &local));
    g_autofree char *text = g_date_time_format(local, format);
    return give_text(result, text);
}

static VigilError *to_time(const VigilValue *arguments, VigilResult *result) {
    VigilValue value = {VIGIL_TYPE_TIME};
    VIGIL_TRY(vigil_time_parse(arguments[0].text, arguments[1].type ? arguments[1].text : nullptr,
                               &value.time));
    return give(result, value);
}

const VigilFunction vigil_function_to_time = {
    .name = "to_time",
    .summary = "A time from year-first text, which is in `time_zone` unless it has an offset",
    .arguments = {{"text", VIGIL_TYPE_TEXT}, {"time_zone", VIGIL_TYPE_TEXT, .optional = true}},
    .result = VIGIL_TYPE_TIME,
    .call = to_time,
};

static VigilError *local_time(const VigilValue *arguments, VigilResult *result) {
    return give_formatted(result, arguments, "%F %T");
}

const VigilFunction vigil_function_local_time = {
    .name = "local_time",
    .summary = "The date and clock in a time zone, as '2027-01-31 18:30:00'",
    .arguments = {{"time", VIGIL_TYPE_TIME}, {"time_zone", VIGIL_TYPE_TEXT, .optional = true}},
    .result = VIGIL_TYPE_TEXT,
    .call = local_time,
};

static VigilError *time_of_day(const VigilValue *arguments, VigilResult *result) {
    return give_formatted(result, arguments, "%R");
}

const VigilFunction vigil_function_time_of_day = {
    .name = "time_of_day",
    .summary = "The clock in a time zone, as '18:30'",
    .arguments = {{"time", VIGIL_TYPE_TIME}, {"time_zone", VIGIL_TYPE_TEXT, .optional = true}},
    .result = VIGIL_TYPE_TEXT,
    .call = time_of_day,
};

/* Reads "6:30", "06:30:15", "6.30", "6pm" or "24:00". */
static VigilError *parse_clock(const char *text, int *seconds) {
    int parts[3] = {};
    const char *at = text + strspn(text, " ");
    bool valid = g_ascii_isdigit(*at);
    for (int i = 0; valid && i < 3; i++) {
        for (int digits = 0; digits < 2 && g_ascii_isdigit(*at); digits++)
            parts[i] = parts[i] * 10 + (*at++ - '0');
        if (i == 2 || (*at != ':' && *at != '.'))
            break;
        valid = strspn(++at, G_CSET_DIGITS) == 2;
    }
    at += strspn(at, " ");
    bool pm = g_ascii_strcasecmp(at, "pm") == 0;
    if (pm || g_ascii_strcasecmp(at, "am") == 0) {
        valid &= parts[0] >= 1 && parts[0] <= 12;
        parts[0] = parts[0] % 12 + (pm ? 12 : 0);
    } else {
        valid &= !*at;
    }
    *seconds = parts[0] * 3600 + parts[1] * 60 + parts[2];
    if (!valid || parts[1] > 59 || parts[2] > 59 || *seconds > 24 * 3600)
        return vigil_error_new("'%s' is not a time of day; write it as '18:30'", text);
    return nullptr;
}

static VigilError *time_between(const VigilValue *arguments, VigilResult *result) {
    int from, until;
    VIGIL_TRY(parse_clock(arguments[1].text, &from));
    VIGIL_TRY(parse_clock(arguments[2].text, &until));
    g_autoptr(GDateTime) local = nullptr;
    VIGIL_TRY(localise(&arguments[0], &arguments[3], &local));
    int now = g_date_time_get_hour(local) * 3600 + g_date_time_get_minute(local) * 60 +
              g_date_time_get_second(local);
    bool spans_midnight = from > until;
    return give_bool(result,
                     spans_midnight ? now >= from || now < until : now >= from && now < until);
}

const VigilFunction vigil_function_time_between = {
    .name = "time_between",
    .summary = "Whether the clock in a time zone is at or after `from` and before `until`, such as "
               "'22:00' and '6:00'",
    .arguments = {{"time", VIGIL_TYPE_TIME},
                  {"from", VIGIL_TYPE_TEXT},
                  {"until", VIGIL_TYPE_TEXT},
                  {"time_zone", VIGIL_TYPE_TEXT, .optional = true}},
    .result = VIGIL_TYPE_BOOL,
    .call = time_between,
};

static VigilError *weekday(const VigilValue *arguments, VigilResult *result) {
    g_autoptr(GDateTime) local = nullptr;
    VIGIL_TRY(localise(&arguments[0], &arguments[1], &local));
    return give_int(result, g_date_time_get_day_of_week(local));
}

const VigilFunction vigil_function_weekday = {
    .name = "weekday",
    .summary = "The day in a time zone, from 1 for Monday to 7 for Sunday",
    .arguments = {{"time", VIGIL_TYPE_TIME}, {"time_zone", VIGIL_TYPE_TEXT, .optional = true}},
    .result = VIGIL_TYPE_INT,
    .call = weekday,
};

static VigilError *seconds_between(const VigilValue *arguments, VigilResult *result) {
    return give_double(result, (double)(arguments[1].time - arguments[0].time) / VIGIL_SECOND);
}

const VigilFunction vigil_function_seconds_between = {
    .name = "seconds_between",
    .summary = "The seconds from one time to another",
    .arguments = {{"from", VIGIL_TYPE_TIME}, {"until", VIGIL_TYPE_TIME}},
    .result = VIGIL_TYPE_DOUBLE,
    .call = seconds_between,
};
