#include "archive/packs.h"
#include "archive/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#define PACK_NAME "%08" PRId64

char *pack_path(const char *archive, const char *folder, int64_t pack) {
    return folder ? g_strdup_printf("%s/" PACK_NAME PACK_SUFFIX, folder, pack)
                  : g_strdup_printf("%s/" PACKS_FOLDER "/" PACK_NAME PACK_SUFFIX, archive, pack);
}

char *pack_marker_path(const char *archive, int64_t pack) {
    return g_strdup_printf("%s/" PACKS_FOLDER "/" PACK_NAME UNFINISHED_SUFFIX, archive, pack);
}

Chunk chunk_at(Cursor *cursor) {
    return (Chunk){g_intern_string(cursor_text(cursor, 0)), sqlite3_column_int64(cursor, 1),
                   sqlite3_column_int64(cursor, 2), sqlite3_column_int64(cursor, 3),
                   sqlite3_column_int64(cursor, 4)};
}

VigilError *chunk_read(const char *archive, const Chunk *chunk, File *file, uint8_t *bytes) {
    g_autofree char *path = pack_path(archive, chunk->folder, chunk->pack);
    if (g_strcmp0(path, file->path) != 0) {
        file_close(file);
        VIGIL_TRY(file_open(file, path, O_RDONLY));
    }
    if (chunk->size > 0 && chunk->size <= CHUNK_SIZE) {
        VIGIL_TRY(file_read(file, chunk->offset, bytes, chunk->size));
        if (XXH3_64bits(bytes, chunk->size) == chunk->checksum)
            return nullptr;
    }
    return vigil_error_new("%s: the %" PRId64 " bytes at %" PRId64 " are damaged", path,
                           chunk->size, chunk->offset);
}

GArray *packs_on_disk(const char *archive, const char *suffix) {
    GArray *numbers = g_array_new(false, false, sizeof(int64_t));
    g_autofree char *path = g_build_filename(archive, PACKS_FOLDER, nullptr);
    g_autoptr(GDir) folder = g_dir_open(path, 0, nullptr);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        char *end;
        int64_t number = g_ascii_strtoll(name, &end, 10);
        if (number > 0 && strcmp(end, suffix) == 0)
            g_array_append_val(numbers, number);
    }
    return numbers;
}

bool pack_is_known(Index *index, int64_t pack) {
    return index_number(index,
                        "SELECT 1 FROM vigil_packs WHERE id = ?1 "
                        "UNION ALL SELECT 1 FROM vigil_replaced WHERE pack = ?1",
                        "i", pack);
}

VigilError *pack_mark(const char *archive, const char *folder, int64_t pack) {
    g_autofree char *path = pack_marker_path(archive, pack);
    g_autofree char *packs = g_path_get_dirname(path);
    g_auto(File) marker = {};
    VIGIL_TRY(folder_make(packs));
    VIGIL_TRY(file_open(&marker, path, O_WRONLY | O_CREAT | O_TRUNC));
    if (folder) {
        VIGIL_TRY(file_write(&marker, 0, folder, strlen(folder)));
        VIGIL_TRY(file_sync(&marker));
    }
    return folder_sync(packs);
}

VigilError *pack_remove(const char *archive, const char *folder, int64_t pack) {
    g_autofree char *path = pack_path(archive, folder, pack);
    g_autofree char *parent = g_path_get_dirname(path);
    return unlink(path) == 0 || errno == ENOENT ? folder_sync(parent) : file_error(path);
}

/* The pack goes, durably, before its marker does, so that it is never left unaccounted for. */
VigilError *pack_settle(const char *archive, int64_t pack, bool committed) {
    g_autofree char *marker = pack_marker_path(archive, pack);
    if (!committed) {
        g_autofree char *folder = file_get(marker, nullptr);
        VIGIL_TRY(pack_remove(archive, folder && *folder ? folder : nullptr, pack));
    }
    unlink(marker);
    return nullptr;
}

VigilError *packs_recover(Index *index) {
    g_autoptr(GArray) marked = packs_on_disk(index->folder, UNFINISHED_SUFFIX);
    for (guint i = 0; i < marked->len; i++) {
        int64_t pack = g_array_index(marked, int64_t, i);
        bool committed = pack_is_known(index, pack);
        VIGIL_TRY(index_error(index));
        /* One in a folder that is away keeps its marker, for another time. */
        vigil_error_free(pack_settle(index->folder, pack, committed));
    }
    return nullptr;
}
