/* What a column's heading says that it holds. */
#ifndef WATCHLIST_HEADINGS_H
#define WATCHLIST_HEADINGS_H

#include <vigil/watchlist.h>

typedef enum {
    ROLE_NONE,
    ROLE_PLATE,
    ROLE_NOTE,
    ROLE_FROM,
    ROLE_UNTIL,
} Role;

/* A heading that is not sure needs the cells beneath it to agree. */
typedef enum {
    SURE_MAYBE = 1,
    SURE_LIKELY,
    SURE_CERTAIN,
} Sureness;

typedef struct {
    Role role;
    Sureness sureness;
} Meaning;

Meaning heading_meaning(const char *heading);

/* Whether a user's name for a column fits: case, accents, punctuation and brackets aside. */
bool heading_equal(const char *heading, const char *name);

/* Whether a column sorts rows into those to let in and those to keep out, as Hikvision's does. */
bool heading_mixes_lists(const char *heading);

/* The order that a heading such as "Until (DD/MM/YYYY)" states. */
VigilDateOrder heading_date_order(const char *heading);

#endif
