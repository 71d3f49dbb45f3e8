#include "printer.h"

#include <errno.h>
#include <stdio.h>
#include <vigil/text.h>

enum {
    MEASURED_LINES = 200,
    WIDEST_COLUMN = 60 /* a longer value is printed whole, but widens only its own line */
};

VigilError *check_output(bool *reader_left) {
    if (!ferror(stdout))
        return nullptr;
    *reader_left = errno == EPIPE;
    return *reader_left ? nullptr : vigil_error_new("standard output: %s", g_strerror(errno));
}

static void print_aligned(const Printer *printer, char *const *cells) {
    g_autoptr(GString) line = g_string_new(nullptr);
    for (int i = 0; i < printer->count; i++) {
        size_t width = g_utf8_strlen(cells[i], -1);
        int padding = (int)(MAX(width, printer->widths[i]) - width);
        g_string_append_printf(line, "%s%*s  ", cells[i], padding, "");
    }
    puts(g_strchomp(line->str));
}

static void print_waiting(Printer *printer) {
    g_autoptr(GPtrArray) lines = g_steal_pointer(&printer->waiting);
    for (guint i = 0; lines && i < lines->len; i++)
        print_aligned(printer, lines->pdata[i]);
}

/* Takes `cells`. */
static void add_line(Printer *printer, GStrv cells) {
    g_ptr_array_add(printer->waiting, cells);
    for (int i = 0; i < printer->count; i++)
        printer->widths[i] =
            CLAMP((size_t)g_utf8_strlen(cells[i], -1), printer->widths[i], WIDEST_COLUMN);
    if (printer->waiting->len == MEASURED_LINES)
        print_waiting(printer);
}

static void print_cells(Printer *printer, const VigilValue *row) {
    g_auto(GStrv) cells = g_new0(char *, printer->count + 1);
    for (int i = 0; i < printer->count; i++) {
        const char *reference =
            row[i].type == VIGIL_TYPE_BLOB ? vigil_archive_reference(row[i].blob) : nullptr;
        g_autofree char *text = reference ? g_strdup(reference) : vigil_value_format(&row[i]);
        cells[i] = printer->csv ? vigil_text_csv_cell(text) : vigil_text_printable(text);
    }
    if (printer->csv) {
        g_autofree char *line = g_strjoinv(",", cells);
        puts(*line ? line : "\"\""); /* readers skip an empty line */
    } else if (printer->waiting) {
        add_line(printer, g_steal_pointer(&cells));
    } else {
        print_aligned(printer, cells);
    }
}

static VigilError *print_row(void *data, const VigilValue *row) {
    Printer *printer = data;
    if (printer->json) {
        g_autofree char *line = vigil_archive_row_json(printer->columns, row, printer->count);
        puts(line);
    } else {
        print_cells(printer, row);
    }
    return check_output(&printer->reader_left);
}

static VigilError *print_header(void *data, const VigilColumn *columns, int count) {
    Printer *printer = data;
    if (printer->json && printer->csv)
        return vigil_error_new("choose one of --json and --csv");
    printer_finish(printer);
    printer->count = count;
    printer->columns = g_new(VigilColumn, count);
    g_autofree VigilValue *names = g_new(VigilValue, count);
    for (int i = 0; i < count; i++) {
        printer->columns[i] = (VigilColumn){g_intern_string(columns[i].name), columns[i].type};
        names[i] = (VigilValue){VIGIL_TYPE_TEXT, .text = columns[i].name};
    }
    if (printer->json)
        return nullptr;
    printer->widths = g_new0(size_t, count);
    printer->waiting = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    return print_row(printer, names);
}

RowSink printer_sink(Printer *printer) {
    return (RowSink){print_header, print_row, printer, &printer->reader_left};
}

void printer_finish(Printer *printer) {
    print_waiting(printer);
    g_clear_pointer(&printer->columns, g_free);
    g_clear_pointer(&printer->widths, g_free);
}
