/* The lists of one stage: their options, and the thread that keeps them fresh. */
#ifndef WATCHLIST_SHELF_H
#define WATCHLIST_SHELF_H

#include <glib.h>

#include "live.h"
#include "rules.h"

typedef struct {
    const char *file, *name, *column, *query;
    const VigilNode *fixed, *only;
    int dates, match; /* `match` is a MatchMode */
    double cool_down;
    bool alert;
    RULE_MEMBERS;

    VigilListFormat format;
    Rules *rules;
    LiveList *live;
    char *default_name;
} NamedList;

typedef enum {
    MODE_PROBABLE,
    MODE_EXACT,
} MatchMode;
extern const char *const match_modes[];

typedef struct {
    NamedList *lists;
    int count;

    GThread *thread;
    GMutex lock;
    GCond wake;
    bool stopping;
} Shelf;

/* `*shelf` is owned, also on failure, and borrows `lists`, the stage's option. A list that does not
 * set `match`, `cool_down` or `alert` takes them from `defaults`. */
VigilError *shelf_new(const VigilNode *lists, const NamedList *defaults, Shelf **shelf);
void shelf_free(Shelf *shelf);

#endif
