/* Works out from the first rows of a list what its separator, header and columns are. */
#ifndef WATCHLIST_LAYOUT_H
#define WATCHLIST_LAYOUT_H

#include "rows.h"

constexpr int MAX_PLATE_COLUMNS = 8;

typedef struct {
    Dialect dialect;
    GStrv names;      /* of the columns; "column 2" where the header has none */
    int width;        /* the number of names */
    int header_width; /* the cells that the header has */
    int header_line;  /* 0 if there is none */
    bool header_guessed;
    int plates[MAX_PLATE_COLUMNS], plate_count;
    int note, from, until; /* -1 if there is none */
    int rival;             /* with no header, another column that looks like plates, or -1 */
} Layout;

VigilError *layout_detect(const char *text, const VigilListFormat *format, Layout *layout);
void layout_clear(Layout *layout);

/* The column with this heading; -1 if there is none. */
int layout_find_heading(const Layout *layout, const char *name);

/* The same, or the column with this number from 1. */
int layout_find(const Layout *layout, const char *name);

bool layout_is_plate(const Layout *layout, int column);

/* A note in the last column also has the cells that its unquoted commas made. */
bool layout_is_note(const Layout *layout, int column);

/* Owned: "commas, header on line 1, plates in 'Plate', notes in 'Note'". */
char *layout_describe(const Layout *layout);

#endif
