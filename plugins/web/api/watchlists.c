/* Watchlists. A client names one of the configured lists, and never a path. */
#include <sys/stat.h>
#include <vigil/watchlist.h>

#include "site.h"

enum {
    PAGE = 100,
    MAX_PAGE = 1000,
    PREVIEW_ROWS = 10,
    SHOWN_PROBLEMS = 20,
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(VigilWatchlist, vigil_watchlist_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VigilListEntry, vigil_list_entry_free)

typedef struct {
    char *name;
    const char *path;
    GMutex lock;
    VigilWatchlist *loaded; /* kept while the file stays as `status` says */
    struct stat status;
} ListFile;

static void free_file(void *data) {
    ListFile *file = data;
    g_free(file->name);
    g_mutex_clear(&file->lock);
    vigil_watchlist_unref(file->loaded);
    g_free(file);
}

static ListFile *find_file(const GPtrArray *files, const char *name) {
    for (guint i = 0; i < files->len; i++) {
        if (strcmp(((ListFile *)files->pdata[i])->name, name) == 0)
            return files->pdata[i];
    }
    return nullptr;
}

GPtrArray *watchlist_files_new(const VigilNode *files) {
    GPtrArray *all = g_ptr_array_new_with_free_func(free_file);
    for (int i = 0; i < vigil_node_count(files); i++) {
        ListFile *file = g_new0(ListFile, 1);
        g_mutex_init(&file->lock);
        file->path = vigil_node_path(vigil_node_at(files, i));
        g_autofree char *stem = g_filename_display_basename(file->path);
        char *dot = strrchr(stem, '.');
        if (dot && dot != stem)
            *dot = '\0';
        file->name = find_file(all, stem) ? g_strdup_printf("%s-%d", stem, i + 1) : g_strdup(stem);
        g_ptr_array_add(all, file);
    }
    return all;
}

static VigilError *named_file(Request *request, ListFile **file) {
    *file = find_file(((Site *)request->site)->watchlists, request->arguments->pdata[0]);
    return *file ? nullptr : NOT_FOUND(request, "no such watchlist");
}

/* `*list` is owned. */
static VigilError *load(ListFile *file, VigilWatchlist **list) {
    [[maybe_unused]] g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&file->lock);
    struct stat now = {};
    if (stat(file->path, &now) != 0 || now.st_ino != file->status.st_ino ||
        now.st_size != file->status.st_size || now.st_ctime != file->status.st_ctime ||
        now.st_ctim.tv_nsec != file->status.st_ctim.tv_nsec)
        g_clear_pointer(&file->loaded, vigil_watchlist_unref);
    file->status = now;
    if (!file->loaded)
        VIGIL_TRY(vigil_watchlist_load(file->path, nullptr, &file->loaded));
    *list = vigil_watchlist_ref(file->loaded);
    return nullptr;
}

static json_t *describe_list(const char *name, const VigilWatchlist *list) {
    const VigilListInfo *info = vigil_watchlist_info(list);
    json_t *problems = json_array();
    for (int i = 0; i < MIN(info->problem_count, SHOWN_PROBLEMS); i++)
        json_array_append_new(problems, json_pack("{siso}", "line", info->problems[i].line,
                                                  "message", json_text(info->problems[i].message)));
    return json_pack("{so si so so si}", "name", json_text(name), "count", info->entry_count,
                     "summary", json_text(info->summary), "problems", problems, "problem_count",
                     info->problem_total);
}

VigilError *get_watchlists(Request *request) {
    const Site *site = request->site;
    json_t *lists = json_array();
    for (guint i = 0; i < site->watchlists->len; i++) {
        ListFile *file = site->watchlists->pdata[i];
        g_autoptr(VigilWatchlist) list = nullptr;
        VigilError *error = load(file, &list);
        json_array_append_new(lists, error ? json_pack("{soss}", "name", json_text(file->name),
                                                       "error", vigil_error_message(error))
                                           : describe_list(file->name, list));
        vigil_error_free(error);
    }
    return reply_json(request, json_pack("{so}", "watchlists", lists));
}

static json_t *describe_entry(const VigilListInfo *info, const VigilListEntry *entry) {
    json_t *details = json_loads(entry->details, 0, nullptr);
    for (int i = 0; i < info->column_count; i++) {
        if (i == info->from_column || i == info->until_column) /* these have keys of their own */
            json_object_del(details, info->columns[i]);
    }
    return json_pack("{si so so so so so}", "line", entry->line, "plate", json_text(entry->text),
                     "note", json_text(entry->note), "valid_from", json_text(entry->valid_from),
                     "valid_until", json_text(entry->valid_until), "details",
                     details ? details : json_object());
}

static bool mentions(const VigilListEntry *entry, const char *wanted) {
    char plate[VIGIL_PLATE_SIZE], part[VIGIL_PLATE_SIZE];
    if (vigil_plate_normalise(entry->text, plate) && vigil_plate_normalise(wanted, part)) {
        vigil_plate_fold(plate);
        vigil_plate_fold(part);
        if (strstr(plate, part))
            return true;
    }
    return strcasestr(entry->text, wanted) || strcasestr(entry->note, wanted);
}

