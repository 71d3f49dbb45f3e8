/* Opening and making archives. */
#include "archive/archive.h"
#include "archive/layout.h"
#include "archive/packs.h"
#include "archive/page_checks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEFAULT_PACK_SIZE = 64 << 20 };

static const char schema[] =
    "CREATE TABLE vigil_archive (id TEXT NOT NULL, generation INTEGER NOT NULL,"
    " last_pack INTEGER NOT NULL, open_pack INTEGER);"
    "INSERT INTO vigil_archive VALUES (lower(hex(randomblob(8))), 0, 0, NULL);"
    "CREATE TABLE vigil_packs (id INTEGER PRIMARY KEY, folder TEXT,"
    " length INTEGER NOT NULL DEFAULT 0, garbage INTEGER NOT NULL DEFAULT 0, written INTEGER);"
    "CREATE TABLE vigil_replaced (pack INTEGER PRIMARY KEY, folder TEXT,"
    " generation INTEGER NOT NULL);"
    "CREATE TABLE vigil_blobs (id INTEGER PRIMARY KEY, hash BLOB NOT NULL UNIQUE,"
    " length INTEGER NOT NULL, type TEXT NOT NULL, uses INTEGER NOT NULL);"
    "CREATE INDEX vigil_unused ON vigil_blobs (uses) WHERE uses = 0;"
    "CREATE TABLE vigil_chunks (blob INTEGER, number INTEGER, pack INTEGER NOT NULL,"
    " offset INTEGER NOT NULL, size INTEGER NOT NULL, checksum INTEGER NOT NULL,"
    " PRIMARY KEY (blob, number)) WITHOUT ROWID;"
    "CREATE INDEX vigil_places ON vigil_chunks (pack, offset);"
    "CREATE TABLE vigil_arrivals (name TEXT COLLATE NOCASE, first_row INTEGER,"
    " time INTEGER NOT NULL, PRIMARY KEY (name, first_row)) WITHOUT ROWID;";

/* The archives that this process has open for writing. */
static GMutex writers_mutex;
static GSList *writers;

static int64_t size_of(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, nullptr);
    return file_size(path);
}

static bool has_packs(const char *folder) {
    g_autoptr(GArray) packs = packs_on_disk(folder, PACK_SUFFIX);
    return packs->len > 0;
}

bool vigil_archive_exists(const char *folder) {
    g_autofree char *format = file_get(folder, FORMAT_FILE);
    return (format && g_str_has_prefix(format, FORMAT_NAME)) || has_packs(folder);
}

static VigilError *check_format(const char *folder) {
    g_autofree char *path = g_build_filename(folder, FORMAT_FILE, nullptr);
    if (access(path, R_OK) != 0 && (errno != ENOENT || has_packs(folder)))
        return file_error(path);
    if (!vigil_archive_exists(folder))
        return vigil_error_new("%s: this folder is not an archive", folder);
    g_autofree char *format = file_get(path, nullptr);
    if (g_strcmp0(format, FORMAT_TEXT) != 0)
        return vigil_error_new("%s: the archive's format is '%.40s', and this Vigil reads only "
                               "'" FORMAT_NAME FORMAT_VERSION "'; use a newer Vigil",
                               folder, format ? g_strstrip(format) : "");
    if (size_of(folder, INDEX_FILE) <= 0)
        return vigil_error_new("%s: " INDEX_FILE " is missing or empty, so nothing was touched; "
                               "restore it from a backup, or use another folder",
                               folder);
    return nullptr;
}

static VigilError *create_index(const char *folder) {
    g_autofree char *path = g_build_filename(folder, INDEX_FILE, nullptr);
    File file = {};
    VigilError *error = file_open(&file, path, O_WRONLY | O_CREAT);
    file_close(&file);
    VIGIL_TRY(error);
    g_autoptr(Index) index = nullptr;
    VIGIL_TRY(index_open(folder, INDEX_FILE, nullptr, &index));
    if (!index_number(index, "SELECT count(*) FROM sqlite_schema", "")) {
        sqlite3_file_control(index->db, "main", SQLITE_FCNTL_RESERVE_BYTES,
                             &(int){PAGE_CHECK_SIZE});
        index_script(index,
                     "PRAGMA page_size = %d; PRAGMA auto_vacuum = INCREMENTAL; BEGIN; %s COMMIT",
                     INDEX_PAGE_SIZE, schema);
    }
    index_script(index, "PRAGMA journal_mode = WAL");
    return index_error(index);
}

