/* vigil archive verify, backup, prune, compact and move. */
#include "actions.h"
#include "ask.h"
#include "typed.h"

#include <inttypes.h>
#include <stdio.h>
#include <vigil/text.h>
#include <vigil/upkeep.h>

/* Says what was done, also after an error, which it takes. Returns the exit status. */
static int conclude(const char *done, const VigilTally *tally, VigilError *error) {
    g_autofree char *size = g_format_size(tally->bytes);
    if (!error || tally->packs)
        vigil_log(VIGIL_LOG_INFO, "%s %s in %" PRId64 " %s", done, size, tally->packs,
                  tally->packs == 1 ? "pack" : "packs");
    if (tally->waiting)
        vigil_log(VIGIL_LOG_WARNING,
                  "old packs that a query may still read: %" PRId64 "; they go the next time",
                  tally->waiting);
    return error ? cli_fail(error, EXIT_FAILED) : EXIT_DONE;
}

static void print_problem(void *data, const char *problem) {
    g_autofree char *line = vigil_text_printable(problem);
    puts(line);
}

static int run_verify(const Command *self, int argc, char **argv) {
    g_auto(GStrv) arguments = cli_parse(self, nullptr, nullptr, argc, argv, 1, 1);
    if (!arguments)
        return EXIT_USAGE;
    g_autoptr(VigilArchive) archive = nullptr;
    VigilTally checked = {};
    VigilError *error = vigil_archive_open(arguments[0], VIGIL_ARCHIVE_READ, &archive);
    if (!error)
        error = vigil_archive_verify(archive, print_problem, nullptr, &checked);
    if (!error && checked.problems)
        error =
            vigil_error_new("%s is damaged; problems: %" PRId64, arguments[0], checked.problems);
    g_autofree char *done = g_strdup_printf("checked %" PRId64 " rows, and", checked.rows);
    return conclude(done, &checked, error);
}

const Command action_verify = {
    .name = "archive verify",
    .arguments = "DIR",
    .summary = "Check every stored byte, and name the rows that any damage touches",
    .examples = "  vigil archive verify store\n",
    .run = run_verify,
};

static int run_backup(const Command *self, int argc, char **argv) {
    g_auto(GStrv) arguments = cli_parse(self, nullptr, nullptr, argc, argv, 2, 2);
    if (!arguments)
        return EXIT_USAGE;
    g_autoptr(VigilArchive) archive = nullptr;
    VigilTally copied = {};
    VigilError *error = vigil_archive_open(arguments[0], VIGIL_ARCHIVE_READ, &archive);
    return conclude("copied", &copied,
                    error ? error : vigil_archive_backup(archive, arguments[1], &copied));
}

const Command action_backup = {
    .name = "archive backup",
    .arguments = "DIR TO",
    .summary = "Copy the archive, even while it is written; later runs copy only new pack bytes",
    .examples = "  vigil archive backup store /mnt/usb/store\n",
    .run = run_backup,
};

static int run_compact(const Command *self, int argc, char **argv) {
    g_auto(GStrv) arguments = cli_parse(self, nullptr, nullptr, argc, argv, 1, 1);
    if (!arguments)
        return EXIT_USAGE;
    g_autoptr(VigilArchive) archive = nullptr;
    VigilTally freed = {};
    VigilError *error = vigil_archive_open(arguments[0], VIGIL_ARCHIVE_WRITE, &archive);
    return conclude("freed", &freed, error ? error : vigil_archive_compact(archive, &freed));
}

const Command action_compact = {
    .name = "archive compact",
    .arguments = "DIR",
    .summary = "Remove from the disk the bytes that no row needs any more",
    .examples = "  vigil archive compact store\n",
    .run = run_compact,
};

static VigilError *parse_age(const char *text, VigilTime *before) {
    return text ? vigil_error_prefix(parse_moment(text, false, before), "--older-than") : nullptr;
}

