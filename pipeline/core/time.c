#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <vigil/time.h>

constexpr VigilTime YEAR_1 = INT64_C(-62135596800) * VIGIL_SECOND;
constexpr VigilTime YEAR_10000 = INT64_C(253402300800) * VIGIL_SECOND;

const char *vigil_time_format(VigilTime time, char text[VIGIL_TIME_TEXT_SIZE]) {
    int64_t since_year_1 = CLAMP(time, YEAR_1, YEAR_10000 - 1) - YEAR_1;
    time_t seconds = since_year_1 / VIGIL_SECOND + YEAR_1 / VIGIL_SECOND;
    struct tm utc;
    gmtime_r(&seconds, &utc);
    g_snprintf(text, VIGIL_TIME_TEXT_SIZE, "%04d-%02d-%02dT%02d:%02d:%02d.%06dZ",
               utc.tm_year + 1900, utc.tm_mon + 1, utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec,
               (int)(since_year_1 % VIGIL_SECOND));
    return text;
}

static VigilError *find_zone(const char *name, GTimeZone **zone) {
    *zone = name ? g_time_zone_new_identifier(name) : g_time_zone_new_utc();
    return *zone
               ? nullptr
               : vigil_error_new("no time zone '%s'; use a name such as Europe/Paris or UTC", name);
}

VigilError *vigil_time_zone_check(const char *name) {
    g_autoptr(GTimeZone) zone = nullptr;
    return find_zone(name, &zone);
}

/* Steps over one of `separators`, if they are given, and then a number of up to `digits`. */
static bool take_number(const char **at, const char *separators, int digits, int *number) {
    const char *next = *at;
    if (separators && !(*next && strchr(separators, *next++)))
        return false;
    if (!g_ascii_isdigit(*next))
        return false;
    for (*number = 0; digits-- && g_ascii_isdigit(*next); next++)
        *number = *number * 10 + (*next - '0');
    *at = next;
    return true;
}

/* Owned: `text` in the strict form that GLib reads, or nullptr if it does not begin with a date. */
static char *to_iso8601(const char *text) {
    int year, month, day, hour = 0, minute = 0, second = 0;
    const char *at = text;
    if (!take_number(&at, nullptr, 4, &year) || at - text != 4 ||
        !take_number(&at, "-:/.", 2, &month) || !take_number(&at, "-:/.", 2, &day))
        return nullptr;
    if (take_number(&at, "Tt ", 2, &hour) && take_number(&at, ":", 2, &minute))
        take_number(&at, ":", 2, &second);
    else if (*at == '.' || *at == ',')
        return nullptr; /* only seconds have a fraction */
    int fraction = (int)strspn(at, ".,0123456789");
    if (g_ascii_isdigit(*at))
        return nullptr;
    const char *offset = at + fraction + strspn(at + fraction, " ");
    if (!g_ascii_strcasecmp(offset, "z") || !g_ascii_strcasecmp(offset, "utc"))
        offset = "Z";
    return g_strdup_printf("%04d-%02d-%02dT%02d:%02d:%02d%.*s%s", year, month, day, hour, minute,
                           second, fraction, at, offset);
}

VigilError *vigil_time_parse(const char *text, const char *time_zone, VigilTime *time) {
    g_autoptr(GTimeZone) zone = nullptr;
    VIGIL_TRY(find_zone(time_zone, &zone));
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    g_autofree char *strict = to_iso8601(trimmed);
    g_autoptr(GDateTime) parsed = g_date_time_new_from_iso8601(strict ? strict : trimmed, zone);
    if (!parsed)
        return vigil_error_new("'%s' is not a time; write it as 2027-01-31 or 2027-01-31 18:30:00",
                               text);
    *time = g_date_time_to_unix(parsed) * VIGIL_SECOND + g_date_time_get_microsecond(parsed);
    return nullptr;
}
