#include "rig.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <vigil/registry.h>

static VigilFunctions *built_in_functions() {
    static VigilRegistry *registry;
    if (!registry)
        assert_ok(vigil_registry_new(&registry));
    return vigil_registry_functions(registry);
}

VigilArchive *new_archive(const char *name) {
    g_autofree char *folder = scratch_path(name);
    VigilArchive *archive = nullptr;
    assert_ok(vigil_archive_open(folder, VIGIL_ARCHIVE_CREATE, &archive));
    return archive;
}

VigilBlob *made_blob(uint32_t seed, size_t length, const char *media_type) {
    uint8_t *bytes = g_malloc(length);
    bool text = g_str_has_prefix(media_type, "text/");
    uint64_t state = seed;
    for (size_t i = 0; i < length; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        bytes[i] = text ? 'a' + (state >> 62) : state >> 56;
    }
    return vigil_blob_wrap(media_type, bytes, length, g_free, bytes);
}

bool same_bytes(VigilBlob *a, VigilBlob *b) {
    const uint8_t *of_a = nullptr, *of_b = nullptr;
    vigil_error_free(vigil_blob_bytes(a, &of_a));
    vigil_error_free(vigil_blob_bytes(b, &of_b));
    return of_a && of_b && vigil_blob_length(a) == vigil_blob_length(b) &&
           memcmp(of_a, of_b, vigil_blob_length(a)) == 0;
}

VigilError *put(VigilArchive *archive, int64_t id, VigilBlob *content) {
    static const VigilColumn columns[] = {{"id", VIGIL_TYPE_INT}, {"content", VIGIL_TYPE_BLOB}};
    VigilValue row[] = {{VIGIL_TYPE_INT, .integer = id}, {VIGIL_TYPE_BLOB, .blob = content}};
    return vigil_archive_append(archive, "t", columns, 2, row, 1);
}

VigilError *change(VigilArchive *archive, const char *sql) {
    return vigil_archive_execute(archive, &(VigilQuery){sql, .functions = built_in_functions()},
                                 nullptr, nullptr, nullptr);
}

static VigilError *begin(VigilArchive *archive, const char *sql, VigilRows **rows) {
    return vigil_archive_query(archive, &(VigilQuery){sql, .functions = built_in_functions()},
                               rows);
}

static VigilError *collect(VigilArchive *archive, const char *sql, GString *text) {
    g_autoptr(VigilRows) rows = nullptr;
    VIGIL_TRY(begin(archive, sql, &rows));
    int count;
    vigil_rows_columns(rows, &count);
    for (const char *between = "";; between = ";") {
        const VigilValue *row;
        VIGIL_TRY(vigil_rows_next(rows, &row));
        if (!row)
            return nullptr;
        for (int i = 0; i < count; i++) {
            g_autofree char *cell = vigil_value_format(&row[i]);
            g_string_append(g_string_append(text, i ? "," : between), cell);
        }
    }
}

VigilError *try_query(VigilArchive *archive, const char *sql) {
    g_autoptr(GString) text = g_string_new(nullptr);
    return collect(archive, sql, text);
}

const char *answer(VigilArchive *archive, const char *sql) {
    g_autoptr(GString) text = g_string_new(nullptr);
    assert_ok(collect(archive, sql, text));
    return g_intern_string(text->str);
}

VigilBlob *fetch(VigilArchive *archive, const char *sql) {
    g_autoptr(VigilRows) rows = nullptr;
    const VigilValue *row;
    assert_ok(begin(archive, sql, &rows));
    assert_ok(vigil_rows_next(rows, &row));
    assert_true(row && row[0].type == VIGIL_TYPE_BLOB);
    return row ? vigil_blob_ref(row[0].blob) : nullptr;
}

static void keep_first(void *data, const char *problem) {
    VigilError **first = data;
    if (!*first)
        *first = vigil_error_new("%s", problem);
}

VigilError *verified(VigilArchive *archive) {
    VigilError *first = nullptr;
    VIGIL_TRY(vigil_archive_verify(archive, keep_first, &first, &(VigilTally){}));
    return first;
}

int64_t bytes_on_disk(const char *path, const char *suffix) {
    g_autoptr(GDir) folder = g_dir_open(path, 0, nullptr);
    struct stat status;
    if (!folder)
        return g_str_has_suffix(path, suffix) && stat(path, &status) == 0 ? status.st_size : 0;
    int64_t total = 0;
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *child = g_build_filename(path, name, nullptr);
        total += bytes_on_disk(child, suffix);
    }
    return total;
}
