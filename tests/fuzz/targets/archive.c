/* Damage to the sample archive. The input is a byte of flags, then edits of four bytes: a place of
 * three and a new value. Plain damage must never give a wrong byte. With the index's checksums made
 * to fit again, as in an archive that someone forged, it must only not crash. */
#include "fuzz.h"

#include "archive/page_checks.h"

#include <glib/gstdio.h>
#include <vigil/upkeep.h>
#include <xxhash.h>

#define PACK "packs/00000002.pack"

enum {
    FORGED = 1,
    CUT_PACK = 2,
    EDIT_SIZE = 4,
    IN_PACK = 0x80 /* in an edit's first byte, which is otherwise a page of the index */
};

static GByteArray *sample(const char *name) {
    g_autofree char *folder = source_path("testdata/archive-v1");
    g_autofree char *path = g_build_filename(folder, name, nullptr);
    char *bytes;
    size_t length;
    g_assert_true(g_file_get_contents(path, &bytes, &length, nullptr));
    return g_byte_array_new_take((uint8_t *)bytes, length);
}

static void forge_checksums(GByteArray *index) {
    const size_t content = INDEX_PAGE_SIZE - PAGE_CHECK_SIZE;
    for (size_t at = 0; at < index->len; at += INDEX_PAGE_SIZE) {
        uint64_t sum = GUINT64_TO_BE(XXH3_64bits(index->data + at, content) ^ at);
        memcpy(index->data + at + content, &sum, sizeof sum);
    }
}

static void write_damaged(int flags, const uint8_t *edits, size_t length) {
    g_autoptr(GByteArray) index = sample("index.db"), pack = sample(PACK);
    g_autoptr(GByteArray) format = sample("format");
    for (const uint8_t *edit = edits; edit + EDIT_SIZE <= edits + length; edit += EDIT_SIZE) {
        /* Counted from the end of a page, where SQLite keeps its rows. */
        size_t back = (edit[1] << 8 | edit[2]) % INDEX_PAGE_SIZE;
        if (edit[0] & IN_PACK)
            pack->data[back % pack->len] = edit[3];
        else
            index->data[((edit[0] + 1) * INDEX_PAGE_SIZE - 1 - back) % index->len] = edit[3];
    }
    if (flags & FORGED)
        forge_checksums(index);
    g_mkdir_with_parents("archive/packs", 0700);
    g_remove("archive/index.db-wal");
    g_remove("archive/index.db-shm");
    write_file("archive/format", format->data, format->len);
    write_file("archive/index.db", index->data, index->len);
    write_file("archive/" PACK, pack->data, flags & CUT_PACK ? pack->len - flags : pack->len);
}

static void check_blob(VigilBlob *blob, bool forged) {
    uint8_t byte;
    succeeds(vigil_blob_read(blob, vigil_blob_length(blob) - 1, &byte, 1));
    VigilHash hash;
    if (!succeeds(vigil_blob_hash(blob, &hash)) || forged)
        return;
    g_autoptr(GString) reference = g_string_new("blob:");
    for (size_t i = 0; i < sizeof hash.bytes; i++)
        g_string_append_printf(reference, "%02x", hash.bytes[i]);
    g_assert_cmpstr(reference->str, ==, vigil_archive_reference(blob));
}

static void read_table(VigilArchive *archive, const char *sql, bool forged) {
    VigilRows *rows;
    if (!succeeds(vigil_archive_query(archive, &(VigilQuery){sql, .seconds = 5}, &rows)))
        return;
    int count;
    const VigilColumn *columns = vigil_rows_columns(rows, &count);
    for (const VigilValue *row; succeeds(vigil_rows_next(rows, &row)) && row;) {
        g_autofree char *json = vigil_archive_row_json(columns, row, count);
        check_json(json);
        for (int i = 0; i < count; i++)
            if (row[i].type == VIGIL_TYPE_BLOB)
                check_blob(row[i].blob, forged);
    }
    vigil_rows_free(rows);
}

static void ignore_problem(void *data, const char *problem) {
    g_assert_cmpstr(problem, !=, "");
}

void fuzz_archive(const uint8_t *bytes, size_t length) {
    if (length == 0)
        return;
    write_damaged(bytes[0], bytes + 1, length - 1);
    VigilArchive *archive;
    if (!succeeds(vigil_archive_open("archive", VIGIL_ARCHIVE_READ, &archive)))
        return;
    read_table(archive, "SELECT * FROM visits", bytes[0] & FORGED);
    read_table(archive, "SELECT * FROM notes", bytes[0] & FORGED);
    succeeds(vigil_archive_verify(archive, ignore_problem, nullptr, &(VigilTally){}));
    vigil_archive_close(archive);
}
