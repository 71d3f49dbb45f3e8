#include "ask.h"
#include "typed.h"

int asker_open(Asker *asker, const char *folder, VigilArchiveMode mode) {
    VigilError *error = cli_registry(asker->plugin_dirs, &asker->registry);
    if (error)
        return cli_fail(error, EXIT_USAGE);
    error = vigil_archive_open(folder, mode, &asker->archive);
    return error ? cli_fail(error, EXIT_FAILED) : EXIT_DONE;
}

void asker_clear(Asker *asker) {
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
    return NULL;
}

int asker_ask(const Asker *asker, const char *sql, const RowSink *sink) {
    VigilQuery query = {sql, .functions = vigil_registry_functions(asker->registry)};
    g_autoptr(VigilRows) rows = NULL;
    VigilError *error = vigil_archive_query(asker->archive, &query, &rows);
    if (error)
        return cli_fail(error, EXIT_USAGE);
    error = pass_rows((void *)sink, rows);
    return error ? cli_fail(error, EXIT_FAILED) : EXIT_DONE;
}

VigilError *asker_describe(const Asker *asker, const char *table, GArray **columns) {
    g_autofree char *sql = sql_all_rows(table);
    g_autoptr(VigilRows) rows = NULL;
    VIGIL_TRY(vigil_archive_query(asker->archive, &(VigilQuery){sql}, &rows));
    int count;
    const VigilColumn *found = vigil_rows_columns(rows, &count);
    *columns = g_array_new(false, false, sizeof(VigilColumn));
    for (int i = 0; i < count; i++) {
        VigilColumn column = {g_intern_string(found[i].name), found[i].type};
        g_array_append_val(*columns, column);
    }
    return NULL;
}
