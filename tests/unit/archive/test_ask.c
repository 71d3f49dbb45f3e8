/* Queries: what they may do, how they see times and plates, and their temporary blobs. */
#include "rig.h"

#include <string.h>

static VigilArchive *with_visits(const char *name) {
    VigilArchive *archive = new_archive(name);
    assert_ok(change(
        archive,
        "CREATE TABLE visits (id INT, camera TEXT, time TIME, plate TEXT, readings TEXT,"
        " box BOX, frame BLOB);"
        "INSERT INTO visits (id, camera, time, plate, readings, frame) VALUES"
        " (1, 'gate', '2027-01-02 10:00:00.5', 'AB12CDE', NULL, to_blob('one')),"
        " (2, 'gate', '2027-01-02T13:00+02:00', 'A8I2CDE', NULL, NULL),"
        " (3, 'yard', '2027-01-03', 'AX12CDE', 'AX12CDE:0.7 AB12CDE:0.3', NULL),"
        " (4, 'yard', '2027-01-04', 'AK12CDE', 'AK12CDE:0.999 AB12CDE:0.001', NULL),"
        " (5, 'yard', '2027-01-05', 'm-o 99', NULL, NULL), (6, NULL, NULL, NULL, NULL, NULL)"));
    return archive;
}

static void a_query_changes_nothing_and_opens_no_file(void **state) {
    g_autoptr(VigilArchive) archive = with_visits("guarded");
    g_autofree char *other = scratch_path("other.db");
    g_autofree char *attach = g_strdup_printf("ATTACH '%s' AS other", other);
    g_autofree char *vacuum = g_strdup_printf("VACUUM INTO '%s'", other);
    assert_fails(try_query(archive, attach), "no other file");
    assert_fails(change(archive, attach), "no other file");
    assert_fails(try_query(archive, vacuum), "would change");
    assert_fails(change(archive, vacuum), "VACUUM");
    assert_false(g_file_test(other, G_FILE_TEST_EXISTS));
    assert_fails(try_query(archive, "DELETE FROM visits"), "would change");
    assert_fails(try_query(archive, "SELECT 1; DELETE FROM visits"), "one statement");
    assert_fails(try_query(archive, "SELECT load_extension('none')"), "not authorized");
    assert_fails(try_query(archive, "PRAGMA hard_heap_limit = 1"), "PRAGMA");
    assert_fails(try_query(archive, "SELECT * FROM pragma_database_list"), "not authorized");
    assert_fails(try_query(archive, " -- nothing"), "no SQL");
    assert_fails(try_query(archive, "SELECT ?"), "parameter 1");
    assert_string_equal(answer(archive, "SELECT count(*) FROM visits"), "6");
}

static void a_change_cannot_reach_the_archives_own_tables(void **state) {
    static const char *const refused[][2] = {
        {"UPDATE vigil_blobs SET uses = 0", "archive's own"},
        {"DROP TABLE vigil_chunks", "archive's own"},
        {"DROP TRIGGER \"visits(*) delete\"", "archive's own"},
        {"DELETE FROM \"visits(box)\"", "archive's own"},
        {"DELETE FROM \"visits(box)_node\"", "may not be modified"},
        {"SELECT vigil_let_go(frame) FROM visits", "archive's own"},
        {"ALTER TABLE visits RENAME TO vigil_visits", "archive's own"},
        {"PRAGMA recursive_triggers = OFF", "PRAGMA"},
        {"CREATE TRIGGER t AFTER INSERT ON visits BEGIN SELECT 1; END", "no triggers"},
        {"CREATE TABLE t (a PRIMARY KEY) WITHOUT ROWID", "must have a rowid"},
        {"CREATE INDEX i ON visits (blob_length(frame))", "unsafe use"},
        {"CREATE TABLE t (b BLOB CHECK (blob_length(b)))", "unsafe use"},
        {"DELETE FROM visits; ROLLBACK", "one transaction"},
        {"CREATE TABLE t (at TIME); INSERT INTO t VALUES ('noon')", "noon"},
    };
    g_autoptr(VigilArchive) archive = with_visits("own");
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        assert_fails(change(archive, refused[i][0]), refused[i][1]);
    assert_ok(change(archive, "CREATE INDEX i ON visits (lower(camera)); ANALYZE;"
                              "CREATE VIEW v AS SELECT frame FROM visits"));
    assert_string_equal(answer(archive, "SELECT count(*), sum(blob_length(frame)) FROM v"), "6,3");
    assert_ok(verified(archive));
}

static void an_endless_query_meets_its_deadline(void **state) {
    g_autoptr(VigilArchive) archive = new_archive("deadline");
    VigilQuery query = {
        "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n",
        .seconds = 0.02};
    g_autoptr(VigilRows) rows = nullptr;
    const VigilValue *row;
    assert_ok(vigil_archive_query(archive, &query, &rows));
    assert_fails(vigil_rows_next(rows, &row), "took longer");
}

