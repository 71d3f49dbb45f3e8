/* A checksum on every page of the index, which SQLite itself lacks. Any thread. */
#ifndef VIGIL_ARCHIVE_PAGE_CHECKS_H
#define VIGIL_ARCHIVE_PAGE_CHECKS_H

enum {
    INDEX_PAGE_SIZE = 4096,
    PAGE_CHECK_SIZE = 8 /* reserved at the end of each page */
};

/* Static: the name of a SQLite VFS that fails with SQLITE_IOERR_DATA on reading a damaged page. */
const char *page_checks_vfs();

#endif
