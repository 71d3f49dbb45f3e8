/* vigil query: asks an archive in SQL or in short flags, or changes its tables. */
#include "clustering/remote.h"
#include "querying/compose.h"
#include "querying/printer.h"
#include "querying/typed.h"

#include <inttypes.h>
#include <stdio.h>

static const char list_tables[] =
    "SELECT name AS \"table\", (SELECT group_concat(name, ', ') FROM pragma_table_info(s.name)) "
    "AS columns FROM sqlite_schema s WHERE type IN ('table', 'view') AND name NOT GLOB 'vigil_*' "
    "AND name NOT GLOB 'sqlite_*' AND name NOT GLOB '*(*' ORDER BY name";

/* `*sql` is owned. */
static VigilError *final_sql(const Asker *asker, const char *argument, const ShortForm *form,
                             char **sql) {
    if (argument && names_table(argument))
        return compose_query(asker, argument, form, sql);
    if (short_form_is_used(form))
        return vigil_error_new("these options go with the name of a table, not with SQL");
    *sql = g_strdup(argument ? argument : list_tables);
    return nullptr;
}

static int change(const Asker *asker, const char *sql, RowSink *sink) {
    VigilQuery query = {sql, .functions = vigil_registry_functions(asker->registry)};
    int64_t changed;
    VigilError *error = vigil_archive_execute(asker->archive, &query, pass_rows, sink, &changed);
    if (error)
        return cli_fail(vigil_error_prefix(error, "nothing was changed"), EXIT_FAILED);
    vigil_log(VIGIL_LOG_INFO, "rows changed: %" PRId64, changed);
    return EXIT_DONE;
}

static int run(const Command *self, int argc, char **argv) {
    g_auto(Asker) asker = {};
    g_auto(Printer) printer = {};
    g_auto(ShortForm) form = {};
    gboolean writes = false, print_sql = false;
    const GOptionEntry entries[] = {
        PRINTER_OPTIONS(printer),
        {"write", 0, 0, G_OPTION_ARG_NONE, &writes,
         "Let the statements change tables, all or none"},
        {"within", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &form.within,
         "Rows in a range: [COLUMN=]X,Y,W,H or place=LAT,LON,LAT,LON or COLUMN=LOW..HIGH", "RANGE"},
        {"join", 0, 0, G_OPTION_ARG_FILENAME, &form.join,
         "Pair each row, a, with the rows, b, of this table whose boxes meet its own", "TABLE"},
        {"on", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &form.on,
         "Pair by this instead, such as plate, time=5min or place=0.01",
         "COLUMN[:OTHER][=DISTANCE]"},
        {"filter", 0, 0, G_OPTION_ARG_FILENAME, &form.filter,
         "Keep what this function accepts; NAME(COLUMN, ...) chooses its columns", "NAME"},
        {"value", 0, 0, G_OPTION_ARG_FILENAME, &form.value, "The filter's last argument", "V"},
        {"where", 0, 0, G_OPTION_ARG_FILENAME, &form.where, "A further condition", "SQL"},
        {"select", 0, 0, G_OPTION_ARG_FILENAME, &form.select, "The columns to print", "SQL"},
        {"print-sql", 0, 0, G_OPTION_ARG_NONE, &print_sql, "Print the SQL instead of running it"},
        CLUSTER_OPTION(asker.cluster),
        CLI_PLUGIN_DIR(asker.plugin_dirs),
        {},
    };
    g_auto(GStrv) arguments = cli_parse(self, entries, nullptr, argc, argv, 0, 2);
    if (!arguments)
        return EXIT_USAGE;
    const char *folder, *question;
    VigilError *error = asker_split(&asker, arguments, &folder, &question);
    if (!error && writes && asker.cluster)
        error = vigil_error_new("a cluster's archives can only be read");
    if (error)
        return cli_fail(error, EXIT_USAGE);
    int status = asker_open(&asker, folder, writes ? VIGIL_ARCHIVE_CREATE : VIGIL_ARCHIVE_READ);
    if (status != EXIT_DONE)
        return status;
    g_autofree char *sql = nullptr;
    error = final_sql(&asker, question, &form, &sql);
    if (error)
        return cli_fail(error, EXIT_USAGE);
    if (print_sql) {
        puts(sql);
        return EXIT_DONE;
    }
    RowSink sink = printer_sink(&printer);
    return writes ? change(&asker, sql, &sink) : asker_ask(&asker, sql, &sink);
}

const Command command_query = {
    .name = "query",
    .arguments = "DIR|--cluster URL [SQL|TABLE]",
    .summary = "Ask an archive in SQL, or list its tables",
    .examples =
        "  vigil query store \"SELECT time, plate FROM visits ORDER BY time DESC LIMIT 9\"\n"
        "  vigil query store visits --within 0,0,640,360 --within time=2h..\n"
        "  vigil query store --write \"DELETE FROM visits WHERE camera = 'yard'\"\n",
    .run = run,
};
