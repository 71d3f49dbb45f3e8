/* What a cell of the plate column holds. */
#ifndef WATCHLIST_CELL_H
#define WATCHLIST_CELL_H

#include <glib.h>
#include <vigil/error.h>
#include <vigil/plate.h>

typedef enum {
    CELL_UNUSABLE,
    CELL_PLATE,
    CELL_PATTERN,
} CellKind;

/* How much a cell looks like a plate, for finding their column. */
enum {
    LIKE_NOTHING,
    LIKE_WORD,   /* "Bob", "CA", "17" */
    LIKE_VANITY, /* "BATMAN", "123456", "Flat2" */
    LIKE_PATTERN,
    LIKE_PLATE, /* "AB12 CDE" */
};

typedef struct {
    CellKind kind;
    int likeness;
    char plate[VIGIL_PLATE_SIZE]; /* normalised and folded */
    bool is_word;                 /* letters in mixed case, as a title or a name has */
    const char *problem;          /* static: why it is unusable, to follow the cell's text */
} Cell;

Cell cell_read(const char *text);

/* Owned: for a CELL_PATTERN, the regular expression that whole plates must match. */
char *cell_pattern(const char *text);

/* `*regex` is owned: the same, compiled. */
VigilError *cell_compile(const char *text, GRegex **regex);

/* Whether two cells stand for the same plate or pattern. */
bool cell_equal(const char *a, const char *b);

#endif