/* The format file comes last, so an archive that has one has had an index. */
static VigilError *create(const char *folder) {
    g_autofree char *packs = g_build_filename(folder, PACKS_FOLDER, nullptr);
    VIGIL_TRY(create_index(folder));
    VIGIL_TRY(folder_make(packs));
    return file_put(folder, FORMAT_FILE, FORMAT_TEXT);
}

/* A backup that is written to has a life of its own, which the next backup must not overwrite. */
static VigilError *stop_being_backup(const char *folder) {
    g_autofree char *path = g_build_filename(folder, BACKUP_FILE, nullptr);
    return unlink(path) == 0 ? folder_sync(folder) : nullptr;
}

static VigilError *become_writer(VigilArchive *archive, VigilArchiveMode mode) {
    const char *folder = archive->folder;
    bool taken;
    VIGIL_TRY(folder_lock(folder, &archive->lock, &taken));
    if (mode == VIGIL_ARCHIVE_CREATE && size_of(folder, FORMAT_FILE) < 0 && !has_packs(folder))
        VIGIL_TRY(create(folder));
    VIGIL_TRY(check_format(folder));
    VIGIL_TRY(stop_being_backup(folder));
    VIGIL_TRY(index_open(folder, INDEX_FILE, nullptr, &archive->index));
    index_script(archive->index, "PRAGMA journal_mode = WAL; SELECT id FROM vigil_archive");
    VIGIL_TRY(index_error(archive->index));
    return packs_recover(archive->index);
}

static VigilArchive *find_writer(const char *folder) {
    for (GSList *item = writers; item; item = item->next)
        if (strcmp(((VigilArchive *)item->data)->folder, folder) == 0)
            return item->data;
    return nullptr;
}

static void free_archive(VigilArchive *archive) {
    index_close(archive->index);
    file_close(&archive->lock);
    g_mutex_clear(&archive->mutex);
    g_mutex_clear(&archive->changes);
    g_free(archive->folder);
    g_free(archive);
}

VigilError *vigil_archive_open(const char *folder, VigilArchiveMode mode, VigilArchive **archive) {
    if (mode == VIGIL_ARCHIVE_CREATE) {
        g_autofree char *wanted = g_canonicalize_filename(folder, nullptr);
        VIGIL_TRY(folder_make(wanted));
    }
    g_autofree char *absolute = realpath(folder, nullptr);
    if (!absolute)
        return file_error(folder);
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&writers_mutex);
    VigilArchive *opened = mode == VIGIL_ARCHIVE_READ ? nullptr : find_writer(absolute);
    if (!opened) {
        opened = g_new0(VigilArchive, 1);
        opened->folder = g_steal_pointer(&absolute);
        opened->pack_size = DEFAULT_PACK_SIZE;
        g_mutex_init(&opened->mutex);
        g_mutex_init(&opened->changes);
        VigilError *error =
            mode == VIGIL_ARCHIVE_READ ? check_format(opened->folder) : become_writer(opened, mode);
        if (error) {
            free_archive(opened);
            return error;
        }
        if (opened->index)
            writers = g_slist_prepend(writers, opened);
    }
    opened->users++;
    *archive = opened;
    return nullptr;
}

void vigil_archive_close(VigilArchive *archive) {
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&writers_mutex);
    if (!archive || --archive->users > 0)
        return;
    writers = g_slist_remove(writers, archive);
    free_archive(archive);
}

bool vigil_archive_is_taken(const char *folder) {
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&writers_mutex);
    g_autofree char *absolute = realpath(folder, nullptr);
    g_auto(File) lock = {};
    bool taken = false;
    if (absolute && !find_writer(absolute))
        vigil_error_free(folder_lock(absolute, &lock, &taken));
    return taken;
}

void vigil_archive_set_pack_size(VigilArchive *archive, int64_t bytes) {
    archive->pack_size = MAX(bytes, 1);
}

VigilError *archive_check_writable(const VigilArchive *archive) {
    return archive->index
               ? nullptr
               : vigil_error_new("%s: the archive is open only for reading", archive->folder);
}

int64_t archive_index_size(Index *index) {
    return INDEX_PAGE_SIZE * (index_number(index, "PRAGMA page_count", "") -
                              index_number(index, "PRAGMA freelist_count", ""));
}
