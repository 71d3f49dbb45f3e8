/* vigil archive cat and export: blobs out of an archive, to standard output or to files. */
#include "actions.h"
#include "printer.h"
#include "typed.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MANIFEST "manifest.jsonl"

enum { LONGEST_NAME = 200 };

typedef struct {
    int64_t offset, length, piece;
    int count; /* of columns */
    bool found, reader_left;
} Cat;

static VigilError *write_piece(void *file, const uint8_t *bytes, size_t length) {
    if (fwrite(bytes, 1, length, file) == length && fflush(file) == 0)
        return nullptr;
    return vigil_error_new("can't write: %s", g_strerror(errno));
}

static VigilError *cat_blob(Cat *cat, VigilBlob *blob) {
    cat->found = true;
    if ((uint64_t)cat->offset > vigil_blob_length(blob))
        return vigil_error_new("--offset lies past the end of a blob of %" G_GUINT64_FORMAT
                               " bytes",
                               vigil_blob_length(blob));
    g_autoptr(VigilBlob) part = vigil_blob_slice(blob, cat->offset, cat->length, nullptr);
    VigilError *error = vigil_blob_stream(part, cat->piece, write_piece, stdout);
    if (!ferror(stdout))
        return error;
    VigilError *unwritten = check_output(&cat->reader_left);
    vigil_error_free(error);
    return unwritten;
}

static VigilError *begin_cat(void *data, const VigilColumn *columns, int count) {
    ((Cat *)data)->count = count;
    return nullptr;
}

static VigilError *cat_row(void *data, const VigilValue *row) {
    Cat *cat = data;
    for (int i = 0; i < cat->count; i++)
        if (row[i].type == VIGIL_TYPE_BLOB)
            VIGIL_TRY(cat_blob(cat, row[i].blob));
    return nullptr;
}

static int cat_chosen(const Asker *asker, const char *choice, Cat *cat) {
    if (!g_str_has_prefix(choice, "blob:"))
        return asker_ask(asker, choice, &(RowSink){begin_cat, cat_row, cat, &cat->reader_left});
    g_autoptr(VigilBlob) blob = nullptr;
    VigilError *error = vigil_archive_blob(asker->archive, choice, &blob);
    if (blob)
        error = cat_blob(cat, blob);
    return error ? cli_fail(error, EXIT_FAILED) : EXIT_DONE;
}

static int run_cat(const Command *self, int argc, char **argv) {
    g_auto(Asker) asker = {};
    g_autofree char *offset = nullptr, *length = nullptr, *piece = nullptr;
    const GOptionEntry entries[] = {
        {"offset", 0, 0, G_OPTION_ARG_FILENAME, &offset, "Begin at this byte, from 0", "SIZE"},
        {"length", 0, 0, G_OPTION_ARG_FILENAME, &length, "Write at most this much", "SIZE"},
        {"piece", 0, 0, G_OPTION_ARG_FILENAME, &piece,
         "Read and write this much at a time (default: 1MiB)", "SIZE"},
        CLI_PLUGIN_DIR(asker.plugin_dirs),
        {},
    };
    g_auto(GStrv) arguments = cli_parse(self, entries, nullptr, argc, argv, 2, 2);
    if (!arguments)
        return EXIT_USAGE;
    Cat cat = {.length = INT64_MAX};
    VigilError *error = parse_size_option("--offset", offset, 0, &cat.offset);
    if (error || (error = parse_size_option("--length", length, 0, &cat.length)) ||
        (error = parse_size_option("--piece", piece, 1, &cat.piece)))
        return cli_fail(error, EXIT_USAGE);
    int status = asker_open(&asker, arguments[0], VIGIL_ARCHIVE_READ);
    if (status == EXIT_DONE)
        status = cat_chosen(&asker, arguments[1], &cat);
    if (status == EXIT_DONE && !cat.found)
        return cli_fail(vigil_error_new("%s has no such blob", arguments[0]), EXIT_FAILED);
    return status;
}

const Command action_cat = {
    .name = "archive cat",
    .arguments = "DIR REFERENCE|SQL",
    .summary = "Write a blob, or the blobs that a query finds, to standard output",
    .examples = "  vigil archive cat store \"SELECT frame FROM visits LIMIT 1\" > first.jpg\n"
                "  vigil archive cat store blob:99aa06d3014798d86001c324468d497f --length 1kB\n",
    .run = run_cat,
};

typedef struct {
    const char *folder;
    FILE *manifest;
    const VigilColumn *columns;
    int count;
    uint64_t rows, files;
    bool some_failed;
} Export;

/* Never replaces a file. */
static VigilError *create_file(const char *folder, const char *name, FILE **file) {
    g_autofree char *path = g_build_filename(folder, name, nullptr);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    *file = descriptor < 0 ? nullptr : fdopen(descriptor, "w");
    return *file ? nullptr : vigil_error_new("%s: %s", path, g_strerror(errno));
}

