/* The latest keys that were noted, each with a time. The oldest make way, so memory stays flat. */
#ifndef WATCHLIST_RECENT_H
#define WATCHLIST_RECENT_H

#include <glib.h>
#include <vigil/time.h>

typedef struct Recent Recent;

Recent *recent_new(unsigned capacity);
void recent_free(Recent *recent);

void recent_note(Recent *recent, const char *key, VigilTime time);

/* Borrowed until the next note: when `key` was last noted, or nullptr. */
const VigilTime *recent_find(const Recent *recent, const char *key);

#endif