/* Adds `entries` to `page`, and `next`: where the following page starts. */
static void add_entries(json_t *page, const VigilWatchlist *list, const char *wanted, int start,
                        int limit) {
    json_t *entries = json_array();
    int index = start, count = vigil_watchlist_info(list)->entry_count;
    for (; index < count; index++) {
        g_autoptr(VigilListEntry) entry = vigil_watchlist_entry(list, index);
        if (wanted && !mentions(entry, wanted))
            continue;
        if ((int)json_array_size(entries) == limit)
            break;
        json_array_append_new(entries, describe_entry(vigil_watchlist_info(list), entry));
    }
    json_object_set_new(page, "entries", entries);
    json_object_set_new(page, "next", index < count ? json_integer(index) : json_null());
}

VigilError *get_entries(Request *request) {
    ListFile *file;
    int start = 0, limit = PAGE;
    g_autoptr(VigilWatchlist) list = nullptr;
    VIGIL_TRY(named_file(request, &file));
    VIGIL_TRY(request_number(request, "after", 0, G_MAXINT, &start));
    VIGIL_TRY(request_number(request, "limit", 1, MAX_PAGE, &limit));
    VIGIL_TRY(request_fail(request, SOUP_STATUS_INTERNAL_SERVER_ERROR, load(file, &list)));
    json_t *page = describe_list(file->name, list);
    add_entries(page, list, request_parameter(request, "find"), start, limit);
    return reply_json(request, page);
}

/* `*cells` is owned, and its texts are borrowed from the request. */
static VigilError *read_cells(Request *request, const char ***cells) {
    VIGIL_TRY(request_read_json(request));
    const char **next = *cells = g_new0(const char *, 2 * json_object_size(request->json) + 1);
    const char *column;
    json_t *value;
    json_object_foreach(request->json, column, value) {
        if (!json_is_string(value))
            return vigil_error_new("%s: give text", column);
        *next++ = column;
        *next++ = json_string_value(value);
    }
    return nullptr;
}

static VigilError *reply_changed(Request *request, int count) {
    return reply_json(request, json_pack("{si}", "changed", count));
}

VigilError *post_entry(Request *request) {
    ListFile *file;
    g_autofree const char **cells = nullptr;
    VIGIL_TRY(named_file(request, &file));
    VIGIL_TRY(read_cells(request, &cells));
    VIGIL_TRY(vigil_watchlist_add(file->path, cells));
    request->status = SOUP_STATUS_CREATED;
    return reply_changed(request, 1);
}

/* Its plate is named as well as its line, so that a row that has moved since is not hit. */
static VigilError *named_entry(Request *request, ListFile **file, int *line, const char **plate) {
    VIGIL_TRY(named_file(request, file));
    gint64 number;
    *plate = request_parameter(request, "plate");
    if (!*plate ||
        !g_ascii_string_to_signed(request->arguments->pdata[1], 10, 1, G_MAXINT, &number, nullptr))
        return vigil_error_new("name the entry as entries/LINE?plate=PLATE");
    *line = (int)number;
    return nullptr;
}

VigilError *put_entry(Request *request) {
    ListFile *file;
    int line = 0;
    const char *plate = nullptr;
    g_autofree const char **cells = nullptr;
    VIGIL_TRY(named_entry(request, &file, &line, &plate));
    VIGIL_TRY(read_cells(request, &cells));
    VIGIL_TRY(vigil_watchlist_edit(file->path, line, plate, cells));
    return reply_changed(request, 1);
}

VigilError *delete_entry(Request *request) {
    ListFile *file;
    int line = 0;
    const char *plate = nullptr;
    VIGIL_TRY(named_entry(request, &file, &line, &plate));
    VIGIL_TRY(vigil_watchlist_remove(file->path, line, plate));
    return reply_changed(request, 1);
}

/* `*upload` is owned. */
static VigilError *read_upload(Request *request, VigilWatchlist **upload) {
    const char *dates = request_parameter(request, "dates");
    VigilListFormat format = {.column = request_parameter(request, "column")};
    if (g_strcmp0(dates, "day_first") == 0)
        format.dates = VIGIL_DATES_DAY_FIRST;
    else if (g_strcmp0(dates, "month_first") == 0)
        format.dates = VIGIL_DATES_MONTH_FIRST;
    else if (dates)
        return vigil_error_new("dates: give day_first or month_first");
    if (!g_utf8_validate_len(request->body->str, request->body->len, nullptr))
        return vigil_error_new("this is not UTF-8 text; save the file as CSV UTF-8");
    return vigil_watchlist_parse("upload", request->body->str, &format, upload);
}

VigilError *post_preview(Request *request) {
    ListFile *file;
    g_autoptr(VigilWatchlist) upload = nullptr;
    VIGIL_TRY(named_file(request, &file));
    VIGIL_TRY(read_upload(request, &upload));
    json_t *preview = describe_list(file->name, upload);
    add_entries(preview, upload, nullptr, 0, PREVIEW_ROWS);
    return reply_json(request, preview);
}

VigilError *post_import(Request *request) {
    ListFile *file;
    g_autoptr(VigilWatchlist) upload = nullptr;
    int added;
    VIGIL_TRY(named_file(request, &file));
    VIGIL_TRY(read_upload(request, &upload));
    VIGIL_TRY(vigil_watchlist_import(file->path, upload, &added));
    return reply_changed(request, added);
}
