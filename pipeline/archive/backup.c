/* Backups. New pack bytes are copied first, and then the index is replaced in one step, so the
 * backup is always the old archive or the new one. */
#include "archive/archive.h"
#include "archive/layout.h"
#include "archive/packs.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <vigil/upkeep.h>

#define DRAFT_INDEX INDEX_FILE ".new"

enum { COMPARED_BYTES = 4096 };

typedef struct {
    Index *source;
    Index *earlier; /* the backup so far, or nullptr */
    const char *to;
    uint8_t *buffer; /* of CHUNK_SIZE */
    VigilTally *copied;
} Backup;

static bool is_empty(const char *path) {
    g_autoptr(GDir) folder = g_dir_open(path, 0, nullptr);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        if (strcmp(name, BACKUP_FILE ".new") != 0 && strcmp(name, "lost+found") != 0)
            return false;
    return true;
}

static VigilError *claim_folder(const Backup *backup) {
    g_auto(GStrv) id = index_texts(backup->source, "SELECT id FROM vigil_archive", "");
    VIGIL_TRY(index_error(backup->source));
    g_autofree char *owner = file_get(backup->to, BACKUP_FILE);
    if (!owner && id[0] && is_empty(backup->to))
        return file_put(backup->to, BACKUP_FILE, id[0]);
    if (owner && g_strcmp0(owner, id[0]) == 0)
        return nullptr;
    return vigil_error_new("%s: this is neither empty nor an unchanged backup of %s, so it was "
                           "left alone",
                           backup->to, backup->source->folder);
}

static VigilError *open_earlier(Backup *backup) {
    static const char progress[] = "SELECT last_pack + generation FROM vigil_archive";
    g_autofree char *format = file_get(backup->to, FORMAT_FILE);
    if (!format)
        return nullptr;
    VIGIL_TRY(index_snapshot(backup->to, nullptr, &backup->earlier));
    if (index_number(backup->earlier, progress, "") > index_number(backup->source, progress, ""))
        return vigil_error_new("%s: the backup is newer than the archive, so it was left alone",
                               backup->to);
    return first_error(index_error(backup->earlier), index_error(backup->source));
}

/* How much of a pack the backup has. An archive that was put back to an earlier state may have
 * filled the pack differently since, which shows at the end of that part. */
static VigilError *find_kept(const Backup *backup, int64_t pack, const File *from, const File *to,
                             int64_t *kept) {
    static const char length[] = "SELECT length FROM vigil_packs WHERE id = ?";
    *kept = backup->earlier ? index_number(backup->earlier, length, "i", pack) : 0;
    if (*kept > file_size(to->path))
        *kept = 0;
    if (!*kept)
        return backup->earlier ? index_error(backup->earlier) : nullptr;
    size_t size = MIN(*kept, COMPARED_BYTES);
    if (*kept <= index_number(backup->source, length, "i", pack)) {
        VIGIL_TRY(file_read(from, *kept - size, backup->buffer, size));
        VIGIL_TRY(file_read(to, *kept - size, backup->buffer + size, size));
        if (memcmp(backup->buffer, backup->buffer + size, size) == 0)
            return nullptr;
    }
    return vigil_error_new("%s differs from its backup, which was left alone; verify both",
                           from->path);
}

/* Damage must not reach the backup, where it might replace the last good copy. */
static VigilError *check_copy(const Backup *backup, int64_t pack, int64_t from) {
    g_auto(File) file = {};
    g_autoptr(Cursor) chunks = index_select(
        backup->source, SELECT_CHUNKS "WHERE c.pack = ? AND c.offset >= ? ORDER BY c.offset", "ii",
        pack, from);
    while (index_next(backup->source, chunks)) {
        Chunk chunk = chunk_at(chunks);
        chunk.folder = nullptr;
        VIGIL_TRY(vigil_error_prefix(chunk_read(backup->to, &chunk, &file, backup->buffer),
                                     "the backup was not updated; verify the archive"));
    }
    return index_error(backup->source);
}

static VigilError *copy_pack(const Backup *backup, int64_t pack, const char *folder,
                             int64_t length) {
    g_autofree char *from_path = pack_path(backup->source->folder, folder, pack);
    g_autofree char *to_path = pack_path(backup->to, nullptr, pack);
    g_auto(File) from = {};
    g_auto(File) to = {};
    VIGIL_TRY(file_open(&from, from_path, O_RDONLY));
    if (file_size(to_path) < 0)
        VIGIL_TRY(pack_mark(backup->to, nullptr, pack));
    VIGIL_TRY(file_open(&to, to_path, O_RDWR | O_CREAT));
    int64_t kept;
    VIGIL_TRY(find_kept(backup, pack, &from, &to, &kept));
    if (kept == length)
        return nullptr;
    for (int64_t offset = kept; offset < length; offset += CHUNK_SIZE) {
        size_t size = MIN(CHUNK_SIZE, length - offset);
        VIGIL_TRY(file_read(&from, offset, backup->buffer, size));
        VIGIL_TRY(file_write(&to, offset, backup->buffer, size));
    }
    VIGIL_TRY(file_sync(&to));
    backup->copied->packs++;
    backup->copied->bytes += length - kept;
    return check_copy(backup, pack, kept);
}

