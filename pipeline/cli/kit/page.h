/* Writes headings, paragraphs and tables to standard output, for a terminal or as Markdown. */
#ifndef VIGIL_CLI_PAGE_H
#define VIGIL_CLI_PAGE_H

#include <glib.h>
#include <vigil/api.h>

typedef struct {
    bool markdown;
    bool begun;
} Page;

void page_heading(Page *page, int level, const char *title);
void page_paragraph(Page *page, const char *format, ...) VIGIL_PRINTF(2, 3);

/* A table is an array of rows, the first of which holds the titles. */
#define table_new(...) table_start((const char *[]){__VA_ARGS__, nullptr})
#define table_add(table, ...)                                                                      \
    g_ptr_array_add(table, g_strdupv((char **)(const char *[]){__VA_ARGS__, nullptr}))
GPtrArray *table_start(const char *const *titles);

/* Takes `table`. Its first column holds names and its last sentences. With no rows, it is left out.
 */
void page_table(Page *page, GPtrArray *table);

#endif
