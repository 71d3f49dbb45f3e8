/* Watchlists: files of plates as people save them, matched by probability and edited in place.
 * A loaded list never changes, so any thread may use it. */
#ifndef VIGIL_WATCHLIST_H
#define VIGIL_WATCHLIST_H

#include <vigil/plate.h>
#include <vigil/time.h>

VIGIL_BEGIN_DECLS

#define VIGIL_LIST_MAX_BYTES ((size_t)1 << 30)
#define VIGIL_LIST_MAX_COLUMNS 256
#define VIGIL_LIST_MAX_PATTERNS 10000

typedef struct VigilWatchlist VigilWatchlist;

typedef enum {
    VIGIL_DATES_AUTO, /* whatever the file proves; a date that could be either is an error */
    VIGIL_DATES_DAY_FIRST,
    VIGIL_DATES_MONTH_FIRST,
} VigilDateOrder;

/* What a file cannot say about itself. All zero, or a nullptr format, suits most files.
 * Pairs are a name and a value in turn, ended by nullptr. */
typedef struct {
    const char *column; /* of the plates: its heading, or its number from 1 */
    VigilDateOrder dates;
    const char *const *fixed; /* a fixed-width file: pairs such as "plate", "27-37", from 1 */
    const char *query;        /* a SQLite database: the SELECT that gives the rows */
    const char *const *only;  /* pairs of a column and the value that a row must have there */
    bool admits; /* its cars are let in, so rows marked as blocked among them are an error */
} VigilListFormat;

/* `*list` is owned. Errors name the file. Rows that can't be used are problems, not errors. */
VIGIL_API VigilError *vigil_watchlist_load(const char *path, const VigilListFormat *format,
                                           VigilWatchlist **list);

/* The same from UTF-8 text, to preview an upload. `name` stands for the file. */
VIGIL_API VigilError *vigil_watchlist_parse(const char *name, const char *text,
                                            const VigilListFormat *format, VigilWatchlist **list);

/* Returns `list`, now also owned by the caller. */
VIGIL_API VigilWatchlist *vigil_watchlist_ref(VigilWatchlist *list);
VIGIL_API void vigil_watchlist_unref(VigilWatchlist *list);

typedef struct {
    int line;
    const char *message;
} VigilListProblem;

/* How a file was understood. Columns count from 0, and -1 means that there is none. */
typedef struct {
    const char *name;           /* the file's, without folder or extension */
    const char *summary;        /* all of this in one line, for people */
    const char *const *columns; /* headings, or "column 2" where there is none */
    int column_count;
    int header_line; /* 0 if there is no header */
    int plate_column, note_column, from_column, until_column;
    int entry_count;
    const VigilListProblem *problems; /* the first thousand */
    int problem_count, problem_total;
} VigilListInfo;

/* Borrowed from the list. */
VIGIL_API const VigilListInfo *vigil_watchlist_info(const VigilWatchlist *list);

/* Logs the first `most` problems as warnings, and how many others there are. */
VIGIL_API void vigil_watchlist_warn(const VigilWatchlist *list, int most);

/* No text is nullptr; what the row lacks is empty. */
typedef struct {
    int line;
    const char *text; /* the plate or pattern, as written */
    const char *note;
    const char *valid_from, *valid_until; /* year first, however they were written */
    const char *details;                  /* a JSON object of all the other cells */
} VigilListEntry;

/* Owned: an entry, by its place in the file from 0 to `entry_count` - 1. */
VIGIL_API VigilListEntry *vigil_watchlist_entry(const VigilWatchlist *list, int index);
VIGIL_API void vigil_list_entry_free(VigilListEntry *entry);

typedef enum {
    VIGIL_MATCH_EXACT,    /* the best reading */
    VIGIL_MATCH_PROBABLE, /* the best reading, which is less likely right than wrong */
    VIGIL_MATCH_POSSIBLE, /* another reading that clears vigil_watchlist_bar() */
    VIGIL_MATCH_PATTERN,  /* the best reading fits a wildcard or regular expression */
} VigilMatchKind;

/* Static: "exact", "probable", "possible" or "pattern". */
VIGIL_API const char *vigil_match_kind_name(VigilMatchKind kind);

typedef struct {
    const VigilReading *readings; /* best first; they need not be normalised */
    int reading_count;
    bool exact;            /* only exact and pattern matches, of a reading that is likely right */
    VigilTime time;        /* entries must be valid then; VIGIL_TIME_START ignores their dates */
    const char *time_zone; /* that the list's dates are in; nullptr means UTC */
} VigilListQuery;

typedef struct {
    int entry; /* for vigil_watchlist_entry(); the first valid row, if several have this plate */
    VigilMatchKind kind;
    VigilReading reading; /* that matched, with the probability of all that fold to it */
} VigilMatch;

#define VIGIL_MAX_MATCHES 16

/* Returns the number of matches: plates first, then patterns. */
VIGIL_API int vigil_watchlist_match(const VigilWatchlist *list, const VigilListQuery *query,
                                    VigilMatch matches[VIGIL_MAX_MATCHES]);

/* The probability that a reading other than the best needs. It rises with the list's size. */
VIGIL_API double vigil_watchlist_bar(const VigilWatchlist *list);

/* Changes to a list that is read with no format. Each replaces the file atomically, waits for other
 * editors in any thread or process, leaves the other rows as they are, and fails without a change
 * if the result would not read back.
 *
 * `cells` are pairs of a column and its value, ended by nullptr. "plate", "note", "valid_from" and
 * "valid_until" stand for the file's own such columns. A column that it lacks is added. */

/* Makes the file if there is none. A plate that is already listed is an error. */
VIGIL_API VigilError *vigil_watchlist_add(const char *path, const char *const *cells);

/* `line` and `text` are the entry's, so that a row that has since changed is not hit. Cells that
 * are not named keep their values. */
VIGIL_API VigilError *vigil_watchlist_edit(const char *path, int line, const char *text,
                                           const char *const *cells);
VIGIL_API VigilError *vigil_watchlist_remove(const char *path, int line, const char *text);

/* Adds each entry of `source` that the file lacks, with all of its columns, and counts them. */
VIGIL_API VigilError *vigil_watchlist_import(const char *path, const VigilWatchlist *source,
                                             int *added);

VIGIL_END_DECLS

#endif
