#include "rows.h"

#include <string.h>

void rows_open(Rows *rows, const Dialect *dialect, const char *text, size_t offset, int line) {
    *rows = (Rows){.dialect = dialect, .text = text, .end = offset, .next_line = line};
    rows->store = g_string_new(nullptr);
    csv_init(&rows->parser, 0);
    csv_set_delim(&rows->parser, dialect->separator);
    csv_set_blk_size(&rows->parser, 1 << 16);
}

void rows_close(Rows *rows) {
    if (!rows->store)
        return;
    csv_free(&rows->parser);
    g_string_free(g_steal_pointer(&rows->store), true);
}

static void add_cell(void *bytes, size_t length, void *data) {
    Rows *rows = data;
    const char *text = bytes;
    for (; length && g_ascii_isspace(*text); length--)
        text++;
    while (length && g_ascii_isspace(text[length - 1]))
        length--;
    if (rows->seen == VIGIL_LIST_MAX_COLUMNS) {
        rows->too_wide |= length > 0;
        return;
    }
    rows->cells[rows->seen++] = rows->store->len;
    if (length) {
        g_string_append_len(rows->store, text, (gssize)length);
        rows->count = rows->seen;
    }
    g_string_append_c(rows->store, '\0');
}

static void end_row(int terminator, void *data) {
    ((Rows *)data)->complete = true;
}

static void begin_row(Rows *rows) {
    rows->end = rows->start;
    rows->next_line = rows->line;
    rows->count = rows->seen = 0;
    rows->complete = rows->too_wide = false;
    g_string_truncate(rows->store, 0);
}

/* Returns the length of the line at `end`, with its line end, and steps over it. */
static size_t take_line(Rows *rows) {
    const char *line = rows->text + rows->end;
    size_t length = strcspn(line, "\r\n");
    length += line[length] == '\r';
    length += line[length] == '\n';
    rows->end += length;
    rows->next_line++;
    return length;
}

static bool feed_line(Rows *rows) {
    const char *line = rows->text + rows->end;
    size_t length = take_line(rows);
    return csv_parse(&rows->parser, line, length, add_cell, end_row, rows) == length;
}

/* Follows quotes over line ends. False if they are not as RFC 4180 has them. */
static bool split_strictly(Rows *rows) {
    csv_set_opts(&rows->parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    while (!rows->complete && rows->text[rows->end])
        if (!feed_line(rows))
            return false;
    rows->unclosed = !rows->complete && csv_fini(&rows->parser, add_cell, end_row, rows) != 0;
    return !rows->unclosed;
}

/* A typed quote, as in `17" wheels`, must not swallow the rows below it. */
static void split_one_line(Rows *rows) {
    csv_set_opts(&rows->parser, 0);
    csv_fini(&rows->parser, nullptr, nullptr, nullptr);
    begin_row(rows);
    feed_line(rows);
    csv_fini(&rows->parser, add_cell, end_row, rows);
}

static const char *skip_characters(const char *at, const char *end, int count) {
    for (; count > 0 && at < end; count--)
        at = g_utf8_next_char(at);
    return at;
}

static void split_fixed(Rows *rows) {
    const char *line = rows->text + rows->end, *end = line + take_line(rows);
    for (int i = 0; i < rows->dialect->span_count; i++) {
        int first = rows->dialect->spans[i].first, last = rows->dialect->spans[i].last;
        const char *from = skip_characters(line, end, first - 1);
        add_cell((void *)from, skip_characters(from, end, last - first + 1) - from, rows);
    }
    /* A line too short to reach its plate is still a row, to be reported. */
    if (line + strspn(line, " \t\r\n\x1a") < end)
        rows->count = rows->seen;
}

bool rows_next(Rows *rows) {
    while (rows->text[rows->end]) {
        rows->start = rows->end;
        rows->line = rows->next_line;
        rows->unclosed = false;
        begin_row(rows);
        if (!rows->dialect->separator)
            split_fixed(rows);
        else if (rows_is_comment(rows) || !split_strictly(rows))
            split_one_line(rows);
        if (rows->count || rows->unclosed || rows->too_wide)
            return true;
    }
    return false;
}

const char *rows_cell(const Rows *rows, int column) {
    return column >= 0 && column < rows->count ? rows->store->str + rows->cells[column] : "";
}

GStrv rows_cells(const Rows *rows) {
    GStrv cells = g_new0(char *, rows->count + 1);
    for (int i = 0; i < rows->count; i++)
        cells[i] = g_strdup(rows_cell(rows, i));
    return cells;
}

bool rows_is_comment(const Rows *rows) {
    static const char *const formula_errors[] = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!"};
    const char *line = rows->text + rows->start;
    while (*line == ' ')
        line++;
    if (*line == '`' || *line == '|' || *line == '-')
        return !strncmp(line, "```", 3) || strspn(line, "|-: ") == strcspn(line, "\r\n");
    if (*line != '#' || (line[1] != '#' && line[1] && line[1] == rows->dialect->separator))
        return false; /* a cell of just # heads the rows' numbers */
    for (size_t i = 0; i < G_N_ELEMENTS(formula_errors); i++)
        if (!strncmp(line, formula_errors[i], strlen(formula_errors[i])))
            return false;
    return true;
}

bool rows_is_separator_hint(const Rows *rows) {
    return rows->start == 0 && !g_ascii_strncasecmp(rows->text, "sep=", 4);
}

void rows_append_quoted(GString *text, const char *cell) {
    size_t length = strlen(cell), start = text->len, room = 2 * length + 2;
    g_string_set_size(text, start + room);
    g_string_truncate(text, start + csv_write(text->str + start, room, cell, length));
}
