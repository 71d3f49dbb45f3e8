/* Turns each row of a list into entries, or into a problem that names its line. */
#include <string.h>

#include "cell.h"
#include "dates.h"
#include "headings.h"
#include "list.h"

constexpr int KEPT_PROBLEMS = 1000;

typedef struct {
    VigilWatchlist *list;
    Rows rows;
    const char *const *only;
    int only_columns[VIGIL_LIST_MAX_COLUMNS];
    int spellings[DATE_AMBIGUOUS + 1]; /* how many dates there are of each */
    int ambiguous_line;
    const char *ambiguous_date;
    int group_column; /* while all rows so far are of one group; else -1 */
    const char *group;
    bool admits, mixed;
} Reader;

VIGIL_PRINTF(3, 4) static void report(VigilWatchlist *list, int line, const char *format, ...) {
    if (list->info.problem_total++ >= KEPT_PROBLEMS)
        return;
    va_list values;
    va_start(values, format);
    g_autofree char *message = g_strdup_vprintf(format, values);
    va_end(values);
    g_autofree char *valid = g_utf8_make_valid(message, -1); /* a cell may have been cut short */
    VigilListProblem problem = {line, g_string_chunk_insert(list->strings, valid)};
    g_array_append_val(list->problems, problem);
}

static void reject(Reader *reader, const char *cell, const char *problem) {
    reader->list->unusable_rows++;
    report(reader->list, reader->rows.line, "'%.60s' %s", cell, problem);
}

static DateSpelling check_date(Reader *reader, int column, Date *date) {
    if (column < 0)
        return DATE_NONE;
    const char *text = rows_cell(&reader->rows, column);
    DateSpelling spelling = date_parse(text, reader->list->dates, date);
    if (spelling == DATE_INVALID)
        reject(reader, text, "is not a date, so the row is left out; write it as 2027-01-31");
    if (!reader->spellings[spelling]++ && spelling == DATE_AMBIGUOUS) {
        reader->ambiguous_line = reader->rows.line;
        reader->ambiguous_date = g_string_chunk_insert(reader->list->strings, text);
    }
    return spelling;
}

static bool check_dates(Reader *reader) {
    const Layout *layout = &reader->list->layout;
    Date from = {}, until = {};
    DateSpelling first = check_date(reader, layout->from, &from);
    DateSpelling last = first == DATE_INVALID ? first : check_date(reader, layout->until, &until);
    bool settled =
        first > DATE_NONE && first < DATE_DOTTED && last > DATE_NONE && last < DATE_DOTTED;
    if (settled && from.seconds >= date_end(until))
        report(reader->list, reader->rows.line, "the entry ends before it begins");
    return last != DATE_INVALID;
}

static VigilError *settle_date_order(const Reader *reader) {
    VigilWatchlist *list = reader->list;
    bool day = reader->spellings[DATE_DAY_FIRST], month = reader->spellings[DATE_MONTH_FIRST];
    if (list->dates != VIGIL_DATES_AUTO)
        return nullptr;
    if (day != month)
        list->dates = day ? VIGIL_DATES_DAY_FIRST : VIGIL_DATES_MONTH_FIRST;
    else if (reader->ambiguous_line)
        return vigil_error_new("%s:%d: in '%s' the day or the month could come first; write dates "
                               "as 2027-01-31, or put (DD/MM/YYYY) or (MM/DD/YYYY) in the heading",
                               list->path, reader->ambiguous_line, reader->ambiguous_date);
    return nullptr;
}

static bool add_pattern(Reader *reader, const char *text) {
    VigilWatchlist *list = reader->list;
    Pattern pattern = {.entry = list->entries->len};
    VigilError *error = cell_compile(text, &pattern.regex);
    if (error) {
        list->unusable_rows++;
        report(list, reader->rows.line, "%.200s", vigil_error_message(error));
        vigil_error_free(error);
        return false;
    }
    g_array_append_val(list->patterns, pattern);
    return true;
}

static void add_entry(Reader *reader, int column, const Cell *cell) {
    const Rows *rows = &reader->rows;
    if (cell->kind == CELL_PATTERN && !add_pattern(reader, rows_cell(rows, column)))
        return;
    if (cell->is_word)
        report(reader->list, rows->line,
               "'%.60s' is taken as a plate; write it in capitals if it is one, else after a #",
               rows_cell(rows, column));
    Entry entry = {cell->kind == CELL_PLATE ? list_key(cell->plate) : 0, rows->start, rows->line,
                   NO_ENTRY, column};
    g_array_append_val(reader->list->entries, entry);
}

static bool passes_filter(const Reader *reader) {
    for (int i = 0; reader->only && reader->only[2 * i]; i++)
        if (g_ascii_strcasecmp(rows_cell(&reader->rows, reader->only_columns[i]),
                               reader->only[2 * i + 1]))
            return false;
    return true;
}

