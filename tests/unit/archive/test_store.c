/* What goes into an archive comes out again, and takes only the room that it needs. */
#include "rig.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <vigil/frame.h>
#include <vigil/harness.h>

static int64_t pack_bytes(const char *name) {
    g_autofree char *folder = scratch_path(name);
    return bytes_on_disk(folder, ".pack");
}

static void every_type_comes_back_and_tables_gain_columns(void **state) {
    g_autoptr(VigilArchive) archive = new_archive("types");
    g_autoptr(VigilBlob) empty = vigil_blob_new("image/png", "", 0);
    const VigilColumn columns[] = {
        {"order", VIGIL_TYPE_BOOL}, {"n", VIGIL_TYPE_INT},  {"x", VIGIL_TYPE_DOUBLE},
        {"s", VIGIL_TYPE_TEXT},     {"t", VIGIL_TYPE_TIME}, {"box", VIGIL_TYPE_BOX},
        {"b", VIGIL_TYPE_BLOB},
    };
    const VigilValue row[] = {
        {VIGIL_TYPE_BOOL, .boolean = true}, {VIGIL_TYPE_INT, .integer = INT64_MIN},
        {VIGIL_TYPE_DOUBLE, .number = 0.1}, {VIGIL_TYPE_TEXT, .text = "007"},
        {VIGIL_TYPE_TIME, .time = 1},       {VIGIL_TYPE_BOX, .box = {1.5, 2, 3, 4}},
        {VIGIL_TYPE_BLOB, .blob = empty},
    };
    assert_ok(vigil_archive_append(archive, "t", columns, 2, row, 1));
    assert_ok(vigil_archive_append(archive, "t", columns, 7, row, 1));
    assert_string_equal(answer(archive, "SELECT * FROM t"),
                        "true,-9223372036854775808,,,,,;true,-9223372036854775808,0.1,007,"
                        "1970-01-01T00:00:00.000001Z,[1.5, 2, 3, 4],<image/png, 0 bytes>");
    assert_fails(
        vigil_archive_append(archive, "t", &(VigilColumn){"n", VIGIL_TYPE_TEXT}, 1, row + 3, 1),
        "column 'n' of table 't' holds int, not text");
    assert_fails(vigil_archive_append(archive, "vigil_blobs", columns, 1, row, 1),
                 "can't name a table");
    assert_ok(verified(archive));
}

static void any_range_reads_back_across_chunks_and_packs(void **state) {
    enum { CHUNK = 256 << 10 };
    static const int lengths[] = {1, CHUNK - 1, CHUNK, CHUNK + 1, 4 * CHUNK + 77};
    g_autoptr(VigilArchive) archive = new_archive("ranges");
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    vigil_archive_set_pack_size(archive, 300000);
    for (int id = 0; id < 10; id++) {
        int length = lengths[id / 2];
        g_autoptr(VigilBlob) blob = made_blob(id, length, id % 2 ? "text/xml" : VIGIL_MEDIA_BINARY);
        assert_ok(put(archive, id, blob));
        g_autoptr(VigilBlob) stored = fetch(archive, "SELECT content FROM t ORDER BY id DESC");
        for (int i = 0; i < 20; i++) {
            int offset = g_rand_int_range(chance, 0, length);
            int size = g_rand_int_range(chance, 0, i % 2 ? length : 100);
            g_autoptr(VigilBlob) got = vigil_blob_slice(stored, offset, size, nullptr);
            g_autoptr(VigilBlob) wanted = vigil_blob_slice(blob, offset, size, nullptr);
            assert_true(same_bytes(got, wanted));
        }
        assert_true(same_bytes(stored, blob));
    }
    assert_string_equal(answer(archive, "SELECT max(n) > 1 FROM (SELECT count(DISTINCT pack) n "
                                        "FROM vigil_chunks GROUP BY blob)"),
                        "1");
    assert_ok(verified(archive));
}

