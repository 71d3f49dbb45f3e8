/* Adds, changes and removes the entries of a list's file. */
#include <jansson.h>
#include <string.h>

#include "cell.h"
#include "dates.h"
#include "draft.h"

static GPtrArray *new_row() {
    return g_ptr_array_new_with_free_func(g_free);
}

/* Takes `value`. */
static void put_cell(GPtrArray *row, int column, char *value) {
    if ((int)row->len <= column)
        g_ptr_array_set_size(row, column + 1);
    g_free(row->pdata[column]);
    row->pdata[column] = value;
}

/* Owned: `text` such that a spreadsheet will not run it as a formula. */
static char *defuse(const char *text) {
    return g_strconcat(*text && strchr("=+-@", *text) ? "'" : "", text, nullptr);
}

static VigilError *check_plate(const char *text) {
    Cell cell = cell_read(text);
    if (cell.kind == CELL_UNUSABLE)
        return vigil_error_new("'%s' %s", text, cell.problem);
    g_autoptr(GRegex) regex = nullptr;
    return cell.kind == CELL_PATTERN ? cell_compile(text, &regex) : nullptr;
}

/* `*cell` is owned: the date with its year first. */
static VigilError *to_date_cell(const char *text, char **cell) {
    Date date;
    DateSpelling spelling = date_parse(text, VIGIL_DATES_AUTO, &date);
    if (spelling == DATE_INVALID || spelling == DATE_AMBIGUOUS)
        return vigil_error_new("'%s' is not a clear date; write it as 2027-01-31", text);
    *cell = spelling == DATE_NONE ? g_strdup("") : date_format(date);
    return nullptr;
}

static int column_of_role(const Layout *layout, const char *name, int plate_column) {
    return !strcmp(name, "plate")         ? plate_column
           : !strcmp(name, "note")        ? layout->note
           : !strcmp(name, "valid_from")  ? layout->from
           : !strcmp(name, "valid_until") ? layout->until
                                          : -1;
}

static VigilError *set_cell(Draft *draft, GPtrArray *row, int plate_column, const char *name,
                            const char *given) {
    const Layout *layout = &draft->list->layout;
    g_autofree char *value = g_strstrip(g_strdup(given));
    if (!g_utf8_validate(name, -1, nullptr) || !g_utf8_validate(value, -1, nullptr))
        return vigil_error_new("a cell is not UTF-8 text");
    int column = column_of_role(layout, name, plate_column);
    if (column < 0) {
        g_autofree char *heading = defuse(name);
        column = draft_column(draft, heading, *value);
    }
    if (column < 0)
        return nullptr;
    if (column == plate_column)
        VIGIL_TRY(check_plate(value));
    bool is_date = column == layout->from || column == layout->until ||
                   !strcmp(name, "valid_from") || !strcmp(name, "valid_until");
    char *cell = is_date ? nullptr : defuse(value);
    if (is_date)
        VIGIL_TRY(to_date_cell(value, &cell));
    put_cell(row, column, cell);
    /* A note's unquoted commas made further cells, which the new note replaces too. */
    while (column == layout->note && (int)row->len - 1 > column &&
           (int)draft->names->len == layout->width && layout_is_note(layout, (int)row->len - 1))
        g_ptr_array_set_size(row, (int)row->len - 1);
    return nullptr;
}

static VigilError *set_cells(Draft *draft, GPtrArray *row, int plate_column,
                             const char *const *cells) {
    for (; *cells; cells += 2)
        VIGIL_TRY(set_cell(draft, row, plate_column, cells[0], cells[1]));
    if (plate_column >= (int)row->len || !row->pdata[plate_column])
        return vigil_error_new("an entry needs a plate");
    return nullptr;
}

static bool has_text(const VigilWatchlist *list, uint32_t entry, const char *text) {
    g_auto(Rows) rows = {};
    list_open_row(list, entry, &rows);
    return cell_equal(rows_cell(&rows, (int)list_entry(list, entry)->column), text);
}

static uint32_t find_text(const VigilWatchlist *list, const char *text) {
    Cell cell = cell_read(text);
    if (cell.kind == CELL_PLATE)
        return list_find(list, list_key(cell.plate));
    g_autofree char *source = cell_pattern(text);
    for (guint i = 0; i < list->patterns->len; i++) {
        const Pattern *pattern = &g_array_index(list->patterns, Pattern, i);
        if (!strcmp(g_regex_get_pattern(pattern->regex), source))
            return pattern->entry;
    }
    return NO_ENTRY;
}

static VigilError *check_unlisted(const Draft *draft, const char *text) {
    uint32_t entry = find_text(draft->list, text);
    return entry == NO_ENTRY ? nullptr
                             : vigil_error_new("%s:%u: '%s' is already listed", draft->path,
                                               list_entry(draft->list, entry)->line, text);
}

static void append_row(Draft *draft, const GPtrArray *row) {
    draft_write_row(draft, draft->text->len, draft->text->len, row);
    draft->entry_count++;
}

