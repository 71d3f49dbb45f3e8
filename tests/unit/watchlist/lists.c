#include "lists.h"

VigilWatchlist *parse_list(const char *text, const VigilListFormat *format) {
    VigilWatchlist *list;
    assert_ok(vigil_watchlist_parse("list.csv", text, format, &list));
    return list;
}

char *describe_entries(const VigilWatchlist *list) {
    GString *text = g_string_new(nullptr);
    for (int i = 0; i < vigil_watchlist_info(list)->entry_count; i++) {
        g_autoptr(VigilListEntry) entry = vigil_watchlist_entry(list, i);
        g_string_append_printf(text, "%s%s%s%s", i ? " " : "", entry->text, *entry->note ? "=" : "",
                               entry->note);
    }
    return g_string_free(text, false);
}

char *describe_matches(const VigilWatchlist *list, const char *readings, VigilListQuery query) {
    VigilReading parsed[VIGIL_MAX_READINGS];
    query.readings = parsed;
    query.reading_count = vigil_readings_parse(readings, parsed);
    VigilMatch matches[VIGIL_MAX_MATCHES];
    int count = vigil_watchlist_match(list, &query, matches);
    GString *text = g_string_new(nullptr);
    for (int i = 0; i < count; i++) {
        g_autoptr(VigilListEntry) entry = vigil_watchlist_entry(list, matches[i].entry);
        g_string_append_printf(text, "%s%s:%s", i ? " " : "", entry->text,
                               vigil_match_kind_name(matches[i].kind));
    }
    return g_string_free(text, false);
}

bool is_listed(const VigilWatchlist *list, const char *plate, const char *time) {
    VigilListQuery query = {.time = VIGIL_TIME_START};
    if (time)
        assert_ok(vigil_time_parse(time, nullptr, &query.time));
    g_autofree char *readings = g_strconcat(plate, ":1", nullptr);
    g_autofree char *matches = describe_matches(list, readings, query);
    return *matches;
}
