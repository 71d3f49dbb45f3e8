#include "kit/page.h"

#include <stdio.h>
#include <string.h>

enum { LINE_WIDTH = 100, LEAST_TEXT_WIDTH = 40 };

static void begin_block(Page *page) {
    if (page->begun)
        putchar('\n');
    page->begun = true;
}

static void print_wrapped(const char *text, int indent) {
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    long room = MAX(LINE_WIDTH - indent, LEAST_TEXT_WIDTH), used = 0;
    for (char **word = words; *word; word++) {
        long length = g_utf8_strlen(*word, -1);
        if (used && used + 1 + length > room) {
            printf("\n%*s", indent, "");
            used = 0;
        }
        printf(used ? " %s" : "%s", *word);
        used += length + (used > 0);
    }
    putchar('\n');
}

void page_heading(Page *page, int level, const char *title) {
    begin_block(page);
    if (page->markdown)
        printf("%.*s ", level, "######");
    puts(title);
}

void page_paragraph(Page *page, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    begin_block(page);
    print_wrapped(text, 0);
}

GPtrArray *table_start(const char *const *titles) {
    GPtrArray *table = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_ptr_array_add(table, g_strdupv((char **)titles));
    return table;
}

static void print_markdown_cell(const char *text, bool code) {
    fputs(code ? " `" : " ", stdout);
    for (bool in_code = code; *text; text++) {
        in_code ^= *text == '`';
        if (*text == '|' || (!in_code && strchr("<*", *text)))
            putchar('\\');
        putchar(*text);
    }
    fputs(code ? "` |" : " |", stdout);
}

static void print_markdown(const GPtrArray *table) {
    for (guint i = 0; i < table->len; i++) {
        char **row = table->pdata[i];
        putchar('|');
        for (char **cell = row; *cell; cell++)
            print_markdown_cell(*cell, i > 0 && cell == row);
        for (char **cell = row; i == 0 && *cell; cell++)
            fputs(cell == row ? "\n|---|" : "---|", stdout);
        putchar('\n');
    }
}

static void print_aligned(const GPtrArray *table) {
    guint last = g_strv_length(table->pdata[0]) - 1;
    g_autofree int *widths = g_new0(int, last);
    for (guint i = 0; i < table->len; i++)
        for (guint column = 0; column < last; column++)
            widths[column] = MAX(widths[column], (int)strlen(((char **)table->pdata[i])[column]));
    for (guint i = 0; i < table->len; i++) {
        char **row = table->pdata[i];
        int indent = printf("%s", i ? "  " : "");
        for (guint column = 0; column < last; column++)
            indent += printf("%-*s", widths[column] + (i == 0 && column == 0 ? 4 : 2), row[column]);
        print_wrapped(row[last], indent);
    }
}

void page_table(Page *page, GPtrArray *table) {
    if (table->len > 1) {
        begin_block(page);
        (page->markdown ? print_markdown : print_aligned)(table);
    }
    g_ptr_array_unref(table);
}
