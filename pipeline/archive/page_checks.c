#include "archive/page_checks.h"

#include <glib.h>
#include <sqlite3.h>
#include <string.h>
#include <xxhash.h>

enum { CONTENT_SIZE = INDEX_PAGE_SIZE - PAGE_CHECK_SIZE };

/* The system's VFS and files serve as they are, with three methods replaced. */
static sqlite3_vfs *plain_vfs, checked_vfs;
static sqlite3_io_methods plain_methods, checked_methods;

static XXH64_canonical_t checksum(const void *page, sqlite3_int64 offset) {
    XXH64_canonical_t sum;
    XXH64_canonicalFromHash(&sum, XXH3_64bits(page, CONTENT_SIZE) ^ (uint64_t)offset);
    return sum;
}

static int read_page(sqlite3_file *file, void *page, int length, sqlite3_int64 offset) {
    int status = plain_methods.xRead(file, page, length, offset);
    if (status != SQLITE_OK || length != INDEX_PAGE_SIZE)
        return status;
    XXH64_canonical_t sum = checksum(page, offset);
    return memcmp((char *)page + CONTENT_SIZE, &sum, sizeof sum) ? SQLITE_IOERR_DATA : SQLITE_OK;
}

static int write_page(sqlite3_file *file, const void *page, int length, sqlite3_int64 offset) {
    if (length != INDEX_PAGE_SIZE)
        return SQLITE_IOERR_WRITE;
    char sealed[INDEX_PAGE_SIZE];
    XXH64_canonical_t sum = checksum(page, offset);
    memcpy(sealed, page, CONTENT_SIZE);
    memcpy(sealed + CONTENT_SIZE, &sum, sizeof sum);
    return plain_methods.xWrite(file, sealed, length, offset);
}

static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                     int *granted) {
    int status = plain_vfs->xOpen(plain_vfs, name, file, flags, granted);
    if (status != SQLITE_OK || !(flags & SQLITE_OPEN_MAIN_DB))
        return status;
    static gsize ready;
    if (g_once_init_enter(&ready)) {
        checked_methods = plain_methods = *file->pMethods;
        checked_methods.iVersion = 2; /* no memory mapping, which would pass the checks by */
        checked_methods.xRead = read_page;
        checked_methods.xWrite = write_page;
        g_once_init_leave(&ready, 1);
    }
    file->pMethods = &checked_methods;
    return SQLITE_OK;
}

const char *page_checks_vfs() {
    static gsize ready;
    if (g_once_init_enter(&ready)) {
        plain_vfs = sqlite3_vfs_find(nullptr);
        checked_vfs = *plain_vfs;
        checked_vfs.zName = "vigil-checked";
        checked_vfs.xOpen = open_file;
        sqlite3_vfs_register(&checked_vfs, false);
        g_once_init_leave(&ready, 1);
    }
    return checked_vfs.zName;
}
