#include "draft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>
#include <vigil/text.h>

#include "cell.h"

static bool has_byte_order_mark(const char *path) {
    char start[sizeof BYTE_ORDER_MARK] = "";
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    bool marked = fgets(start, sizeof start, file) && !strcmp(start, BYTE_ORDER_MARK);
    fclose(file);
    return marked;
}

/* The folder holds the lock, since the file itself is replaced. */
static VigilError *lock_folder(Draft *draft) {
    draft->target = realpath(draft->path, nullptr);
    if (!draft->target)
        draft->target = g_strdup(draft->path);
    g_autofree char *folder = g_path_get_dirname(draft->target);
    draft->folder = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (draft->folder < 0 || TEMP_FAILURE_RETRY(flock(draft->folder, LOCK_EX)) != 0)
        return vigil_error_new("%s: %s", draft->path, g_strerror(errno));
    return nullptr;
}

VigilError *draft_open(Draft *draft, const char *path) {
    *draft = (Draft){.path = path, .folder = -1};
    VIGIL_TRY(lock_folder(draft));
    VIGIL_TRY(g_file_test(path, G_FILE_TEST_EXISTS)
                  ? vigil_watchlist_load(path, nullptr, &draft->list)
                  : vigil_watchlist_parse(path, "plate,note\n", nullptr, &draft->list));
    const VigilWatchlist *list = draft->list;
    draft->byte_order_mark = has_byte_order_mark(path);
    draft->entry_count = list->info.entry_count;
    const char *first_end = list->text + strcspn(list->text, "\r\n");
    draft->line_end = *first_end != '\r' ? "\n" : first_end[1] == '\n' ? "\r\n" : "\r";
    draft->text = g_string_new(list->text);
    if (draft->text->len && !strchr("\r\n", draft->text->str[draft->text->len - 1]))
        g_string_append(draft->text, draft->line_end);

    draft->columns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    draft->names = g_ptr_array_new_with_free_func(g_free);
    const Layout *layout = &list->layout;
    for (int i = 0; i < layout->width; i++) {
        bool unnamed = i >= layout->header_width;
        g_ptr_array_add(draft->names, g_strdup(unnamed && i == layout->plates[0] ? "plate"
                                               : unnamed && i == layout->note ? "note"
                                                                              : layout->names[i]));
    }
    return nullptr;
}

void draft_clear(Draft *draft) {
    if (draft->text) {
        g_string_free(draft->text, true);
        g_ptr_array_unref(draft->names);
        g_hash_table_unref(draft->columns);
    }
    vigil_watchlist_unref(draft->list);
    if (draft->target && draft->folder >= 0)
        close(draft->folder);
    g_free(draft->target);
}

int draft_column(Draft *draft, const char *heading, bool add) {
    int column = GPOINTER_TO_INT(g_hash_table_lookup(draft->columns, heading)) - 1;
    if (column < 0)
        column = layout_find_heading(&draft->list->layout, heading);
    if (column < 0 && add) {
        column = (int)draft->names->len;
        g_ptr_array_add(draft->names, g_strdup(heading));
    }
    g_hash_table_insert(draft->columns, g_strdup(heading), GINT_TO_POINTER(column + 1));
    return column;
}

static void append_cell(GString *row, const char *cell) {
    if (strpbrk(cell, ",;\t|#`\"\r\n"))
        rows_append_quoted(row, cell);
    else
        g_string_append(row, cell);
}

void draft_write_row(Draft *draft, size_t start, size_t end, const GPtrArray *cells) {
    g_autoptr(GString) row = g_string_new(nullptr);
    for (guint i = 0; i < MAX(cells->len, draft->names->len); i++) {
        if (i)
            g_string_append_c(row, draft->list->layout.dialect.separator);
        if (i < cells->len && cells->pdata[i])
            append_cell(row, cells->pdata[i]);
    }
    g_string_append(row, draft->line_end);
    g_string_erase(draft->text, (gssize)start, (gssize)(end - start));
    g_string_insert_len(draft->text, (gssize)start, row->str, (gssize)row->len);
}