static void text_shrinks_and_equal_content_is_stored_once(void **state) {
    g_autoptr(VigilArchive) archive = new_archive("once");
    g_autoptr(VigilBlob) picture = made_blob(1, 50000, VIGIL_MEDIA_JPEG);
    g_autoptr(VigilBlob) renamed = made_blob(1, 50000, VIGIL_MEDIA_BINARY);
    g_autoptr(VigilBlob) text = made_blob(2, 50000, VIGIL_MEDIA_TEXT);
    assert_ok(put(archive, 1, picture));
    assert_ok(put(archive, 2, renamed));
    assert_ok(put(archive, 2, text)); /* its id is taken */
    assert_int_equal(pack_bytes("once"), 50000);
    assert_ok(put(archive, 3, text));
    assert_in_range(pack_bytes("once"), 50001, 75000);
    assert_string_equal(answer(archive, "SELECT count(*) FROM t GROUP BY content ORDER BY 1"),
                        "1;2");
    assert_ok(change(archive, "DELETE FROM t WHERE id IN (1, 3)"));
    assert_ok(vigil_archive_compact(archive, &(VigilTally){}));
    assert_int_equal(pack_bytes("once"), 50000);
    assert_ok(verified(archive));
}

static void a_failed_change_leaves_neither_rows_nor_bytes(void **state) {
    g_autoptr(VigilArchive) archive = new_archive("atomic");
    vigil_archive_set_pack_size(archive, 10);
    assert_ok(
        change(archive,
               "CREATE TABLE t (id INT UNIQUE, b BLOB); INSERT INTO t VALUES (1, to_blob('a;b'))"));
    assert_fails(change(archive,
                        "BEGIN; DELETE FROM t; COMMIT; INSERT INTO t VALUES "
                        "(2, to_blob(randomblob(900))), (3, to_blob(randomblob(900))), (2, NULL)"),
                 "UNIQUE");
    assert_fails(change(archive, "INSERT INTO t VALUES (2, x'00')"), "to_blob()");
    assert_fails(
        change(archive, "INSERT INTO t VALUES (2, CAST('blob:' || printf('%032d', 1) AS BLOB))"),
        "not in this archive");
    assert_string_equal(answer(archive, "SELECT id, read_blob(b) FROM t WHERE b = to_blob('a;b')"),
                        "1,a;b");
    assert_int_equal(pack_bytes("atomic"), 3);
    assert_ok(verified(archive));
}

