/* What an entry's row says beyond its plate. */
#include <jansson.h>
#include <string.h>

#include "dates.h"
#include "list.h"

void list_open_row(const VigilWatchlist *list, uint32_t entry, Rows *rows) {
    const Entry *place = list_entry(list, entry);
    rows_open(rows, &list->layout.dialect, list->text, place->offset, (int)place->line);
    rows_next(rows);
}

static bool read_date(const VigilWatchlist *list, const Rows *rows, int column, Date *date) {
    return date_parse(rows_cell(rows, column), list->dates, date) > DATE_NONE;
}

bool list_is_valid(const VigilWatchlist *list, uint32_t entry, const VigilListQuery *query) {
    const Layout *layout = &list->layout;
    if (query->time == VIGIL_TIME_START || (layout->from < 0 && layout->until < 0))
        return true;
    g_auto(Rows) rows = {};
    list_open_row(list, entry, &rows);
    int64_t utc = query->time / VIGIL_SECOND;
    int64_t local = date_local_seconds(query->time, query->time_zone);
    Date date;
    if (read_date(list, &rows, layout->from, &date) && (date.utc ? utc : local) < date.seconds)
        return false;
    return !read_date(list, &rows, layout->until, &date) ||
           (date.utc ? utc : local) < date_end(date);
}

/* Without the apostrophe that keeps a spreadsheet from running a cell as a formula. */
static const char *text_cell(const Rows *rows, int column) {
    const char *cell = rows_cell(rows, column);
    return cell + (cell[0] == '\'' && cell[1] && strchr("=+-@", cell[1]));
}

static char *date_text(const VigilWatchlist *list, const Rows *rows, int column) {
    Date date;
    return read_date(list, rows, column, &date) ? date_format(date) : g_strdup("");
}

static char *note_text(const Layout *layout, const Rows *rows) {
    GString *note = g_string_new(text_cell(rows, layout->note));
    for (int i = layout->note + 1; i < rows->count && layout_is_note(layout, i); i++)
        g_string_append_printf(note, "%c %s", layout->dialect.separator, rows_cell(rows, i));
    return g_string_free(note, false);
}

static char *details_text(const Layout *layout, const Rows *rows, int plate_column,
                          const VigilListEntry *entry) {
    json_t *details = json_object();
    for (int i = 0; i < rows->count; i++) {
        const char *value = i == layout->from    ? entry->valid_from
                            : i == layout->until ? entry->valid_until
                                                 : text_cell(rows, i);
        if (!*value || i == plate_column || layout_is_note(layout, i))
            continue;
        g_autofree char *number = g_strdup_printf("column %d", i + 1);
        json_object_set_new(details, i < layout->width ? layout->names[i] : number,
                            json_string(value));
    }
    char *text = json_dumps(details, JSON_COMPACT);
    json_decref(details);
    return text;
}

VigilListEntry *vigil_watchlist_entry(const VigilWatchlist *list, int index) {
    g_assert(index >= 0 && index < list->info.entry_count);
    const Layout *layout = &list->layout;
    int column = (int)list_entry(list, index)->column;
    g_auto(Rows) rows = {};
    list_open_row(list, index, &rows);
    VigilListEntry *entry = g_new0(VigilListEntry, 1);
    entry->line = rows.line;
    entry->text = g_strdup(rows_cell(&rows, column));
    entry->note = note_text(layout, &rows);
    entry->valid_from = date_text(list, &rows, layout->from);
    entry->valid_until = date_text(list, &rows, layout->until);
    entry->details = details_text(layout, &rows, column, entry);
    return entry;
}

void vigil_list_entry_free(VigilListEntry *entry) {
    if (!entry)
        return;
    const char *texts[] = {entry->text, entry->note, entry->valid_from, entry->valid_until,
                           entry->details};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free((char *)texts[i]);
    g_free(entry);
}
