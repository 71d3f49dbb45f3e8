/* The order that keeps rows and bytes together: packs are synced, and then the index commits. */
#include "archive/archive.h"
#include "archive/blobs.h"
#include "archive/packer.h"
#include "archive/temporaries.h"

void transaction_begin(VigilArchive *archive, Index *index) {
    g_mutex_lock(&archive->mutex);
    index->packer = packer_new(index, archive->pack_size);
    /* SQLite would go on writing to a file that nobody can open again. */
    int gone = false;
    sqlite3_file_control(index->db, "main", SQLITE_FCNTL_HAS_MOVED, &gone);
    if (gone)
        index_fail(index, vigil_error_new("%s was removed or replaced while in use", index->path));
    index_run(index, "BEGIN IMMEDIATE", "");
}

static Outcome commit(Index *index) {
    blobs_sweep(index);
    packer_sync(index->packer);
    if (index->error)
        return OUTCOME_ROLLED_BACK;
    int status = sqlite3_exec(index->db, "COMMIT", nullptr, nullptr, nullptr);
    if (!index_check(index, status))
        return OUTCOME_COMMITTED;
    /* These two say that the record of the commit was never written whole. */
    return status == SQLITE_FULL || status == SQLITE_IOERR_WRITE ? OUTCOME_ROLLED_BACK
                                                                 : OUTCOME_UNKNOWN;
}

VigilError *transaction_end(VigilArchive *archive, Index *index) {
    Outcome outcome = commit(index);
    if (!sqlite3_get_autocommit(index->db))
        sqlite3_exec(index->db, "ROLLBACK", nullptr, nullptr, nullptr);
    packer_finish(g_steal_pointer(&index->packer), outcome);
    temporaries_clear(index->temporaries);
    VigilError *error = index_error(index);
    g_mutex_unlock(&archive->mutex);
    return error;
}
