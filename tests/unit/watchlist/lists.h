/* What the watchlist tests share. */
#ifndef VIGIL_TEST_LISTS_H
#define VIGIL_TEST_LISTS_H

#include <glib.h>
#include <vigil/autoptr.h>
#include <vigil/watchlist.h>

#include "support.h"

#define PAIRS(...) ((const char *const[]){__VA_ARGS__, nullptr})

/* Owned: a list that must parse. */
VigilWatchlist *parse_list(const char *text, const VigilListFormat *format);

/* Owned: each entry as "PLATE=note", or "PLATE" if it has none, with spaces between them. */
char *describe_entries(const VigilWatchlist *list);

/* Owned: the matches of `readings`, such as "AB1:0.9 A81:0.1", each as "entry:kind". */
char *describe_matches(const VigilWatchlist *list, const char *readings, VigilListQuery query);

/* Whether a sure reading of `plate` matches at `time`, which may be nullptr. */
bool is_listed(const VigilWatchlist *list, const char *plate, const char *time);

#endif