/* Comments, titles, footers, and the header, which repeats where exports were joined. */
static bool is_furniture(const Reader *reader) {
    const Layout *layout = &reader->list->layout;
    const Rows *rows = &reader->rows;
    const char *line = rows->text + rows->start, *plate = rows_cell(rows, layout->plates[0]);
    if (rows_is_separator_hint(rows))
        return true;
    if (rows_is_comment(rows)) {
        const char *first = rows_cell(rows, 0);
        bool numbered = first[0] == '#' && first[1] && !first[1 + strspn(first + 1, "0123456789")];
        return !numbered || strcmp(layout->names[0], "#") != 0;
    }
    if (rows->line <= layout->header_line)
        return rows->line == layout->header_line || cell_read(plate).likeness < LIKE_PATTERN ||
               (rows->count == 1 && layout->header_width > 1 && strchr(plate, ' '));
    return !g_ascii_strncasecmp(line, "TOTAL RECORD", 12) ||
           (layout->header_line && !strcmp(plate, layout->names[layout->plates[0]]));
}

/* Taken whole as a gate's list, such a file would open for the barred cars too. */
static void check_group(Reader *reader) {
    VigilWatchlist *list = reader->list;
    const char *group = rows_cell(&reader->rows, reader->group_column);
    if (!reader->group)
        reader->group = g_string_chunk_insert(list->strings, group);
    if (!strcmp(group, reader->group))
        return;
    report(
        list, reader->rows.line,
        "allowed and blocked plates are mixed, and all are matched; `only: {%d: %s}` in a config "
        "takes one group",
        reader->group_column + 1, group);
    reader->group_column = -1;
    reader->mixed = true;
}

static void read_row(Reader *reader) {
    const Layout *layout = &reader->list->layout;
    const Rows *rows = &reader->rows;
    if (reader->group_column >= 0)
        check_group(reader);
    bool any = false, dated = false;
    for (int i = 0; i < layout->plate_count; i++) {
        const char *text = rows_cell(rows, layout->plates[i]);
        if (!*text)
            continue;
        any = true;
        Cell cell = cell_read(text);
        if (cell.kind == CELL_UNUSABLE) {
            reject(reader, text, cell.problem);
            continue;
        }
        if (!dated && !check_dates(reader))
            return;
        dated = true;
        add_entry(reader, layout->plates[i], &cell);
    }
    if (!any) {
        reader->list->unusable_rows++;
        report(reader->list, rows->line, "the row has nothing in '%s', where its plate belongs",
               layout->names[layout->plates[0]]);
    }
}

static VigilError *check_row(const Reader *reader) {
    if (reader->mixed && reader->admits)
        return vigil_error_new(
            "allowed and blocked plates are mixed, and all would be let in; take "
            "one group with `only: {Group: 1}` in a config");
    if (reader->rows.unclosed)
        return vigil_error_new("a quote opens here and never closes");
    if (reader->rows.too_wide)
        return vigil_error_new("a row has at most %d cells; give each plate a line of its own",
                               VIGIL_LIST_MAX_COLUMNS);
    if (reader->list->patterns->len > VIGIL_LIST_MAX_PATTERNS)
        return vigil_error_new("a list has at most %d wildcards and regular expressions",
                               VIGIL_LIST_MAX_PATTERNS);
    return nullptr;
}

static VigilError *prepare(Reader *reader, const VigilListFormat *format) {
    VigilWatchlist *list = reader->list;
    const Layout *layout = &list->layout;
    for (int i = 0; reader->only && reader->only[2 * i]; i++) {
        int column = layout_find(layout, reader->only[2 * i]);
        if (column < 0 || i == VIGIL_LIST_MAX_COLUMNS) {
            g_autofree char *names = g_strjoinv("', '", layout->names);
            return vigil_error_new("%s: there is no column '%s', only '%s'", list->path,
                                   reader->only[2 * i], names);
        }
        reader->only_columns[i] = column;
    }
    for (int i = 0; i < layout->width; i++)
        if (heading_mixes_lists(layout->names[i]))
            reader->group_column = i;
    list->dates = format->dates;
    if (!list->dates && layout->until >= 0)
        list->dates = heading_date_order(layout->names[layout->until]);
    if (!list->dates && layout->from >= 0)
        list->dates = heading_date_order(layout->names[layout->from]);
    if (layout->header_guessed)
        report(list, layout->header_line,
               "taken as a header, with plates under '%s'; head that "
               "column 'plate' to say so",
               layout->names[layout->plates[0]]);
    if (layout->rival >= 0)
        report(list, 1,
               "only '%s' is read as plates, though '%s' looks like plates too; add a "
               "header that says 'plate' above each column that is",
               layout->names[layout->plates[0]], layout->names[layout->rival]);
    return nullptr;
}

VigilError *list_read_rows(VigilWatchlist *list, const VigilListFormat *format) {
    Reader reader = {
        .list = list, .only = format->only, .group_column = -1, .admits = format->admits};
    VIGIL_TRY(prepare(&reader, format));
    int notices = list->info.problem_total;
    VigilError *error = nullptr;
    rows_open(&reader.rows, &list->layout.dialect, list->text, 0, 1);
    while (!error && rows_next(&reader.rows)) {
        if (is_furniture(&reader))
            continue;
        if (passes_filter(&reader))
            read_row(&reader);
        else
            list->filtered_rows++;
        error = check_row(&reader);
    }
    rows_close(&reader.rows);
    if (error)
        return vigil_error_prefix(error, "%s:%d", list->path, reader.rows.line);
    if (list->unusable_rows && !list->entries->len) {
        const VigilListProblem *first = &g_array_index(list->problems, VigilListProblem, notices);
        return vigil_error_new("%s:%d: no row can be used: %s", list->path, first->line,
                               first->message);
    }
    return settle_date_order(&reader);
}
