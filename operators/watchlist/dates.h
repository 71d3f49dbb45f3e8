/* Dates as lists spell them. Unlike vigil_time_parse(), it takes any order of the parts, says which
 * order a spelling proves, and allocates nothing, since a list may hold millions. */
#ifndef WATCHLIST_DATES_H
#define WATCHLIST_DATES_H

#include <vigil/watchlist.h>

constexpr int64_t DAY_SECONDS = 86400;

typedef enum {
    DATE_INVALID,
    DATE_NONE,        /* empty, or a word such as "never" */
    DATE_CERTAIN,     /* it reads only one way, and says nothing about others */
    DATE_DAY_FIRST,   /* 31/01/2027 */
    DATE_MONTH_FIRST, /* 01/31/2027 */
    DATE_DOTTED,      /* 01.02.2027: day first wherever dots are used */
    DATE_AMBIGUOUS,   /* 01/02/2027 */
} DateSpelling;

typedef struct {
    int64_t seconds; /* since 1970, on the camera's clock unless `utc` */
    bool utc;
} Date;

/* With VIGIL_DATES_AUTO an ambiguous date is read day first. Else the other order is invalid. */
DateSpelling date_parse(const char *text, VigilDateOrder order, Date *date);

/* The first second after an end date, which lasts all day unless it has a time. */
int64_t date_end(Date date);

/* Owned: "2027-01-31", "2027-01-31 18:30:00" or the same with "Z". */
char *date_format(Date date);

/* From 1 to 12 for an English month or its start of three letters or more, else 0. */
int date_month(const char *word, size_t length);

/* The seconds since 1970 that a clock in `time_zone`, or in UTC for nullptr, shows at `time`. */
int64_t date_local_seconds(VigilTime time, const char *time_zone);

#endif
