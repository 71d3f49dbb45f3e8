#include "store.h"

constexpr int QUERY_SECONDS = 20;

static VigilError *our_fault(Request *request, VigilError *error) {
    return request_fail(request, SOUP_STATUS_INTERNAL_SERVER_ERROR, error);
}

VigilError *store_open(Request *request, VigilArchive **archive) {
    Site *site = request->site;
    if (!site->archive_folder)
        return NOT_FOUND(request, "nothing is kept: start Vigil with --archive DIR");
    [[maybe_unused]] g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&site->lock);
    if (!site->archive)
        VIGIL_TRY(our_fault(
            request, vigil_archive_open(site->archive_folder, VIGIL_ARCHIVE_READ, &site->archive)));
    *archive = site->archive;
    return nullptr;
}

VigilError *store_query(Request *request, const char *sql, const VigilValue *parameters, int count,
                        bool is_download, VigilRows **rows) {
    VigilArchive *archive = nullptr;
    VIGIL_TRY(store_open(request, &archive));
    const VigilQuery query = {sql, parameters, count, .seconds = is_download ? 0 : QUERY_SECONDS};
    return our_fault(request, vigil_archive_query(archive, &query, rows));
}

VigilError *store_columns(Request *request, const char *table, GHashTable **names) {
    json_auto_t *columns = nullptr;
    VigilValue name = text_value(table);
    VIGIL_TRY(store_select(request, "SELECT name FROM pragma_table_info(?1)", &name, 1, &columns));
    *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    for (size_t i = 0; i < json_array_size(columns); i++)
        g_hash_table_add(*names, g_strdup(json_string_value(
                                     json_object_get(json_array_get(columns, i), "name"))));
    return nullptr;
}

static json_t *row_to_json(const VigilRows *rows, const VigilValue *row) {
    int count;
    const VigilColumn *columns = vigil_rows_columns(rows, &count);
    g_autofree char *text = vigil_archive_row_json(columns, row, count);
    json_t *object = json_loads(text, 0, nullptr);
    for (int i = 0; i < count; i++) {
        if (row[i].type == VIGIL_TYPE_BLOB && vigil_archive_reference(row[i].blob))
            json_object_set_new(
                object, columns[i].name,
                json_sprintf("/api/blobs/%s", vigil_archive_reference(row[i].blob)));
    }
    return object;
}

VigilError *store_select(Request *request, const char *sql, const VigilValue *parameters, int count,
                         json_t **objects) {
    g_autoptr(VigilRows) rows = nullptr;
    VIGIL_TRY(store_query(request, sql, parameters, count, false, &rows));
    json_auto_t *found = json_array();
    for (const VigilValue *row;;) {
        VIGIL_TRY(our_fault(request, vigil_rows_next(rows, &row)));
        if (!row)
            break;
        json_array_append_new(found, row_to_json(rows, row));
    }
    *objects = json_incref(found);
    return nullptr;
}

/* The writer is held only for the moment, so that `vigil serve` never keeps `watch` from starting.
 */
VigilError *store_update(Request *request, const char *table, VigilColumn column,
                         const VigilQuery *update, int64_t *changed) {
    const Site *site = request->site;
    g_autoptr(GHashTable) columns = nullptr;
    VIGIL_TRY(store_columns(request, table, &columns));
    *changed = 0;
    if (!g_hash_table_contains(columns, "id"))
        return nullptr;
    VigilArchive *writer;
    VIGIL_TRY(request_fail(request, SOUP_STATUS_CONFLICT,
                           vigil_archive_open(site->archive_folder, VIGIL_ARCHIVE_WRITE, &writer)));
    VigilError *error = nullptr;
    if (!g_hash_table_contains(columns, column.name))
        error = vigil_archive_append(writer, table, &column, 1, nullptr, 0);
    if (!error)
        error = vigil_archive_execute(writer, update, nullptr, nullptr, changed);
    vigil_archive_close(writer);
    return our_fault(request, error);
}