/* Whatever is done to tables, the packs end up holding the blobs that rows name, and no others. */
static void random_changes_keep_the_counts_right(void **state) {
    static const char *const changes[] = {
        "INSERT OR IGNORE INTO t (id, a, time) VALUES (#, to_blob('#'), '2027-01-02')",
        "REPLACE INTO t (id, a, plate, box) VALUES (#, to_blob('#!'), 'AB#', '[#,1,2,3]')",
        ("INSERT INTO t (id) VALUES (#) ON CONFLICT DO UPDATE SET b = to_blob('#?'), time = "
         "'2027-01-03'"),
        "UPDATE t SET a = b, b = a, plate = 'X#' WHERE id > #",
        "UPDATE OR REPLACE t SET id = id + 1, box = NULL WHERE id = #",
        "UPDATE t SET b = to_blob(a, 0, 1) WHERE id < #",
        "DELETE FROM t WHERE id = #",
        "DROP TABLE u; CREATE TABLE u AS SELECT a, to_blob('u#') AS b FROM t WHERE id < #",
        "ALTER TABLE t DROP COLUMN b; ALTER TABLE t ADD COLUMN b BLOB",
        ("ALTER TABLE t RENAME TO v; ALTER TABLE v RENAME box TO c; ALTER TABLE v RENAME c TO box;"
         "ALTER TABLE v RENAME TO t"),
    };
    g_autoptr(VigilArchive) archive = new_archive("random");
    g_autoptr(GRand) chance = g_rand_new_with_seed(2);
    assert_ok(change(archive, "CREATE TABLE t (id INTEGER PRIMARY KEY, a BLOB, b, time TIME, "
                              "plate TEXT, box BOX); CREATE TABLE u (a, b)"));
    for (int i = 0; i < 150; i++) {
        int choice = g_rand_int_range(chance, 0, G_N_ELEMENTS(changes) + 3) % G_N_ELEMENTS(changes);
        g_autoptr(GString) sql = g_string_new(changes[choice]);
        g_string_replace(sql, "#", (char[]){'0' + g_rand_int_range(chance, 0, 10), 0}, 0);
        assert_ok(change(archive, sql->str));
        assert_ok(vigil_error_prefix(verified(archive), "%s", sql->str));
        assert_string_equal(answer(archive, "SELECT id FROM \"t(box)\" UNION ALL "
                                            "SELECT -id FROM \"t(plate shapes)\" ORDER BY 1"),
                            answer(archive, "SELECT id FROM t WHERE box NOTNULL UNION ALL "
                                            "SELECT -id FROM t WHERE plate NOTNULL ORDER BY 1"));
    }
    assert_ok(vigil_archive_compact(archive, &(VigilTally){}));
    const char *needed =
        answer(archive, "SELECT sum(blob_length(a)) FROM (SELECT a FROM t UNION SELECT b "
                        "FROM t UNION SELECT a FROM u UNION SELECT b FROM u)");
    assert_true(pack_bytes("random") > 0);
    assert_int_equal(pack_bytes("random"), g_ascii_strtoll(needed, nullptr, 10));
}

static void a_pack_stays_only_while_a_reader_can_name_it(void **state) {
    g_autoptr(VigilArchive) archive = new_archive("pinned");
    g_autoptr(VigilBlob) first = made_blob(1, 1000, VIGIL_MEDIA_BINARY);
    g_autoptr(VigilBlob) second = made_blob(2, 500, VIGIL_MEDIA_BINARY);
    assert_ok(put(archive, 1, first));
    assert_ok(put(archive, 2, second));
    VigilBlob *old = fetch(archive, "SELECT content FROM t WHERE id = 1");
    VigilTally freed = {};
    assert_ok(change(archive, "DELETE FROM t WHERE id = 1"));
    assert_ok(vigil_archive_compact(archive, &freed));
    assert_int_equal(freed.waiting, 1);
    assert_true(same_bytes(old, first));

    g_autoptr(VigilBlob) later = fetch(archive, "SELECT content FROM t");
    vigil_blob_unref(old);
    assert_ok(vigil_archive_compact(archive, &freed));
    assert_int_equal(pack_bytes("pinned"), 500);
    assert_true(same_bytes(later, second));
}

static void *write_and_compact(void *first) {
    g_autoptr(VigilArchive) archive = new_archive("shared");
    VigilError *error = nullptr;
    for (int id = GPOINTER_TO_INT(first); id < 120 && !error; id += 3) {
        g_autoptr(VigilBlob) blob = made_blob(id, 3000, VIGIL_MEDIA_BINARY);
        VigilTally tally = {};
        if (!(error = put(archive, id, blob)) &&
            !(error = vigil_archive_prune(archive, &(VigilPruning){.where = "id % 2"}, &tally)) &&
            !(error = vigil_archive_compact(archive, &tally)))
            error = verified(archive);
    }
    return error;
}

static void threads_share_one_writer(void **state) {
    GThread *threads[3];
    for (int i = 0; i < 3; i++)
        threads[i] = g_thread_new("writer", write_and_compact, GINT_TO_POINTER(i));
    for (int i = 0; i < 3; i++)
        assert_ok(g_thread_join(threads[i]));
    g_autoptr(VigilArchive) archive = new_archive("shared");
    assert_string_equal(answer(archive, "SELECT count(*), sum(id % 2) FROM t"), "60,0");
}