static void parameters_stay_values_and_rows_stay_as_they_were(void **state) {
    g_autoptr(VigilArchive) archive = with_visits("parameters");
    VigilValue values[] = {{VIGIL_TYPE_TEXT, .text = "' OR 1 --"}, {VIGIL_TYPE_TIME, .time = 0}};
    VigilQuery query = {"SELECT ?1 AS id, id, frame FROM visits WHERE time > ?2 ORDER BY 2", values,
                        2};
    g_autoptr(VigilRows) rows = nullptr;
    assert_ok(vigil_archive_query(archive, &query, &rows));
    int64_t changed;
    assert_ok(vigil_archive_execute(archive, &(VigilQuery){"DELETE FROM visits"}, nullptr, nullptr,
                                    &changed));
    assert_int_equal(changed, 6);

    const VigilValue *row;
    int count;
    const VigilColumn *columns = vigil_rows_columns(rows, &count);
    assert_ok(vigil_rows_next(rows, &row));
    g_autofree char *json = vigil_archive_row_json(columns, row, count);
    const char *reference = vigil_archive_reference(row[2].blob);
    g_autofree char *expected =
        g_strdup_printf("{\"id\":\"' OR 1 --\",\"id_2\":1,\"frame\":\"%s\"}", reference);
    assert_string_equal(json, expected);
    VigilBlob *gone;
    assert_ok(vigil_archive_blob(archive, reference, &gone));
    assert_null(gone);
}

static void times_compare_however_they_are_spelt(void **state) {
    g_autoptr(VigilArchive) archive = with_visits("times");
    assert_string_equal(answer(archive, "SELECT id FROM visits WHERE time BETWEEN "
                                        "'2027-01-02T10:00:00Z' AND '2027-01-02 11:00'"),
                        "1;2");
    assert_string_equal(answer(archive, "SELECT time || '' FROM visits WHERE id = 2"),
                        "2027-01-02T11:00:00.000000Z");
}

static const char *search(VigilArchive *archive, const char *pattern, bool exact) {
    VigilPlateSearch found;
    assert_ok(vigil_archive_plate_search("visits", pattern, exact, &found));
    g_autofree char *sql = g_strdup_printf("SELECT id, %s FROM visits WHERE %s ORDER BY id",
                                           found.match, found.condition);
    return answer(archive, sql);
}

static void plates_are_found_with_wildcards_and_misreadings(void **state) {
    g_autoptr(VigilArchive) archive = with_visits("plates");
    assert_string_equal(search(archive, "ab-12 cde", false), "1,exact;2,possible;3,possible");
    assert_string_equal(search(archive, "АВ12СDЕ", true), "1,exact"); /* partly Cyrillic */
    assert_string_equal(search(archive, "A812CDE", true), "2,exact");
    assert_string_equal(search(archive, "A?12*", true), "1,exact;2,exact;3,exact;4,exact");
    assert_string_equal(search(archive, "*K1*", false), "4,exact");
    assert_string_equal(search(archive, "M*", false), "5,exact");
    assert_string_equal(search(archive, "M099'; --", false), "5,exact");
    assert_string_equal(search(archive, "AB12CD", false), "");
    assert_ok(change(archive, "UPDATE visits SET plate = 'ZZ1', readings = NULL WHERE id < 4"));
    assert_string_equal(search(archive, "AB12CDE", false), "");
    assert_fails(vigil_archive_plate_search("visits", " - ", false, &(VigilPlateSearch){}),
                 "not a plate");
}

static void a_plate_search_uses_its_index_whatever_else_is_asked(void **state) {
    g_autoptr(VigilArchive) archive = with_visits("plan");
    VigilPlateSearch found;
    assert_ok(vigil_archive_plate_search("visits", "AB1*", false, &found));
    g_autofree char *sql = g_strdup_printf(
        "EXPLAIN QUERY PLAN SELECT * FROM visits WHERE %s AND camera = 'gate' AND time >= '2020' "
        "AND time <= '2030' ORDER BY time DESC LIMIT 50",
        found.condition);
    assert_non_null(strstr(answer(archive, sql), "SEARCH visits USING INTEGER PRIMARY KEY"));
    assert_null(strstr(answer(archive, sql), "SCAN"));
}

static void temporary_blobs_outgrow_memory_and_are_never_stored(void **state) {
    g_autoptr(VigilArchive) archive = new_archive("temporary");
    assert_string_equal(
        answer(archive, "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 24),"
                        " made AS MATERIALIZED (SELECT to_blob(printf('%-1000000d', i)) b FROM n)"
                        " SELECT sum(trim(read_blob(b, 0, 9))) FROM made"),
        "300");
    g_autoptr(VigilBlob) made = fetch(archive, "SELECT to_blob('made')");
    assert_ok(change(archive, "SELECT to_blob('made')"));
    VigilBlob *stored;
    assert_ok(vigil_archive_blob(archive, vigil_archive_reference(made), &stored));
    assert_null(stored);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_query_changes_nothing_and_opens_no_file),
        cmocka_unit_test(a_change_cannot_reach_the_archives_own_tables),
        cmocka_unit_test(an_endless_query_meets_its_deadline),
        cmocka_unit_test(parameters_stay_values_and_rows_stay_as_they_were),
        cmocka_unit_test(times_compare_however_they_are_spelt),
        cmocka_unit_test(plates_are_found_with_wildcards_and_misreadings),
        cmocka_unit_test(a_plate_search_uses_its_index_whatever_else_is_asked),
        cmocka_unit_test(temporary_blobs_outgrow_memory_and_are_never_stored),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
