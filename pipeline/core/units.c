/* Durations and sizes as people write them. */
#include <glib.h>
#include <vigil/time.h>

typedef struct {
    const char *spellings; /* each between bars */
    double factor;
} Unit;

static const Unit durations[] = {
    {"||s|sec|secs|second|seconds|", 1},
    {"|ms|", 0.001},
    {"|m|min|mins|minute|minutes|", 60},
    {"|h|hr|hrs|hour|hours|", 3600},
    {"|d|day|days|", 24 * 3600},
    {"|w|week|weeks|", 7 * 24 * 3600},
    {"|y|year|years|", 365.25 * 24 * 3600},
    {},
};

static const Unit sizes[] = {
    {"||b|byte|bytes|", 1}, {"|k|kb|", 1e3},
    {"|m|mb|", 1e6},        {"|g|gb|", 1e9},
    {"|t|tb|", 1e12},       {"|kib|", 0x1p10},
    {"|mib|", 0x1p20},      {"|gib|", 0x1p30},
    {"|tib|", 0x1p40},      {},
};

static bool parse_amount(const char *text, const Unit *units, double most, double *amount) {
    g_autofree char *lower = g_strstrip(g_ascii_strdown(text, -1));
    char *end;
    double number = g_ascii_strtod(lower, &end);
    if (end == lower)
        return false;
    g_autofree char *spelling = g_strdup_printf("|%s|", g_strchug(end));
    for (; units->spellings; units++) {
        if (strstr(units->spellings, spelling)) {
            *amount = number * units->factor;
            return *amount >= 0 && *amount <= most;
        }
    }
    return false;
}

VigilError *vigil_duration_parse(const char *text, double *seconds) {
    /* A thousand years still fit when added to a time in microseconds. */
    if (!parse_amount(text, durations, 3.2e10, seconds))
        return vigil_error_new("'%s' is not a duration such as 0.5s, 10m, 2h or 30d", text);
    return nullptr;
}

VigilError *vigil_size_parse(const char *text, int64_t *bytes) {
    double amount;
    if (!parse_amount(text, sizes, 1e18, &amount))
        return vigil_error_new("'%s' is not a size such as 500kB, 64MB or 2GB", text);
    *bytes = (int64_t)(amount + 0.5);
    return nullptr;
}
