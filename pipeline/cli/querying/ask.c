#include "ask.h"
#include "clustering/remote.h"
#include "typed.h"

struct Nodes {
    Remote remote;
};

VigilError *asker_split(const Asker *asker, char *const *arguments, const char **folder,
                        const char **question) {
    *folder = asker->cluster ? nullptr : arguments[0];
    *question = *folder ? arguments[1] : arguments[0];
    if (asker->cluster ? arguments[0] && arguments[1] : !*folder)
        return vigil_error_new("give either an archive's folder or --cluster URL");
    return nullptr;
}

int asker_open(Asker *asker, const char *folder, VigilArchiveMode mode) {
    VigilError *error = cli_registry(asker->plugin_dirs, &asker->registry);
    if (error)
        return cli_fail(error, EXIT_USAGE);
    if (asker->cluster) {
        asker->nodes = g_new0(Nodes, 1);
        return remote_open(&asker->nodes->remote, asker->cluster);
    }
    error = vigil_archive_open(folder, mode, &asker->archive);
    return error ? cli_fail(error, EXIT_FAILED) : EXIT_DONE;
}

void asker_clear(Asker *asker) {
    if (asker->nodes)
        remote_clear(&asker->nodes->remote);
    g_free(asker->nodes);
    g_free(asker->cluster);
    vigil_archive_close(asker->archive);
    vigil_registry_free(asker->registry);
    g_strfreev(asker->plugin_dirs);
}

VigilError *pass_rows(void *sink, VigilRows *rows) {
    const RowSink *to = sink;
    int count;
    const VigilColumn *columns = vigil_rows_columns(rows, &count);
    VIGIL_TRY(to->begin(to->data, columns, count));
    while (!to->has_enough || !*to->has_enough) {
        const VigilValue *row;
        VIGIL_TRY(vigil_rows_next(rows, &row));
        if (!row)
            break;
        VIGIL_TRY(to->row(to->data, row));
    }
    return nullptr;
}

int asker_ask(const Asker *asker, const char *sql, const RowSink *sink) {
    if (asker->nodes)
        return remote_ask(&asker->nodes->remote, sql, sink);
    VigilQuery query = {sql, .functions = vigil_registry_functions(asker->registry)};
    g_autoptr(VigilRows) rows = nullptr;
    VigilError *error = vigil_archive_query(asker->archive, &query, &rows);
    if (error)
        return cli_fail(error, EXIT_USAGE);
    error = pass_rows((void *)sink, rows);
    return error ? cli_fail(error, EXIT_FAILED) : EXIT_DONE;
}

static VigilError *begin_description(void *data, const VigilColumn *columns, int count) {
    return count >= 2 ? nullptr : vigil_error_new("a node's answer is malformed");
}

/* Every node names its columns, so most come more than once. */
static VigilError *add_column(void *data, const VigilValue *row) {
    GArray *columns = data;
    if (row[0].type != VIGIL_TYPE_TEXT || row[1].type != VIGIL_TYPE_TEXT ||
        vigil_column_find((VigilColumn *)columns->data, (int)columns->len, row[0].text,
                          VIGIL_TYPE_ANY))
        return nullptr;
    VigilColumn column = {g_intern_string(row[0].text), vigil_column_type(row[1].text)};
    g_array_append_val(columns, column);
    return nullptr;
}

VigilError *asker_describe(const Asker *asker, const char *table, GArray **columns) {
    g_autofree char *sql =
        g_strdup_printf("SELECT name, type FROM pragma_table_info(%s)", sql_text(table));
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(VigilColumn));
    int status = asker_ask(asker, sql, &(RowSink){begin_description, add_column, found});
    if (!found->len)
        return status == EXIT_DONE
                   ? vigil_error_new("no table '%s'; `vigil query` with no SQL lists them", table)
                   : vigil_error_new("table '%s' can't be read", table);
    *columns = g_steal_pointer(&found);
    return nullptr;
}