static const char *extension(const VigilBlob *blob) {
    static const char *const known[][2] = {
        {VIGIL_MEDIA_JPEG, "jpg"},    {"image/png", "png"},       {"video/mp4", "mp4"},
        {"application/json", "json"}, {"application/pdf", "pdf"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (strcmp(vigil_blob_media_type(blob), known[i][0]) == 0)
            return known[i][1];
    VigilBlobKind kind = vigil_blob_kind(blob);
    return kind == VIGIL_BLOB_XML ? "xml" : kind == VIGIL_BLOB_TEXT ? "txt" : "bin";
}

/* Owned: the row's number and then the column's name, or an imported file's own. */
static char *name_file(const Export *export, const VigilValue *row, int column) {
    const char *name = export->columns[column].name;
    const VigilColumn *file =
        vigil_column_find(export->columns, export->count, "file", VIGIL_TYPE_TEXT);
    const VigilValue *path = file ? &row[file - export->columns] : nullptr;
    g_autofree char *base = strcmp(name, "content") == 0 && path && path->type == VIGIL_TYPE_TEXT
                                ? g_path_get_basename(path->text)
                                : g_strconcat(name, ".", extension(row[column].blob), nullptr);
    size_t length = strlen(base);
    g_autofree char *valid = g_utf8_make_valid(base + length - MIN(length, LONGEST_NAME), -1);
    for (char *at = valid; *at; at++)
        if (g_ascii_iscntrl(*at) || strchr("/\\:*?\"<>|", *at))
            *at = '_';
    return g_strdup_printf("%06" G_GUINT64_FORMAT "-%s", export->rows, valid);
}

static VigilError *save_blob(Export *export, const char *name, VigilBlob *blob) {
    FILE *file;
    VIGIL_TRY(create_file(export->folder, name, &file));
    VigilError *error = vigil_blob_stream(blob, 0, write_piece, file);
    fclose(file);
    g_autofree char *path = g_build_filename(export->folder, name, nullptr);
    if (error)
        unlink(path);
    export->files += !error;
    return vigil_error_prefix(error, "%s", path);
}

/* A blob that can't be saved is null in the manifest, and does not stop the others. */
static VigilError *export_row(void *data, const VigilValue *row) {
    Export *export = data;
    export->rows++;
    g_autofree VigilValue *listed = g_memdup2(row, export->count * sizeof *row);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < export->count; i++) {
        if (row[i].type != VIGIL_TYPE_BLOB)
            continue;
        char *name = name_file(export, row, i);
        g_ptr_array_add(names, name);
        VigilError *error = save_blob(export, name, row[i].blob);
        listed[i] = (VigilValue){error ? VIGIL_TYPE_NULL : VIGIL_TYPE_TEXT, .text = name};
        if (error)
            export->some_failed = cli_fail(error, EXIT_FAILED);
    }
    g_autofree char *json = vigil_archive_row_json(export->columns, listed, export->count);
    g_autofree char *line = g_strconcat(json, "\n", nullptr);
    return vigil_error_prefix(write_piece(export->manifest, (uint8_t *)line, strlen(line)),
                              MANIFEST);
}

static VigilError *begin_export(void *data, const VigilColumn *columns, int count) {
    Export *export = data;
    export->columns = columns;
    export->count = count;
    if (g_mkdir_with_parents(export->folder, 0700) != 0)
        return vigil_error_new("%s: %s", export->folder, g_strerror(errno));
    return create_file(export->folder, MANIFEST, &export->manifest);
}

static int run_export(const Command *self, int argc, char **argv) {
    g_auto(Asker) asker = {};
    const GOptionEntry entries[] = {CLI_PLUGIN_DIR(asker.plugin_dirs), {}};
    g_auto(GStrv) arguments = cli_parse(self, entries, nullptr, argc, argv, 3, 3);
    int status = arguments ? asker_open(&asker, arguments[0], VIGIL_ARCHIVE_READ) : EXIT_USAGE;
    if (status != EXIT_DONE)
        return status;
    g_autofree char *sql =
        names_table(arguments[1]) ? sql_all_rows(arguments[1]) : g_strdup(arguments[1]);
    Export export = {arguments[2]};
    status = asker_ask(&asker, sql, &(RowSink){begin_export, export_row, &export});
    if (export.manifest) {
        fclose(export.manifest);
        vigil_log(VIGIL_LOG_INFO, "files written: %" G_GUINT64_FORMAT ", listed in %s/" MANIFEST,
                  export.files, export.folder);
    }
    return export.some_failed ? EXIT_FAILED : status;
}

const Command action_export = {
    .name = "archive export",
    .arguments = "DIR TABLE|SQL TO",
    .summary = "Write a query's blobs as files in the folder TO, and its rows as " MANIFEST,
    .examples = "  vigil archive export store \"SELECT time, plate, frame FROM alerts\" evidence\n",
    .run = run_export,
};