static int prune_and_compact(VigilArchive *archive, const VigilPruning *pruning) {
    VigilTally deleted = {}, freed = {};
    VigilError *error = vigil_archive_prune(archive, pruning, &deleted);
    if (!error || deleted.rows)
        vigil_log(VIGIL_LOG_INFO, "rows deleted: %" PRId64, deleted.rows);
    if (!error)
        error = vigil_archive_compact(archive, &freed);
    if (!error && deleted.problems)
        error = vigil_error_new("the index and the rows that may not go exceed --max-size");
    return conclude("freed", &freed, error);
}

static int run_prune(const Command *self, int argc, char **argv) {
    g_auto(Asker) asker = {};
    g_auto(GStrv) tables = nullptr;
    g_autofree char *age = nullptr, *size = nullptr, *where = nullptr;
    const GOptionEntry entries[] = {
        {"older-than", 0, 0, G_OPTION_ARG_FILENAME, &age, "Delete rows from before this",
         "AGE|TIME"},
        {"max-size", 0, 0, G_OPTION_ARG_FILENAME, &size,
         "Delete the oldest rows until the archive fits", "SIZE"},
        {"where", 0, 0, G_OPTION_ARG_FILENAME, &where, "Delete only rows that meet this", "SQL"},
        {"table", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &tables,
         "Only in this table (default: the only one, or all that have times)", "TABLE"},
        CLI_PLUGIN_DIR(asker.plugin_dirs),
        {},
    };
    g_auto(GStrv) arguments = cli_parse(self, entries, nullptr, argc, argv, 1, 1);
    if (!arguments)
        return EXIT_USAGE;
    if (!age && !size && !where)
        return cli_fail(vigil_error_new("say what to delete: --older-than, --max-size or --where"),
                        EXIT_USAGE);
    VigilTime before = 0;
    VigilPruning pruning = {(const char *const *)tables, age ? &before : nullptr, .where = where};
    VigilError *error = parse_age(age, &before);
    if (error || (error = parse_size_option("--max-size", size, 1, &pruning.max_size)))
        return cli_fail(error, EXIT_USAGE);
    int status = asker_open(&asker, arguments[0], VIGIL_ARCHIVE_WRITE);
    if (status != EXIT_DONE)
        return status;
    pruning.functions = vigil_registry_functions(asker.registry);
    return prune_and_compact(asker.archive, &pruning);
}

const Command action_prune = {
    .name = "archive prune",
    .arguments = "DIR",
    .summary = "Delete rows by age, size or condition, and then compact",
    .examples = "  vigil archive prune store --older-than 30d --table visits\n"
                "  vigil archive prune store --where \"plate = 'AB12CDE'\"\n",
    .run = run_prune,
};

static int run_move(const Command *self, int argc, char **argv) {
    g_autofree char *age = nullptr;
    const GOptionEntry entries[] = {
        {"older-than", 0, 0, G_OPTION_ARG_FILENAME, &age,
         "Only packs last written before this (default: all)", "AGE|TIME"},
        {},
    };
    g_auto(GStrv) arguments = cli_parse(self, entries, nullptr, argc, argv, 2, 2);
    if (!arguments)
        return EXIT_USAGE;
    VigilTime before = VIGIL_TIME_END;
    VigilError *error = parse_age(age, &before);
    if (error)
        return cli_fail(error, EXIT_USAGE);
    g_autoptr(VigilArchive) archive = nullptr;
    VigilTally moved = {};
    error = vigil_archive_open(arguments[0], VIGIL_ARCHIVE_WRITE, &archive);
    return conclude("moved", &moved,
                    error ? error : vigil_archive_move(archive, arguments[1], before, &moved));
}

const Command action_move = {
    .name = "archive move",
    .arguments = "DIR TO",
    .summary = "Move old packs to a second folder, where queries still find them",
    .examples = "  vigil archive move store /mnt/slow --older-than 7d\n",
    .run = run_move,
};
