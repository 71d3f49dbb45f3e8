/* A list that follows its file. One thread polls it; any thread may get the current version. */
#ifndef WATCHLIST_LIVE_H
#define WATCHLIST_LIVE_H

#include <vigil/watchlist.h>

constexpr int LIVE_POLL_MICROSECONDS = 250000;

typedef struct LiveList LiveList;

/* `*live` is owned, and borrows `path` and `format`. */
VigilError *live_new(const char *path, const VigilListFormat *format, LiveList **live);
void live_free(LiveList *live);

/* Owned. */
VigilWatchlist *live_get(LiveList *live);

/* Loads the file once it has changed and then stayed the same for one poll. A version that is
 * broken, half written or suddenly empty is reported, and the old one stays. */
void live_poll(LiveList *live);

#endif
