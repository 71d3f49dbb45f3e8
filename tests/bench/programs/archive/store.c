/* archive-store WAY FOLDER SIZE COUNT BATCH: stores labelled blobs, each batch durable before the
 * next begins, and prints the seconds that it took. */
#include <fcntl.h>
#include <glib.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <vigil/archive.h>

static size_t size, count, batch;
static uint8_t *noise;
static int64_t start; /* once the empty store has been made */

static void must(bool worked) {
    if (!worked)
        g_error("storing failed");
}

/* Each blob begins a little further into the same noise, so that no two are equal. */
static const uint8_t *content(size_t number) {
    return noise + number;
}

static void store_in_archive() {
    static const VigilColumn columns[] = {{"label", VIGIL_TYPE_INT}, {"content", VIGIL_TYPE_BLOB}};
    VigilArchive *archive;
    must(!vigil_archive_open(".", VIGIL_ARCHIVE_CREATE, &archive));
    must(!vigil_archive_append(archive, "t", columns, 2, nullptr, 0));
    start = g_get_monotonic_time();
    g_autofree VigilValue *rows = g_new(VigilValue, 2 * batch);
    for (size_t first = 0; first < count; first += batch) {
        for (size_t i = 0; i < batch; i++) {
            VigilBlob *blob =
                vigil_blob_wrap(VIGIL_MEDIA_JPEG, content(first + i), size, nullptr, nullptr);
            rows[2 * i] = (VigilValue){VIGIL_TYPE_INT, .integer = first + i};
            rows[2 * i + 1] = (VigilValue){VIGIL_TYPE_BLOB, .blob = blob};
        }
        must(!vigil_archive_append(archive, "t", columns, 2, rows, batch));
        for (size_t i = 0; i < batch; i++)
            vigil_blob_unref(rows[2 * i + 1].blob);
    }
    vigil_archive_close(archive);
}

static void store_inline(const char *journal) {
    sqlite3 *db;
    sqlite3_stmt *insert;
    g_autofree char *setup = g_strdup_printf("PRAGMA journal_mode = %s; PRAGMA synchronous = FULL;"
                                             "CREATE TABLE t (label INT, content BLOB)",
                                             journal);
    must(!sqlite3_open("inline.db", &db) && !sqlite3_exec(db, setup, nullptr, nullptr, nullptr));
    must(!sqlite3_prepare_v2(db, "INSERT INTO t VALUES (?, ?)", -1, &insert, nullptr));
    start = g_get_monotonic_time();
    for (size_t first = 0; first < count; first += batch) {
        must(!sqlite3_exec(db, "BEGIN", nullptr, nullptr, nullptr));
        for (size_t i = first; i < first + batch; i++) {
            sqlite3_bind_int64(insert, 1, i);
            sqlite3_bind_blob(insert, 2, content(i), size, SQLITE_STATIC);
            must(sqlite3_step(insert) == SQLITE_DONE && !sqlite3_reset(insert));
        }
        must(!sqlite3_exec(db, "COMMIT", nullptr, nullptr, nullptr));
    }
    must(!sqlite3_finalize(insert) && !sqlite3_close(db));
}

/* A whole batch is on its way to the disk before the first sync, which suits files best. */
static void store_as_files() {
    int folder = open(".", O_RDONLY);
    g_autofree int *files = g_new(int, batch);
    for (size_t first = 0; first < count; first += batch) {
        for (size_t i = 0; i < batch; i++) {
            g_autofree char *name = g_strdup_printf("%zu.jpg", first + i);
            files[i] = open(name, O_WRONLY | O_CREAT, 0600);
            must(write(files[i], content(first + i), size) == (ssize_t)size);
            sync_file_range(files[i], 0, 0, SYNC_FILE_RANGE_WRITE);
        }
        for (size_t i = 0; i < batch; i++)
            must(!fdatasync(files[i]) && !close(files[i]));
        must(!fsync(folder));
    }
    close(folder);
}

static void write_in_sequence() {
    int file = open("plain", O_WRONLY | O_CREAT, 0600);
    must(file >= 0);
    for (size_t i = 0; i < count; i++) {
        must(write(file, content(i), size) == (ssize_t)size);
        must((i + 1) % batch || !fdatasync(file));
    }
    close(file);
}

int main(int argc, char **argv) {
    must(argc == 6 && chdir(argv[2]) == 0);
    size = strtoul(argv[3], nullptr, 10);
    count = strtoul(argv[4], nullptr, 10);
    batch = strtoul(argv[5], nullptr, 10);
    noise = g_malloc(size + count + batch);
    for (size_t i = 0; i < size + count + batch; i++)
        noise[i] = g_random_int();

    start = g_get_monotonic_time();
    if (strcmp(argv[1], "archive") == 0)
        store_in_archive();
    else if (strcmp(argv[1], "files") == 0)
        store_as_files();
    else if (strcmp(argv[1], "plain") == 0)
        write_in_sequence();
    else
        store_inline(argv[1]);
    printf("%f\n", (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
    return 0;
}
