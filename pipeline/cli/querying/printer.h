/* Prints rows as an aligned table, JSON lines or CSV. */
#ifndef VIGIL_CLI_PRINTER_H
#define VIGIL_CLI_PRINTER_H

#include "ask.h"

/* Begins as {0}, with `json` and `csv` from the command line. */
typedef struct {
    gboolean json, csv;
    bool reader_left; /* nobody reads standard output any more */
    int count;
    VigilColumn *columns;
    GPtrArray *waiting; /* a table's first lines, which decide the widths */
    size_t *widths;
} Printer;

/* Two rows of an options table. */
#define PRINTER_OPTIONS(printer)                                                                   \
    {"json", 0, 0, G_OPTION_ARG_NONE, &(printer).json, "Print one JSON object a line", nullptr}, { \
        "csv", 0, 0, G_OPTION_ARG_NONE, &(printer).csv, "Print CSV with a header", nullptr         \
    }

/* It borrows the printer. */
RowSink printer_sink(Printer *printer);

/* Prints what is still waiting, and frees what the printer holds. */
void printer_finish(Printer *printer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Printer, printer_finish)

/* Fails if writing to standard output has, unless its reader has just left. */
VigilError *check_output(bool *reader_left);

#endif