VigilError *vigil_watchlist_add(const char *path, const char *const *cells) {
    g_auto(Draft) draft = {};
    VIGIL_TRY(draft_open(&draft, path));
    int plate_column = draft.list->layout.plates[0];
    g_autoptr(GPtrArray) row = new_row();
    VIGIL_TRY(set_cells(&draft, row, plate_column, cells));
    VIGIL_TRY(check_unlisted(&draft, row->pdata[plate_column]));
    append_row(&draft, row);
    return draft_commit(&draft);
}

/* A change to the row of one entry. */
typedef struct {
    Draft draft;
    Rows rows;      /* at that row */
    GPtrArray *row; /* a copy of its cells */
    int column;     /* of the entry */
} Revision;

static void revision_clear(Revision *revision) {
    g_clear_pointer(&revision->row, g_ptr_array_unref);
    rows_close(&revision->rows);
    draft_clear(&revision->draft);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Revision, revision_clear)

static VigilError *revision_open(Revision *revision, const char *path, int line, const char *text) {
    VIGIL_TRY(draft_open(&revision->draft, path));
    const VigilWatchlist *list = revision->draft.list;
    for (uint32_t i = 0; i < list->entries->len; i++) {
        const Entry *entry = list_entry(list, i);
        if ((int)entry->line != line || !has_text(list, i, text))
            continue;
        list_open_row(list, i, &revision->rows);
        revision->row = new_row();
        for (int cell = 0; cell < revision->rows.count; cell++)
            g_ptr_array_add(revision->row, g_strdup(rows_cell(&revision->rows, cell)));
        revision->column = (int)entry->column;
        revision->draft.revised_line = line;
        return nullptr;
    }
    return vigil_error_new("%s:%d: '%s' is not there; the file may have changed", path, line, text);
}

VigilError *vigil_watchlist_edit(const char *path, int line, const char *text,
                                 const char *const *cells) {
    g_auto(Revision) revision = {};
    VIGIL_TRY(revision_open(&revision, path, line, text));
    Draft *draft = &revision.draft;
    VIGIL_TRY(set_cells(draft, revision.row, revision.column, cells));
    const char *plate = revision.row->pdata[revision.column];
    if (!cell_equal(plate, text))
        VIGIL_TRY(check_unlisted(draft, plate));
    draft_write_row(draft, revision.rows.start, revision.rows.end, revision.row);
    return draft_commit(draft);
}

static bool has_other_plates(const Revision *revision) {
    const Layout *layout = &revision->draft.list->layout;
    for (int i = 0; i < layout->plate_count; i++)
        if (layout->plates[i] != revision->column && *rows_cell(&revision->rows, layout->plates[i]))
            return true;
    return false;
}

VigilError *vigil_watchlist_remove(const char *path, int line, const char *text) {
    g_auto(Revision) revision = {};
    VIGIL_TRY(revision_open(&revision, path, line, text));
    Draft *draft = &revision.draft;
    size_t start = revision.rows.start, end = revision.rows.end;
    put_cell(revision.row, revision.column, nullptr);
    if (has_other_plates(&revision))
        draft_write_row(draft, start, end, revision.row);
    else
        g_string_erase(draft->text, (gssize)start, (gssize)(end - start));
    draft->entry_count--;
    return draft_commit(draft);
}

/* Where the file's own plate, note or date already fills a column of the same name, as with a
 * second "Name", the value gets a column of its own. */
static void copy_detail(Draft *draft, GPtrArray *row, const char *name, const char *value) {
    g_autofree char *heading = defuse(name);
    int column = draft_column(draft, heading, true);
    const Layout *layout = &draft->list->layout;
    if ((column < (int)row->len && row->pdata[column]) || layout_is_plate(layout, column)) {
        g_autofree char *other = g_strconcat("imported ", name, nullptr);
        column = draft_column(draft, other, true);
    }
    put_cell(row, column, defuse(value));
}

static VigilError *copy_entry(Draft *draft, const Layout *source, const VigilListEntry *entry) {
    const char *const cells[] = {"plate",       entry->text,        "note",
                                 entry->note,   "valid_from",       entry->valid_from,
                                 "valid_until", entry->valid_until, nullptr};
    g_autoptr(GPtrArray) row = new_row();
    VIGIL_TRY(set_cells(draft, row, draft->list->layout.plates[0], cells));
    json_t *details = json_loads(entry->details, 0, nullptr), *value;
    /* The row's other plates are entries of their own, and its dates are copied already. */
    for (int i = 0; i < source->width; i++)
        if (i == source->from || i == source->until || layout_is_plate(source, i))
            json_object_del(details, source->names[i]);
    const char *name;
    json_object_foreach(details, name, value) {
        copy_detail(draft, row, name, json_string_value(value));
    }
    json_decref(details);
    append_row(draft, row);
    return nullptr;
}

VigilError *vigil_watchlist_import(const char *path, const VigilWatchlist *source, int *added) {
    g_auto(Draft) draft = {};
    VIGIL_TRY(draft_open(&draft, path));
    for (int i = 0; i < source->info.entry_count; i++) {
        g_autoptr(VigilListEntry) entry = vigil_watchlist_entry(source, i);
        if (find_text(draft.list, entry->text) == NO_ENTRY)
            VIGIL_TRY(copy_entry(&draft, &source->layout, entry));
    }
    *added = draft.entry_count - draft.list->info.entry_count;
    return *added ? draft_commit(&draft) : nullptr;
}
