/* Checking a whole archive against its checksums and counts. */
#include "archive/archive.h"
#include "archive/blobs.h"
#include "archive/layout.h"
#include "archive/packs.h"
#include "archive/tables.h"

#include <inttypes.h>
#include <string.h>
#include <vigil/upkeep.h>

typedef struct {
    Index *index;
    VigilProblemReceiver receive;
    void *data;
    VigilTally *tally;
    GHashTable *damaged; /* the first fault of each such blob, by its id */
    uint64_t uses;       /* over all references, the sum of weigh(): 0 once counts are taken off */
    bool all_rows_read;
} Verifier;

/* Takes `problem`, or nullptr. Returns whether there was one. */
static bool report(Verifier *verifier, VigilError *problem) {
    if (!problem)
        return false;
    verifier->tally->problems++;
    verifier->receive(verifier->data, vigil_error_message(problem));
    vigil_error_free(problem);
    return true;
}

static uint64_t weigh(const void *hash) {
    uint64_t weight;
    memcpy(&weight, hash, sizeof weight);
    return weight;
}

static void check_pages(Verifier *verifier) {
    Index *index = verifier->index;
    g_auto(GStrv) findings = index_texts(index, "PRAGMA quick_check(5)", "");
    if (!report(verifier, index_error(index)) && g_strcmp0(findings[0], "ok") != 0)
        report(verifier, vigil_error_new("%s: the index is damaged: %s", index->path, findings[0]));
}

/* Takes `fault`, or nullptr. */
static void note_damage(Verifier *verifier, int64_t blob, VigilError *fault) {
    if (fault && !g_hash_table_contains(verifier->damaged, &blob))
        g_hash_table_insert(verifier->damaged, g_memdup2(&blob, sizeof blob),
                            g_strdup(vigil_error_message(fault)));
    vigil_error_free(fault);
}

static void check_chunks(Verifier *verifier) {
    Index *index = verifier->index;
    g_autofree uint8_t *bytes = g_malloc(CHUNK_SIZE);
    g_auto(File) file = {};
    g_autoptr(Cursor) chunks = index_select(index, SELECT_CHUNKS "ORDER BY c.pack, c.offset", "");
    while (index_next(index, chunks)) {
        Chunk chunk = chunk_at(chunks);
        note_damage(verifier, sqlite3_column_int64(chunks, CHUNK_BLOB_COLUMN),
                    chunk_read(index->folder, &chunk, &file, bytes));
        verifier->tally->bytes += chunk.size;
    }
    g_autoptr(Cursor) partial =
        index_select(index,
                     "SELECT id FROM vigil_blobs WHERE (length + ?1 - 1) / ?1 != "
                     "(SELECT count(*) FROM vigil_chunks WHERE blob = id)",
                     "i", (int64_t)CHUNK_SIZE);
    while (index_next(index, partial))
        note_damage(verifier, sqlite3_column_int64(partial, 0),
                    vigil_error_new("the index lacks part of it"));
    verifier->tally->packs += index_number(index, "SELECT count(*) FROM vigil_packs", "");
    report(verifier, index_error(index));
}

/* Borrowed: what is wrong with the blob in a cell, or nullptr. */
static const char *check_reference(Verifier *verifier, Cursor *row, int column) {
    VigilHash hash;
    const void *bytes = sqlite3_column_blob(row, column);
    if (!reference_parse(bytes, sqlite3_column_bytes(row, column), &hash))
        return "it is not a reference";
    verifier->uses += weigh(&hash);
    int64_t id = blobs_find(verifier->index, &hash);
    return id ? g_hash_table_lookup(verifier->damaged, &id) : "the index has no such blob";
}

enum { ROWID_COLUMN, LABEL_COLUMN, FIRST_COLUMN };