static void writes_that_the_system_refuses_are_undone(void **state) {
    g_autoptr(VigilArchive) archive = new_archive("refused");
    g_autoptr(VigilBlob) small = made_blob(1, 100, VIGIL_MEDIA_BINARY);
    g_autoptr(VigilBlob) large = made_blob(2, 20000, VIGIL_MEDIA_BINARY);
    g_autoptr(VigilBlob) tiny = made_blob(3, 10, VIGIL_MEDIA_BINARY);
    assert_ok(put(archive, 1, small));
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){10000, before.rlim_max});
    VigilError *of_pack = put(archive, 2, large), *of_index = put(archive, 2, tiny);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_fails(of_pack, ".pack: File too large");
    assert_fails(of_index, "index.db: ");
    assert_int_equal(pack_bytes("refused"), 100);
    assert_ok(put(archive, 3, large));
    assert_string_equal(answer(archive, "SELECT id FROM t"), "1;3");
    assert_ok(verified(archive));
}

static void writing_stops_if_the_index_is_removed(void **state) {
    g_autoptr(VigilArchive) archive = new_archive("removed");
    g_autoptr(VigilBlob) blob = made_blob(1, 100, VIGIL_MEDIA_BINARY);
    g_autofree char *index = scratch_path("removed/index.db");
    assert_int_equal(remove(index), 0);
    assert_fails(put(archive, 1, blob), "removed or replaced");
}

static VigilError *fail_to_read(void *data, uint64_t offset, void *buffer, size_t length) {
    return vigil_error_new("unreadable");
}

static void the_sink_encodes_frames_and_outlives_a_bad_blob(void **state) {
    static const VigilBlobBackend broken = {fail_to_read};
    static const uint8_t pixels[32 * 16];
    g_autofree char *folder = scratch_path("sink");
    g_autofree char *options = g_strdup_printf("{folder: '%s', table: frames}", folder);
    VigilHarness *harness;
    assert_ok(vigil_harness_new_named("archive", options, "frame blob", &harness));
    g_autoptr(VigilBlob) bad = vigil_blob_lazy(VIGIL_MEDIA_JPEG, 10, &broken, nullptr);
    g_autoptr(VigilBlob) frame = nullptr;
    assert_ok(vigil_frame_wrap(&(VigilPlanes){VIGIL_PLANES_GREY, 32, 16, {pixels}, {32}}, nullptr,
                               nullptr, &frame));
    for (int i = 0; i < 2; i++) {
        VigilTuple *tuple = vigil_harness_tuple(harness, i);
        vigil_tuple_set_blob(tuple, vigil_harness_field(harness, "frame"), i ? frame : bad);
        check_error(vigil_harness_push(harness, tuple), i ? nullptr : "not stored: unreadable",
                    __FILE__, __LINE__);
    }
    g_autoptr(VigilArchive) archive = new_archive("sink");
    assert_string_equal(
        answer(archive, "SELECT camera, blob_type(frame), frame_width(frame) FROM frames"),
        "test,image/jpeg,32");
    vigil_harness_free(harness);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_comes_back_and_tables_gain_columns),
        cmocka_unit_test(any_range_reads_back_across_chunks_and_packs),
        cmocka_unit_test(text_shrinks_and_equal_content_is_stored_once),
        cmocka_unit_test(a_failed_change_leaves_neither_rows_nor_bytes),
        cmocka_unit_test(random_changes_keep_the_counts_right),
        cmocka_unit_test(a_pack_stays_only_while_a_reader_can_name_it),
        cmocka_unit_test(threads_share_one_writer),
        cmocka_unit_test(writes_that_the_system_refuses_are_undone),
        cmocka_unit_test(writing_stops_if_the_index_is_removed),
        cmocka_unit_test(the_sink_encodes_frames_and_outlives_a_bad_blob),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
