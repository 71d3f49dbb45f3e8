/* A watchlist: read, matched, imported and edited. An edit must change only what it names. */
#include "fuzz.h"

#include <glib.h>
#include <stdio.h>
#include <vigil/autoptr.h>
#include <vigil/watchlist.h>

#define ADDED "ZQ9FUZZ7"

static int entry_count(const VigilWatchlist *list) {
    return vigil_watchlist_info(list)->entry_count;
}

static void check_entries(const VigilWatchlist *list) {
    vigil_watchlist_warn(list, 3);
    for (int i = 0; i < entry_count(list); i++) {
        g_autoptr(VigilListEntry) entry = vigil_watchlist_entry(list, i);
        check_json(entry->details);
        VigilReading reading = {.probability = 1};
        if (!vigil_plate_normalise(entry->text, reading.text))
            continue;
        VigilMatch matches[VIGIL_MAX_MATCHES];
        VigilListQuery query = {&reading, 1, .time = i % 2 ? VIGIL_TIME_START : 0};
        for (int n = vigil_watchlist_match(list, &query, matches); n-- > 0;)
            g_assert_cmpint(matches[n].entry, <, entry_count(list));
    }
}

/* A byte-order mark is part of a cell, to no effect, until its row becomes the first. */
static const char *visible(const char *text) {
    while (g_str_has_prefix(text, "\xEF\xBB\xBF"))
        text += 3;
    return text;
}

/* The file must now hold the entries of `before` from `first` on, and then `added` others. */
static void check_kept(const VigilWatchlist *before, int first, int added) {
    g_autoptr(VigilWatchlist) after = nullptr;
    must(vigil_watchlist_load("list.csv", nullptr, &after));
    g_assert_cmpint(entry_count(after), ==, entry_count(before) - first + added);
    for (int i = first; i < entry_count(before); i++) {
        g_autoptr(VigilListEntry) old = vigil_watchlist_entry(before, i);
        g_autoptr(VigilListEntry) new = vigil_watchlist_entry(after, i - first);
        g_assert_cmpstr(visible(old->text), ==, visible(new->text));
        g_assert_cmpstr(old->valid_from, ==, new->valid_from);
        g_assert_cmpstr(old->valid_until, ==, new->valid_until);
    }
}

static void check_edits(const VigilWatchlist *list, const uint8_t *bytes, size_t length) {
    if (succeeds(vigil_watchlist_add("list.csv", (const char *[]){"plate", ADDED, nullptr})))
        check_kept(list, 0, 1);
    if (entry_count(list) == 0)
        return;
    write_file("list.csv", bytes, length);
    g_autoptr(VigilListEntry) entry = vigil_watchlist_entry(list, 0);
    const char *const note[] = {"note", "a \"new\", longer; note", nullptr};
    if (succeeds(vigil_watchlist_edit("list.csv", entry->line, entry->text, note)))
        check_kept(list, 0, 0);
    write_file("list.csv", bytes, length);
    if (succeeds(vigil_watchlist_remove("list.csv", entry->line, entry->text)))
        check_kept(list, 1, 0);
    remove("list.csv");
    int added;
    succeeds(vigil_watchlist_import("list.csv", list, &added));
}

void fuzz_watchlist(const uint8_t *bytes, size_t length) {
    write_file("list.csv", bytes, length);
    g_autoptr(VigilWatchlist) fixed = nullptr, list = nullptr;
    VigilListFormat format = {.fixed = (const char *[]){"plate", "3-9", "note", "10-20", nullptr}};
    if (succeeds(vigil_watchlist_load("list.csv", &format, &fixed)))
        check_entries(fixed);
    if (!succeeds(vigil_watchlist_load("list.csv", nullptr, &list)))
        return;
    check_entries(list);
    check_edits(list, bytes, length);
}
