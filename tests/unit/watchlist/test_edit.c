#include <sys/stat.h>
#include <unistd.h>

#include "lists.h"

static void expect_file(const char *path, const char *expected) {
    g_autofree char *text = nullptr;
    assert_true(g_file_get_contents(path, &text, nullptr, nullptr));
    assert_string_equal(text, expected);
}

static void makes_a_missing_file(void **state) {
    g_autofree char *path = scratch_path("new.csv");
    assert_ok(
        vigil_watchlist_add(path, PAIRS("plate", "AB12 CD", "note", "a, b", "valid_from", "")));
    expect_file(path, "plate,note\nAB12 CD,\"a, b\"\n");
}

static void keeps_the_form_and_the_other_columns(void **state) {
    g_autofree char *path = scratch_file(
        "form.csv", "\xEF\xBB\xBFOur cars\r\nFlat;Reg;Comment\r\n 1 ;\"AB12CD\";x\r\n2;EF34GH;y");
    assert_ok(vigil_watchlist_add(path, PAIRS("plate", "IJ56KL", "flat", "3")));
    assert_ok(vigil_watchlist_edit(path, 4, "ef34 gh", PAIRS("note", "sold")));
    expect_file(path, "\xEF\xBB\xBFOur cars\r\nFlat;Reg;Comment\r\n 1 ;\"AB12CD\";x\r\n"
                      "2;EF34GH;sold\r\n3;IJ56KL;\r\n");
}

static void adds_the_columns_that_it_needs(void **state) {
    g_autofree char *path = scratch_file("plain.txt", "# ours\nAB12CD\n");
    assert_ok(vigil_watchlist_add(path, PAIRS("plate", "EF34GH")));
    expect_file(path, "# ours\nAB12CD\nEF34GH\n");
    assert_ok(
        vigil_watchlist_edit(path, 2, "AB12CD", PAIRS("note", "x", "valid_until", "31/1/27")));
    expect_file(path, "# ours\nplate,note,valid_until\nAB12CD,x,2027-01-31\nEF34GH\n");
}

static void refuses_and_changes_nothing(void **state) {
    const char *text = "plate,note\nAB12CD,x\nEF34GH,y\nXY*,z\n";
    g_autofree char *path = scratch_file("refused.csv", text);
    assert_fails(vigil_watchlist_add(path, PAIRS("plate", "ab-12-cd")),
                 ":2: 'ab-12-cd' is already");
    assert_fails(vigil_watchlist_add(path, PAIRS("plate", "xy-*")), ":4: 'xy-*' is already");
    assert_fails(vigil_watchlist_add(path, PAIRS("plate", "A1\nB2")), "several values");
    assert_fails(vigil_watchlist_add(path, PAIRS("note", "x")), "needs a plate");
    assert_fails(vigil_watchlist_add(path, PAIRS("plate", "A1", "valid_from", "1/2/2027")),
                 "not a clear date");
    assert_fails(vigil_watchlist_add(path, PAIRS("plate", "A1", "Plate 2", "B2")), "is refused");
    assert_fails(vigil_watchlist_edit(path, 2, "AB12CD", PAIRS("plate", "EF34GH")), "already");
    assert_fails(vigil_watchlist_remove(path, 3, "AB12CD"), "may have changed");
    expect_file(path, text);
}

static void refuses_to_change_how_other_rows_are_read(void **state) {
    const char *text = "AB12CD,x\n17,VAN001\n";
    g_autofree char *path = scratch_file("headless.csv", text);
    assert_fails(vigil_watchlist_remove(path, 1, "AB12CD"), "would then be read as");
    expect_file(path, text);
}

static void refuses_to_turn_the_dates_of_other_rows(void **state) {
    const char *text = "plate,valid until\nAB12CD,01.31.2027\nEF34GH,02.03.2027\n";
    g_autofree char *path = scratch_file("month-first.csv", text);
    assert_fails(vigil_watchlist_remove(path, 2, "AB12CD"), "line 3 would then be read");
    expect_file(path, text);
    assert_ok(vigil_watchlist_edit(path, 3, "EF34GH", PAIRS("valid_until", "2027-02-03")));
    assert_ok(vigil_watchlist_remove(path, 2, "AB12CD"));
}

