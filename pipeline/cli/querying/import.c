/* vigil archive import: stores any files as rows. */
#include "actions.h"
#include "ask.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <vigil/text.h>

enum {
    BATCH_BYTES = 16 << 20,
    BATCH_FILES = 2000,
    LARGEST_LOADED = 4 << 20 /* a larger file is streamed, in a transaction of its own */
};

static const VigilColumn columns[] = {{"file", VIGIL_TYPE_TEXT}, {"content", VIGIL_TYPE_BLOB}};

typedef struct {
    VigilArchive *archive;
    const char *table;
    const char *home; /* the archive's real path */
    GArray *batch;    /* the values of rows that are not stored yet */
    uint64_t batch_bytes, bytes, files;
    bool some_failed;
} Importer;

static void clear_value(void *data) {
    VigilValue *value = data;
    if (value->type == VIGIL_TYPE_BLOB)
        vigil_blob_unref(value->blob);
    else
        g_free((char *)value->text);
}

static VigilError *store_batch(Importer *importer) {
    size_t count = importer->batch->len / G_N_ELEMENTS(columns);
    VigilError *error =
        vigil_archive_append(importer->archive, importer->table, columns, G_N_ELEMENTS(columns),
                             (VigilValue *)importer->batch->data, count);
    importer->files += error ? 0 : count;
    importer->bytes += error ? 0 : importer->batch_bytes;
    importer->batch_bytes = 0;
    g_array_set_size(importer->batch, 0);
    return error;
}

/* Takes `error`, or nullptr. One file's failure does not stop the others. */
static VigilError *pass_over(Importer *importer, VigilError *error) {
    if (error)
        importer->some_failed = cli_fail(error, EXIT_FAILED);
    return nullptr;
}

static VigilError *import_file(Importer *importer, const char *path) {
    g_autoptr(VigilBlob) blob = nullptr;
    const uint8_t *bytes;
    VigilError *error = vigil_blob_open(path, nullptr, &blob);
    bool large = !error && vigil_blob_length(blob) > LARGEST_LOADED;
    if (!error && !large)
        error = vigil_blob_bytes(blob, &bytes);
    if (error)
        return pass_over(importer, error);
    if (large)
        VIGIL_TRY(store_batch(importer));
    VigilValue row[] = {{VIGIL_TYPE_TEXT, .text = g_strdup(path)},
                        {VIGIL_TYPE_BLOB, .blob = vigil_blob_ref(blob)}};
    g_array_append_vals(importer->batch, row, G_N_ELEMENTS(row));
    importer->batch_bytes += vigil_blob_length(blob);
    if (large)
        return pass_over(importer, vigil_error_prefix(store_batch(importer), "%s", path));
    bool full = importer->batch_bytes >= BATCH_BYTES ||
                importer->batch->len >= BATCH_FILES * G_N_ELEMENTS(columns);
    return full ? store_batch(importer) : nullptr;
}

/* Even opening and closing its index would drop the locks that SQLite holds. */
static bool is_part_of_archive(const Importer *importer, const char *path) {
    g_autofree char *name = g_path_get_basename(path);
    if (!g_str_has_prefix(name, "index.db") && strcmp(name, "format") != 0 &&
        strcmp(name, "packs") != 0)
        return false;
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *real = realpath(parent, nullptr);
    return g_strcmp0(real, importer->home) == 0;
}

/* A link to a folder is followed only where it was `named`, so that no walk runs in circles. */
static VigilError *import_path(Importer *importer, const char *path, bool named) {
    if (is_part_of_archive(importer, path))
        return nullptr;
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return import_file(importer, path);
    if (!named && g_file_test(path, G_FILE_TEST_IS_SYMLINK)) {
        vigil_log(VIGIL_LOG_WARNING, "%s: a link to a folder is followed only if named", path);
        return nullptr;
    }
    g_autoptr(GDir) folder = g_dir_open(path, 0, nullptr);
    if (!folder)
        return pass_over(importer, vigil_error_new("%s: %s", path, g_strerror(errno)));
    g_autoptr(GPtrArray) children = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(folder));)
        g_ptr_array_add(children, g_build_filename(path, name, nullptr));
    g_ptr_array_sort(children, vigil_text_order);
    for (guint i = 0; i < children->len; i++)
        VIGIL_TRY(import_path(importer, children->pdata[i], false));
    return nullptr;
}

static int import_all(VigilArchive *archive, char **arguments) {
    g_autoptr(GArray) batch = g_array_new(false, false, sizeof(VigilValue));
    g_array_set_clear_func(batch, clear_value);
    g_autofree char *home = realpath(arguments[0], nullptr);
    Importer importer = {archive, arguments[1], home, batch};
    VigilError *error = nullptr;
    for (char **path = arguments + 2; *path && !error; path++)
        error = import_path(&importer, *path, true);
    pass_over(&importer, error ? error : store_batch(&importer));
    g_autofree char *size = g_format_size(importer.bytes);
    vigil_log(VIGIL_LOG_INFO, "files stored: %" G_GUINT64_FORMAT " (%s)", importer.files, size);
    return importer.some_failed ? EXIT_FAILED : EXIT_DONE;
}

static int run(const Command *self, int argc, char **argv) {
    g_autofree char *pack_size = nullptr;
    const GOptionEntry entries[] = {
        {"pack-size", 0, 0, G_OPTION_ARG_FILENAME, &pack_size,
         "Begin a new pack file at this size (default: 64MiB)", "SIZE"},
        {},
    };
    g_auto(GStrv) arguments = cli_parse(self, entries, nullptr, argc, argv, 3, -1);
    if (!arguments)
        return EXIT_USAGE;
    int64_t pack_bytes = 0;
    VigilError *error = parse_size_option("--pack-size", pack_size, 1, &pack_bytes);
    if (error || (error = vigil_archive_check_table_name(arguments[1])))
        return cli_fail(error, EXIT_USAGE);
    g_autoptr(VigilArchive) archive = nullptr;
    error = vigil_archive_open(arguments[0], VIGIL_ARCHIVE_CREATE, &archive);
    if (error)
        return cli_fail(error, EXIT_FAILED);
    if (pack_bytes)
        vigil_archive_set_pack_size(archive, pack_bytes);
    return import_all(archive, arguments);
}

const Command action_import = {
    .name = "archive import",
    .arguments = "DIR TABLE PATH...",
    .summary = "Store files, and all those in folders, as rows of (file, content)",
    .examples = "  vigil archive import store photos ~/Pictures\n",
    .run = run,
};