/* Rewrites the header, or puts one above the first row. */
static void write_header(Draft *draft) {
    const Layout *layout = &draft->list->layout;
    g_auto(Rows) rows = {};
    rows_open(&rows, &layout->dialect, draft->text->str, 0, 1);
    while (rows_next(&rows))
        if (layout->header_line ? rows.line >= layout->header_line
                                : !rows_is_comment(&rows) && !rows_is_separator_hint(&rows))
            break;
    draft_write_row(draft, rows.start, layout->header_line ? rows.end : rows.start, draft->names);
}

static void mark_emptiness(Draft *draft) {
    g_autofree char *mark = g_strconcat(EMPTY_MARK, draft->line_end, nullptr);
    const char *text = draft->text->str, *found = strstr(text, mark);
    bool marked = found && (found == text || strchr("\r\n", found[-1]));
    if (marked && draft->entry_count)
        g_string_erase(draft->text, found - text, (gssize)strlen(mark));
    else if (!marked && !draft->entry_count)
        g_string_append(draft->text, mark);
}

/* A layout is judged from the rows, so changing a row may change how all the others are read. */
static bool is_read_alike(const Layout *old, const Layout *layout) {
    bool one_column = old->width == 1 && layout->width == 1;
    return (one_column || old->dialect.separator == layout->dialect.separator) &&
           old->plate_count == layout->plate_count &&
           memcmp(old->plates, layout->plates, old->plate_count * sizeof *old->plates) == 0 &&
           (old->from < 0 || old->from == layout->from) &&
           (old->until < 0 || old->until == layout->until);
}

/* A row with a new note can look more like a header than the header does. */
static bool has_same_heading(const Draft *draft, const Layout *layout) {
    int column = layout->plates[0];
    return !layout->header_line ||
           !strcmp(layout->names[column], draft->list->layout.names[column]) ||
           !strcmp(layout->names[column], draft->names->pdata[column]);
}

static bool is_same_entry(const VigilWatchlist *old, int old_index, const VigilWatchlist *list,
                          int index) {
    const Entry *before = list_entry(old, old_index), *after = list_entry(list, index);
    const char *row = old->text + before->offset;
    /* This spares cutting a million rows into cells again. */
    if (old->dates == list->dates && before->column == after->column &&
        !strncmp(row, list->text + after->offset, strcspn(row, "\r\n") + 1))
        return true;
    g_autoptr(VigilListEntry) was = vigil_watchlist_entry(old, old_index);
    g_autoptr(VigilListEntry) is = vigil_watchlist_entry(list, index);
    return cell_equal(was->text, is->text) && !strcmp(was->valid_from, is->valid_from) &&
           !strcmp(was->valid_until, is->valid_until);
}

/* The count can be right by chance, and one row's date can be all that says whether the others put
 * the day or the month first. */
static VigilError *check_others_kept(const Draft *draft, const VigilWatchlist *list) {
    const VigilWatchlist *old = draft->list;
    int removed = MAX(old->info.entry_count - draft->entry_count, 0);
    for (int i = 0; i < old->info.entry_count; i++) {
        int line = (int)list_entry(old, i)->line;
        if (line != draft->revised_line &&
            !is_same_entry(old, i, list, line > draft->revised_line ? i - removed : i))
            return vigil_error_new("%s: the change is refused, since line %d would then be read "
                                   "differently",
                                   draft->path, line);
    }
    return nullptr;
}

static VigilError *check_reads_back(const Draft *draft) {
    g_autoptr(VigilWatchlist) list = nullptr;
    VIGIL_TRY(
        vigil_error_prefix(vigil_watchlist_parse(draft->path, draft->text->str, nullptr, &list),
                           "the change is refused, since the file would not read back"));
    bool alike = !draft->entry_count || (is_read_alike(&draft->list->layout, &list->layout) &&
                                         has_same_heading(draft, &list->layout));
    if (alike && list->info.entry_count == draft->entry_count &&
        list->unusable_rows <= draft->list->unusable_rows)
        return check_others_kept(draft, list);
    return vigil_error_new("%s: the change is refused, since the file would then be read as %s",
                           draft->path, list->info.summary);
}

VigilError *draft_commit(Draft *draft) {
    if ((int)draft->names->len > draft->list->layout.width)
        write_header(draft);
    mark_emptiness(draft);
    VIGIL_TRY(check_reads_back(draft));
    if (draft->byte_order_mark)
        g_string_prepend(draft->text, BYTE_ORDER_MARK);
    return vigil_text_save(draft->path, draft->text->str);
}
