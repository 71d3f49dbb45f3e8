/* The first rows of a list under one separator, from which its layout is judged. */
#ifndef WATCHLIST_SAMPLE_H
#define WATCHLIST_SAMPLE_H

#include "rows.h"

constexpr int SAMPLE_ROWS = 200;

typedef struct {
    GStrv cells;
    int line, count, filled;
    bool comment;
    bool has_plate; /* some cell looks just like one */
    uint8_t likeness[VIGIL_LIST_MAX_COLUMNS];
} SampleRow;

typedef struct {
    SampleRow rows[SAMPLE_ROWS];
    int count, width;
} Sample;

/* Owned. */
Sample *sample_take(const char *text, const Dialect *dialect);
void sample_free(Sample *sample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sample, sample_free)

/* Of a column, from row `first` down. Comments and empty cells don't count. */
typedef struct {
    int filled;
    int likeness; /* summed */
    double mean_likeness;
    size_t characters;
} ColumnFacts;
ColumnFacts sample_facts(const Sample *sample, int first, int column);

/* The column that is most like plates, from row `first` down; the leftmost of equals. */
int sample_best_column(const Sample *sample, int first);

bool sample_has_dates(const Sample *sample, int first, int column);

#endif