static void a_note_stays_text(void **state) {
    g_autofree char *path = scratch_path("formula.csv");
    assert_ok(vigil_watchlist_add(path, PAIRS("plate", "AB12CD", "note", "=1+1")));
    assert_ok(vigil_watchlist_add(path, PAIRS("plate", "EF34GH", "note", "\"\nXY99ZZ")));
    expect_file(path, "plate,note\nAB12CD,'=1+1\nEF34GH,\"\"\"\nXY99ZZ\"\n");
    g_autoptr(VigilWatchlist) list = nullptr;
    assert_ok(vigil_watchlist_load(path, nullptr, &list));
    g_autofree char *entries = describe_entries(list);
    assert_string_equal(entries, "AB12CD==1+1 EF34GH=\"\nXY99ZZ");
}

static void removing_the_last_entry_marks_the_file(void **state) {
    g_autofree char *path = scratch_file("two.csv", "Name,Plate 1,Plate 2\nBo,AB12CD,EF34GH\n");
    assert_ok(vigil_watchlist_remove(path, 2, "AB12CD"));
    expect_file(path, "Name,Plate 1,Plate 2\nBo,,EF34GH\n");
    assert_ok(vigil_watchlist_remove(path, 2, "EF34GH"));
    expect_file(path, "Name,Plate 1,Plate 2\n# empty\n");
    assert_ok(vigil_watchlist_add(path, PAIRS("plate", "IJ56KL")));
    expect_file(path, "Name,Plate 1,Plate 2\n,IJ56KL,\n");
}

static void imports_with_every_column(void **state) {
    g_autofree char *path = scratch_file("import.csv", "plate,Name\nAB12CD,Bo\n");
    g_autoptr(VigilWatchlist) source = parse_list("Reg;Reason;Name;Expires;Colour\nab12cd;x;;;\n"
                                                  "EF34GH;tolls;Ann;31.01.2027;red\n",
                                                  nullptr);
    int added;
    assert_ok(vigil_watchlist_import(path, source, &added));
    assert_int_equal(added, 1);
    expect_file(path, "plate,Name,valid_until,imported Name,Colour\nAB12CD,Bo\n"
                      "EF34GH,tolls,2027-01-31,Ann,red\n");
}

static void keeps_a_link_and_the_mode(void **state) {
    g_autofree char *path = scratch_file("real.csv", "AB12CD\n"), *link = scratch_path("link.csv");
    assert_int_equal(chmod(path, 0660), 0);
    assert_int_equal(symlink(path, link), 0);
    assert_ok(vigil_watchlist_add(link, PAIRS("plate", "EF34GH")));
    expect_file(path, "AB12CD\nEF34GH\n");
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_mode & ACCESSPERMS, 0660);
}

static void *add_ten(void *path) {
    static int next;
    for (int i = 0; i < 10; i++) {
        g_autofree char *plate = g_strdup_printf("AB%03d", g_atomic_int_add(&next, 1));
        VIGIL_TRY(vigil_watchlist_add(path, PAIRS("plate", plate)));
    }
    return nullptr;
}

static void editors_at_once_lose_nothing(void **state) {
    g_autofree char *path = scratch_path("shared.csv");
    GThread *other = g_thread_new("editor", add_ten, path);
    assert_ok(add_ten(path));
    assert_ok(g_thread_join(other));
    g_autoptr(VigilWatchlist) list = nullptr;
    assert_ok(vigil_watchlist_load(path, nullptr, &list));
    assert_int_equal(vigil_watchlist_info(list)->entry_count, 20);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(makes_a_missing_file),
        cmocka_unit_test(keeps_the_form_and_the_other_columns),
        cmocka_unit_test(adds_the_columns_that_it_needs),
        cmocka_unit_test(refuses_and_changes_nothing),
        cmocka_unit_test(refuses_to_change_how_other_rows_are_read),
        cmocka_unit_test(refuses_to_turn_the_dates_of_other_rows),
        cmocka_unit_test(a_note_stays_text),
        cmocka_unit_test(removing_the_last_entry_marks_the_file),
        cmocka_unit_test(imports_with_every_column),
        cmocka_unit_test(keeps_a_link_and_the_mode),
        cmocka_unit_test(editors_at_once_lose_nothing),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
