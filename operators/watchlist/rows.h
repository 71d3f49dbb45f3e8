/* Cuts the text of a list into rows and cells. */
#ifndef WATCHLIST_ROWS_H
#define WATCHLIST_ROWS_H

#include <csv.h>
#include <glib.h>
#include <vigil/watchlist.h>

typedef struct {
    char separator; /* 0 for fixed width */
    int span_count;
    struct {
        int first, last; /* characters, from 1 */
    } spans[VIGIL_LIST_MAX_COLUMNS];
} Dialect;

typedef struct {
    /* The current row is the text from `start` to `end`, its line end included. */
    size_t start, end;
    int line;
    int count;     /* of cells, without empty ones at the end */
    bool unclosed; /* it opens a quote that nothing closes */
    bool too_wide;

    const Dialect *dialect;
    const char *text;
    int next_line, seen;
    bool complete;
    struct csv_parser parser;
    GString *store;
    size_t cells[VIGIL_LIST_MAX_COLUMNS];
} Rows;

/* Borrows `dialect` and `text`. The first row begins at `offset`, on `line`. */
void rows_open(Rows *rows, const Dialect *dialect, const char *text, size_t offset, int line);
void rows_close(Rows *rows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rows, rows_close)

/* Steps to the next row that holds anything. */
bool rows_next(Rows *rows);

/* Borrowed until the next row: trimmed, and empty for a column that the row lacks. */
const char *rows_cell(const Rows *rows, int column);

/* Owned: all cells of the row. */
GStrv rows_cells(const Rows *rows);

/* Whether the row is a `#` comment or a Markdown fence or rule. */
bool rows_is_comment(const Rows *rows);

/* Whether the row is the "sep=;" by which some programs tell Excel their separator. */
bool rows_is_separator_hint(const Rows *rows);

/* Appends `cell` in quotes. */
void rows_append_quoted(GString *text, const char *cell);

#endif
