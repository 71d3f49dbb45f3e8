/* Short ways to fill, ask and check an archive. */
#ifndef VIGIL_TEST_ARCHIVE_RIG_H
#define VIGIL_TEST_ARCHIVE_RIG_H

#include <glib.h>
#include <support.h>
#include <vigil/autoptr.h>
#include <vigil/upkeep.h>

/* Owned: a new archive in the scratch folder. */
VigilArchive *new_archive(const char *name);

/* Owned: bytes that depend on the seed alone. Those of a text type compress. */
VigilBlob *made_blob(uint32_t seed, size_t length, const char *media_type);
bool same_bytes(VigilBlob *a, VigilBlob *b);

/* Appends a row to the table t (id INT, content BLOB). */
VigilError *put(VigilArchive *archive, int64_t id, VigilBlob *content);

/* These three have the built-in functions. */
VigilError *change(VigilArchive *archive, const char *sql);
VigilError *try_query(VigilArchive *archive, const char *sql);

/* Interned: the result as "a,b;c,d". */
const char *answer(VigilArchive *archive, const char *sql);

/* Owned: the blob that the query gives first. */
VigilBlob *fetch(VigilArchive *archive, const char *sql);

/* Fails with the first problem that verifying finds. */
VigilError *verified(VigilArchive *archive);

/* Of the files in a folder and below it whose names have this ending. */
int64_t bytes_on_disk(const char *path, const char *suffix);

#endif
