/* Loads lists, and indexes their plates. */
#include "list.h"

#include <malloc.h>
#include <string.h>
#include <vigil/log.h>
#include <vigil/text.h>

constexpr int MOST_RESERVED_ENTRIES = 1 << 24;
constexpr int KEY_CHARACTERS = 12; /* 37^12 < 2^64 */

uint64_t list_key(const char *plate) {
    uint64_t key = 0;
    for (int i = 0; plate[i]; i++) {
        if (i == KEY_CHARACTERS)
            return 0;
        key = key * 37 + (plate[i] <= '9' ? plate[i] - '0' + 1 : plate[i] - 'A' + 11);
    }
    return key;
}

static uint32_t *bucket_of(const VigilWatchlist *list, uint64_t key) {
    return &list->buckets[key * UINT64_C(0x9E3779B97F4A7C15) >> (64 - list->bucket_bits)];
}

static void build_index(VigilWatchlist *list) {
    list->bucket_bits = (int)g_bit_storage(list->entries->len);
    size_t size = sizeof *list->buckets << list->bucket_bits;
    list->buckets = memset(g_malloc(size), 0xFF, size);
    for (uint32_t i = list->entries->len; i-- > 0;) {
        Entry *entry = &g_array_index(list->entries, Entry, i);
        if (!entry->key)
            continue;
        uint32_t *bucket = bucket_of(list, entry->key);
        entry->next = *bucket;
        *bucket = i;
    }
}

static uint32_t follow_chain(const VigilWatchlist *list, uint32_t entry, uint64_t key) {
    while (entry != NO_ENTRY && list_entry(list, entry)->key != key)
        entry = list_entry(list, entry)->next;
    return entry;
}

uint32_t list_find(const VigilWatchlist *list, uint64_t key) {
    return follow_chain(list, *bucket_of(list, key), key);
}

uint32_t list_find_next(const VigilWatchlist *list, uint32_t entry) {
    return follow_chain(list, list_entry(list, entry)->next, list_entry(list, entry)->key);
}

static void fill_info(VigilWatchlist *list) {
    const Layout *layout = &list->layout;
    g_autofree char *base = g_filename_display_basename(list->path);
    char *extension = strrchr(base, '.');
    if (extension && extension != base)
        *extension = '\0';
    int count = (int)list->entries->len;
    g_autofree char *form = layout_describe(layout);
    g_autofree char *summary =
        g_strdup_printf("%d %s; %s", count, count == 1 ? "entry" : "entries", form);
    list->info = (VigilListInfo){
        .name = g_string_chunk_insert(list->strings, base),
        .summary = g_string_chunk_insert(list->strings, summary),
        .columns = (const char *const *)layout->names,
        .column_count = layout->width,
        .header_line = layout->header_line,
        .plate_column = layout->plates[0],
        .note_column = layout->note,
        .from_column = layout->from,
        .until_column = layout->until,
        .entry_count = count,
        .problems = (const VigilListProblem *)(void *)list->problems->data,
        .problem_count = (int)list->problems->len,
        .problem_total = list->info.problem_total,
    };
}

/* Of those with text. An array that grew to its size would hold half as much again on the way. */
static guint count_lines(const char *text) {
    guint count = 0;
    for (; *text && count < MOST_RESERVED_ENTRIES; text += strspn(text, "\r\n"), count++)
        text += strcspn(text, "\r\n");
    return count;
}

VigilError *list_from_text(const char *path, char *text, const VigilListFormat *format,
                           VigilWatchlist **list) {
    static const VigilListFormat automatic;
    format = format ? format : &automatic;
    g_autoptr(VigilWatchlist) made = g_atomic_rc_box_new0(VigilWatchlist);
    made->path = g_strdup(path);
    made->text = text;
    made->entries = g_array_sized_new(false, false, sizeof(Entry), count_lines(text));
    made->patterns = g_array_new(false, false, sizeof(Pattern));
    made->problems = g_array_new(false, false, sizeof(VigilListProblem));
    made->strings = g_string_chunk_new(1024);
    VIGIL_TRY(vigil_error_prefix(layout_detect(text, format, &made->layout), "%s", path));
    VIGIL_TRY(list_read_rows(made, format));
    build_index(made);
    fill_info(made);
    *list = g_steal_pointer(&made);
    return nullptr;
}

/* Two kinds of file that people take for lists deserve a better hint than "not UTF-8". */
static VigilError *explain_binary(const char *path, VigilError *error) {
    if (!g_regex_match_simple("\\.(xlsx?|ods|numbers|db|sqlite3?)$", path,
                              G_REGEX_CASELESS | G_REGEX_RAW, 0) ||
        !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return error;
    vigil_error_free(error);
    return vigil_error_new("%s: this is not a text file; save a workbook as CSV UTF-8, or give a "
                           "database a `query`",
                           path);
}

VigilError *vigil_watchlist_load(const char *path, const VigilListFormat *format,
                                 VigilWatchlist **list) {
    char *text;
    if (format && format->query) {
        VIGIL_TRY(vigil_error_prefix(database_to_text(path, format->query, &text), "%s", path));
    } else {
        VigilError *error = vigil_text_load(path, VIGIL_LIST_MAX_BYTES, &text, nullptr);
        if (error)
            return explain_binary(path, error);
    }
    malloc_trim(0); /* the buffers that a large text outgrew, before its index is built */
    return list_from_text(path, text, format, list);
}

VigilError *vigil_watchlist_parse(const char *name, const char *text, const VigilListFormat *format,
                                  VigilWatchlist **list) {
    if (strlen(text) > VIGIL_LIST_MAX_BYTES)
        return vigil_error_new("%s: the list is larger than the limit of 1 GiB", name);
    if (!g_utf8_validate(text, -1, nullptr))
        return vigil_error_new("%s: this is not UTF-8 text; save the file as UTF-8", name);
    return list_from_text(name, g_strdup(text + (g_str_has_prefix(text, BYTE_ORDER_MARK) ? 3 : 0)),
                          format, list);
}

VigilWatchlist *vigil_watchlist_ref(VigilWatchlist *list) {
    return g_atomic_rc_box_acquire(list);
}

static void clear_list(void *data) {
    VigilWatchlist *list = data;
    for (guint i = 0; i < list->patterns->len; i++)
        g_regex_unref(g_array_index(list->patterns, Pattern, i).regex);
    g_array_unref(list->entries);
    g_array_unref(list->patterns);
    g_array_unref(list->problems);
    g_string_chunk_free(list->strings);
    layout_clear(&list->layout);
    g_free(list->buckets);
    g_free(list->text);
    g_free(list->path);
}

void vigil_watchlist_unref(VigilWatchlist *list) {
    if (list)
        g_atomic_rc_box_release_full(list, clear_list);
}

const VigilListInfo *vigil_watchlist_info(const VigilWatchlist *list) {
    return &list->info;
}

void vigil_watchlist_warn(const VigilWatchlist *list, int most) {
    const VigilListInfo *info = &list->info;
    int shown = MIN(most, info->problem_count);
    for (int i = 0; i < shown; i++)
        vigil_log(VIGIL_LOG_WARNING, "%s:%d: %s", list->path, info->problems[i].line,
                  info->problems[i].message);
    if (info->problem_total > shown)
        vigil_log(VIGIL_LOG_WARNING, "%s: %d more rows have problems%s", list->path,
                  info->problem_total - shown,
                  shown < info->problem_count ? "; `vigil match` lists them" : "");
}
