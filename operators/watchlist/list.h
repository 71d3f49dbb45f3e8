/* The inside of a loaded list. It keeps the file's text and, for each entry, only a key and where
 * its row is; the row is cut into cells again on the rare occasion that it matches. */
#ifndef WATCHLIST_LIST_H
#define WATCHLIST_LIST_H

#include <glib.h>
#include <vigil/autoptr.h>

#include "layout.h"

constexpr uint32_t NO_ENTRY = UINT32_MAX;
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* The comment by which a file says that it is empty on purpose. */
#define EMPTY_MARK "# empty"

typedef struct {
    uint64_t key; /* 0 for a pattern */
    uint32_t offset, line;
    uint32_t next; /* in its bucket, in the order of the file */
    uint32_t column;
} Entry;

typedef struct {
    GRegex *regex;
    uint32_t entry;
} Pattern;

struct VigilWatchlist {
    VigilListInfo info;
    char *path, *text;
    Layout layout;
    VigilDateOrder dates;
    GArray *entries, *patterns, *problems;
    int unusable_rows;
    int filtered_rows; /* left out by the format's `only` */
    uint32_t *buckets;
    int bucket_bits;
    GStringChunk *strings;
};

static inline const Entry *list_entry(const VigilWatchlist *list, uint32_t index) {
    return &g_array_index(list->entries, Entry, index);
}

/* Takes `text`, and is otherwise vigil_watchlist_parse(). */
VigilError *list_from_text(const char *path, char *text, const VigilListFormat *format,
                           VigilWatchlist **list);

/* Reads the rows of a list whose text and layout are set. */
VigilError *list_read_rows(VigilWatchlist *list, const VigilListFormat *format);

/* A folded plate as a number that no other has; 0 if it is too long to be listed. */
uint64_t list_key(const char *plate);

/* The first entry with this key, or the next one after `entry`; NO_ENTRY if there is none. */
uint32_t list_find(const VigilWatchlist *list, uint64_t key);
uint32_t list_find_next(const VigilWatchlist *list, uint32_t entry);

/* Opens `rows` with the row of an entry as the current one. */
void list_open_row(const VigilWatchlist *list, uint32_t entry, Rows *rows);

/* Whether the query's time lies within an entry's dates. */
bool list_is_valid(const VigilWatchlist *list, uint32_t entry, const VigilListQuery *query);

/* `*text` is owned: the rows that a query gives, as CSV with a header. */
VigilError *database_to_text(const char *path, const char *query, char **text);

#endif