static VigilError *copy_packs(const Backup *backup) {
    g_autofree char *folder = g_build_filename(backup->to, PACKS_FOLDER, nullptr);
    VIGIL_TRY(folder_make(folder));
    g_autoptr(Cursor) packs =
        index_select(backup->source, "SELECT id, folder, length FROM vigil_packs", "");
    while (index_next(backup->source, packs))
        VIGIL_TRY(copy_pack(backup, sqlite3_column_int64(packs, 0), cursor_text(packs, 1),
                            sqlite3_column_int64(packs, 2)));
    VIGIL_TRY(index_error(backup->source));
    return folder_sync(folder);
}

/* The copy has all of its packs at home, and no log, so that it can be read on any medium. */
static VigilError *draft_index(const Backup *backup, const char *path) {
    File file = {};
    VigilError *error = file_open(&file, path, O_WRONLY | O_CREAT | O_TRUNC);
    file_close(&file);
    VIGIL_TRY(error);
    g_autoptr(Index) draft = nullptr;
    VIGIL_TRY(index_open(backup->to, DRAFT_INDEX, nullptr, &draft));
    sqlite3_file_control(draft->db, "main", SQLITE_FCNTL_PERSIST_WAL, &(int){});
    sqlite3_backup *copying = sqlite3_backup_init(draft->db, "main", backup->source->db, "main");
    int status = copying ? sqlite3_backup_step(copying, -1) : sqlite3_errcode(draft->db);
    sqlite3_backup_finish(copying);
    index_check(status == SQLITE_IOERR_DATA ? backup->source : draft, status);
    VIGIL_TRY(index_error(backup->source));
    index_script(draft, "PRAGMA journal_mode = DELETE; BEGIN;"
                        "UPDATE vigil_archive SET id = lower(hex(randomblob(8)));"
                        "UPDATE vigil_packs SET folder = NULL; DELETE FROM vigil_replaced; COMMIT");
    return index_error(draft);
}

static VigilError *replace_index(const Backup *backup) {
    g_autofree char *draft = g_build_filename(backup->to, DRAFT_INDEX, nullptr);
    g_autofree char *path = g_build_filename(backup->to, INDEX_FILE, nullptr);
    VIGIL_TRY(draft_index(backup, draft));
    if (rename(draft, path) != 0)
        return file_error(path);
    VIGIL_TRY(folder_sync(backup->to));
    return backup->earlier ? nullptr : file_put(backup->to, FORMAT_FILE, FORMAT_TEXT);
}

static VigilError *is_in_use(const Backup *backup, int64_t pack, bool *used) {
    *used = index_number(backup->source, "SELECT 1 FROM vigil_packs WHERE id = ?", "i", pack);
    return index_error(backup->source);
}

/* Only backups have written here, so every pack that the archive no longer has is a stale copy. */
static VigilError *mark_stale_packs(const Backup *backup) {
    g_autoptr(GArray) packs = packs_on_disk(backup->to, PACK_SUFFIX);
    for (guint i = 0; i < packs->len; i++) {
        bool used;
        VIGIL_TRY(is_in_use(backup, g_array_index(packs, int64_t, i), &used));
        if (!used)
            VIGIL_TRY(pack_mark(backup->to, nullptr, g_array_index(packs, int64_t, i)));
    }
    return nullptr;
}

static VigilError *settle_packs(const Backup *backup) {
    g_autoptr(GArray) packs = packs_on_disk(backup->to, UNFINISHED_SUFFIX);
    for (guint i = 0; i < packs->len; i++) {
        bool used;
        VIGIL_TRY(is_in_use(backup, g_array_index(packs, int64_t, i), &used));
        if (!used && pin_is_held(backup->to, INT32_MAX))
            backup->copied->waiting++;
        else
            VIGIL_TRY(pack_settle(backup->to, g_array_index(packs, int64_t, i), used));
    }
    return nullptr;
}

/* `watch` keeps the zones that were drawn beside the tables, and a restored archive needs them. */
static VigilError *copy_zones(const Backup *backup) {
    g_autofree char *path = g_build_filename(backup->source->folder, ZONES_FILE, nullptr);
    g_autofree char *text = nullptr;
    g_autoptr(GError) failure = nullptr;
    if (file_size(path) < 0)
        return nullptr;
    if (!g_file_get_contents(path, &text, nullptr, &failure))
        return vigil_error_new("the tables were copied, but not the zones: %s", failure->message);
    return file_put(backup->to, ZONES_FILE, text);
}

static VigilError *copy_archive(Backup *backup) {
    VIGIL_TRY(claim_folder(backup));
    VIGIL_TRY(open_earlier(backup));
    VIGIL_TRY(copy_packs(backup));
    VIGIL_TRY(mark_stale_packs(backup));
    return replace_index(backup);
}

VigilError *vigil_archive_backup(VigilArchive *archive, const char *to, VigilTally *copied) {
    g_autofree char *folder = g_canonicalize_filename(to, nullptr);
    g_autofree uint8_t *buffer = g_malloc(CHUNK_SIZE);
    g_autoptr(Index) source = nullptr;
    g_auto(File) lock = {};
    bool taken;
    VIGIL_TRY(index_snapshot(archive->folder, nullptr, &source));
    VIGIL_TRY(folder_make(folder));
    VIGIL_TRY(folder_lock(folder, &lock, &taken));
    Backup backup = {source, nullptr, folder, buffer, copied};
    VigilError *error = copy_archive(&backup);
    g_clear_pointer(&backup.earlier, index_close);
    VIGIL_TRY(error);
    VIGIL_TRY(settle_packs(&backup));
    return copy_zones(&backup);
}
