#include "sample.h"

#include <string.h>

#include "cell.h"
#include "dates.h"

Sample *sample_take(const char *text, const Dialect *dialect) {
    Sample *sample = g_new0(Sample, 1);
    g_auto(Rows) rows = {};
    rows_open(&rows, dialect, text, 0, 1);
    while (sample->count < SAMPLE_ROWS && rows_next(&rows)) {
        bool comment = rows_is_comment(&rows);
        if ((comment && rows.count < 2) || rows_is_separator_hint(&rows))
            continue; /* it can't be a header, and a long preamble must not fill the sample */
        SampleRow *row = &sample->rows[sample->count++];
        *row = (SampleRow){rows_cells(&rows), rows.line, rows.count, .comment = comment};
        for (int i = 0; i < row->count; i++) {
            row->likeness[i] = cell_read(row->cells[i]).likeness;
            row->filled += row->cells[i][0] != '\0';
            row->has_plate |= row->likeness[i] == LIKE_PLATE;
        }
        if (!comment)
            sample->width = MAX(sample->width, row->count);
    }
    return sample;
}

void sample_free(Sample *sample) {
    for (int i = 0; i < sample->count; i++)
        g_strfreev(sample->rows[i].cells);
    g_free(sample);
}

static const char *data_cell(const SampleRow *row, int column) {
    return !row->comment && column < row->count ? row->cells[column] : "";
}

ColumnFacts sample_facts(const Sample *sample, int first, int column) {
    ColumnFacts facts = {};
    for (int i = first; i < sample->count; i++) {
        const char *cell = data_cell(&sample->rows[i], column);
        if (!*cell)
            continue;
        facts.filled++;
        facts.likeness += sample->rows[i].likeness[column];
        facts.characters += strlen(cell);
    }
    facts.mean_likeness = (double)facts.likeness / MAX(facts.filled, 1);
    return facts;
}

int sample_best_column(const Sample *sample, int first) {
    int best = 0, best_likeness = 0;
    for (int column = 0; column < sample->width; column++) {
        int likeness = sample_facts(sample, first, column).likeness;
        /* Plates mostly come first, so a later column must be clearly better. */
        if (likeness * 4 > best_likeness * 5) {
            best = column;
            best_likeness = likeness;
        }
    }
    return best;
}

bool sample_has_dates(const Sample *sample, int first, int column) {
    Date date;
    for (int i = first; i < sample->count; i++) {
        const char *cell = data_cell(&sample->rows[i], column);
        if (strlen(cell) > 5 && date_parse(cell, VIGIL_DATES_AUTO, &date) > DATE_NONE)
            return true;
    }
    return false;
}