static void check_row(Verifier *verifier, const char *table, Cursor *row) {
    for (int i = FIRST_COLUMN; i < sqlite3_column_count(row); i++) {
        const char *fault = sqlite3_column_type(row, i) == SQLITE_BLOB
                                ? check_reference(verifier, row, i)
                                : nullptr;
        const char *label = fault ? cursor_text(row, LABEL_COLUMN) : nullptr;
        if (fault && !verifier->index->error)
            report(verifier,
                   vigil_error_new("table %s, row %lld%s, column %s: %s", table,
                                   sqlite3_column_int64(row, ROWID_COLUMN), label ? label : "",
                                   sqlite3_column_name(row, i), fault));
    }
}

static void check_table(Verifier *verifier, const char *table) {
    Index *index = verifier->index;
    g_autoptr(GArray) columns = table_columns(index, table);
    const char *label = column_find(columns, "id", VIGIL_TYPE_ANY)     ? "id"
                        : column_find(columns, "file", VIGIL_TYPE_ANY) ? "file"
                                                                       : "NULL";
    g_autofree char *sql =
        sql_format("SELECT _rowid_, ' (' || %s || ')', * FROM \"%w\" ORDER BY 1", label, table);
    g_autoptr(Cursor) rows = index_select(index, sql, "");
    int64_t last = 0;
    while (index_next(index, rows)) {
        check_row(verifier, table, rows);
        if (!index->error)
            last = sqlite3_column_int64(rows, ROWID_COLUMN);
        verifier->tally->rows++;
    }
    if (report(verifier, vigil_error_prefix(index_error(index), "table %s, rows after %" PRId64,
                                            table, last)))
        verifier->all_rows_read = false;
}

static void check_uses(Verifier *verifier) {
    Index *index = verifier->index;
    g_autoptr(Cursor) blobs =
        index_select(index, "SELECT hash, uses FROM vigil_blobs WHERE length(hash) = 16", "");
    while (index_next(index, blobs))
        verifier->uses -= weigh(sqlite3_column_blob(blobs, 0)) * sqlite3_column_int64(blobs, 1);
    if (!report(verifier, index_error(index)) && verifier->uses)
        report(verifier,
               vigil_error_new("%s: the counts of blobs' uses differ from the rows", index->path));
}

/* Owned: the packs that had been committed by now, going by their markers. */
static GArray *finished_packs(const char *folder) {
    GArray *packs = packs_on_disk(folder, PACK_SUFFIX);
    for (guint i = packs->len; i-- > 0;) {
        int64_t pack = g_array_index(packs, int64_t, i);
        g_autofree char *marker = pack_marker_path(folder, pack);
        g_autofree char *path = pack_path(folder, nullptr, pack);
        if (file_size(marker) >= 0 || file_size(path) < 0)
            g_array_remove_index_fast(packs, i);
    }
    return packs;
}

static void check_strangers(Verifier *verifier, const GArray *packs) {
    Index *index = verifier->index;
    for (guint i = 0; i < packs->len; i++) {
        int64_t pack = g_array_index(packs, int64_t, i);
        g_autofree char *path = pack_path(index->folder, nullptr, pack);
        if (!pack_is_known(index, pack) && !index->error && file_size(path) >= 0)
            report(verifier, vigil_error_new("%s: the index does not know this pack, and may be an "
                                             "old copy; the pack is left alone",
                                             path));
    }
    report(verifier, index_error(index));
}

VigilError *vigil_archive_verify(VigilArchive *archive, VigilProblemReceiver receive, void *data,
                                 VigilTally *checked) {
    g_autoptr(GArray) packs = finished_packs(archive->folder); /* before the snapshot */
    g_autoptr(Index) index = nullptr;
    VIGIL_TRY(index_snapshot(archive->folder, nullptr, &index));
    g_auto(GStrv) tables = tables_list(index);
    VIGIL_TRY(index_error(index));
    g_autoptr(GHashTable) damaged =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
    Verifier verifier = {index, receive, data, checked, damaged, .all_rows_read = true};
    check_pages(&verifier);
    check_chunks(&verifier);
    for (char **table = tables; *table; table++)
        check_table(&verifier, *table);
    if (verifier.all_rows_read)
        check_uses(&verifier);
    check_strangers(&verifier, packs);
    return nullptr;
}
