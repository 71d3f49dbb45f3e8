/* Lists as they arrive. */
#include <sqlite3.h>
#include <string.h>

#include "lists.h"

static void expect_clean(const char *text, const VigilListFormat *format, const char *expected) {
    g_autoptr(VigilWatchlist) list = parse_list(text, format);
    g_autofree char *entries = describe_entries(list);
    const VigilListInfo *info = vigil_watchlist_info(list);
    assert_string_equal(entries, expected);
    assert_string_equal(info->problem_count ? info->problems[0].message : "", "");
}

static void expect_problem(const char *text, const char *expected, int line, const char *message) {
    g_autoptr(VigilWatchlist) list = parse_list(text, nullptr);
    g_autofree char *entries = describe_entries(list);
    const VigilListInfo *info = vigil_watchlist_info(list);
    assert_string_equal(entries, expected);
    assert_int_equal(info->problem_total, 1);
    assert_int_equal(info->problems[0].line, line);
    if (!strstr(info->problems[0].message, message))
        fail_msg("'%s' lacks '%s'", info->problems[0].message, message);
}

static void reads_one_table_however_it_was_saved(void **state) {
    const char *forms[] = {
        "plate,note\nAB12CD,stolen\nEF34GH,tolls\n",
        "\xEF\xBB\xBFPlate;Note\r\nAB12CD;stolen\r\nEF34GH;tolls",
        "PLATE NUMBER\tDESCRIPTION\tSTATE/PROVINCE\nAB12CD\tstolen\tCA\nEF34GH\ttolls\tNV\n",
        "plate;country;comment\rAB12CD;NL;stolen\rEF34GH;D;tolls\r",
        "AB12CD;NL;stolen\rEF34GH;D;tolls\r",
        "AB12CD,stolen\nEF34GH,tolls\n",
        "1,AB12CD,stolen\n2,EF34GH,tolls\n",
        "stolen,AB12CD\ntolls,EF34GH\n",
        "#,Reg No,Reason\n#1,AB12CD,stolen\n#2,EF34GH,tolls\n",
        "# plate,note\nAB12CD,stolen\n# XY99ZZ,sold\nEF34GH,tolls\n",
        "sep=;\nKennzeichen;Bemerkung\nAB12CD;stolen\nEF34GH;tolls\n",
        "Plate list,,\nAs of,2027-01-02,\n,,\nNote,Plate,\nstolen,AB12CD,\n,,\ntolls,EF34GH,\n,,\n",
        "Plates\n\nOwner,Registration\nstolen,AB12CD\ntolls,EF34GH\n",
        "\"plate\" , \"note\"\n\"AB12CD\" , \" stolen \"\n   \nEF34GH, tolls\n",
        "```\n| Plate | Note |\n|---|---|\n| AB12CD | stolen |\n| EF34GH | tolls |\n```\n",
        "# Who's \"wanted\nAB12CD  # stolen\nEF34GH  # tolls\n",
        "plate,note\nAB12CD,stolen\nplate,note\nEF34GH,tolls\n",
        "AB12CD,stolen\nplate,note\nEF34GH,tolls\n",
        "Tag,Plate state,Plate,Note\nE200A1,CA,AB12CD,stolen\nE200A2,NV,EF34GH,tolls\n",
        "Fahrzeug,Note\nAB12CD,stolen\nEF34GH,tolls\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        expect_clean(forms[i], nullptr, "AB12CD=stolen EF34GH=tolls");
}

static void reads_plain_lines(void **state) {
    expect_clean("AB12CD\n\nef-34-gh\nBATMAN\n004512\n", nullptr, "AB12CD ef-34-gh BATMAN 004512");
    expect_clean("Licence plates\nAB12CD\n", nullptr, "AB12CD");
    expect_clean("ABC123;CA\nDEF456;QC\n", nullptr, "ABC123=CA DEF456=QC");
    expect_clean("AB12CD,plate stolen\nBATMAN,old plate\n", nullptr,
                 "AB12CD=plate stolen BATMAN=old plate");
    expect_clean("SASQUATCH\nDL 10 CAB 1234\n", nullptr, "SASQUATCH DL 10 CAB 1234");
    expect_clean("", nullptr, "");
    expect_clean("plate,note\n", nullptr, "");
}

static void keeps_the_other_columns(void **state) {
    g_autoptr(VigilWatchlist) list = parse_list(
        "Owner,Plate,Note,Empty,Owner\n\"Smith, J\",AB12CD,\"two\nlines\",,Ann\nBo,EF34GH\n",
        nullptr);
    g_autoptr(VigilListEntry) first = vigil_watchlist_entry(list, 0);
    g_autoptr(VigilListEntry) second = vigil_watchlist_entry(list, 1);
    assert_string_equal(first->note, "two\nlines");
    assert_string_equal(first->details, "{\"Owner\":\"Smith, J\",\"Owner 5\":\"Ann\"}");
    assert_int_equal(second->line, 4);
    expect_clean("plate,note\nAB12CD,stolen, red\n", nullptr, "AB12CD=stolen, red");
    expect_clean("Name,Plate 1,Plate 2\nBo,AB12CD,EF34GH\nAnn,,IJ56KL\n", nullptr,
                 "AB12CD=Bo EF34GH=Bo IJ56KL=Ann");
}

static void a_typed_quote_swallows_no_row(void **state) {
    expect_clean("plate,note\nAB12CD,17\" wheels\nEF34GH,19\" wheels\n", nullptr,
                 "AB12CD=17\" wheels EF34GH=19\" wheels");
    g_autoptr(VigilWatchlist) list =
        parse_list("plate,note\nAB12CD,\"Big\" Joe\nEF34GH,\"x\"\n=\"00123\",y\n", nullptr);
    assert_true(is_listed(list, "EF34GH", nullptr));
    assert_true(is_listed(list, "00123", nullptr));
    VigilWatchlist *cut;
    assert_fails(
        vigil_watchlist_parse("a.csv", "plate,note\nAB12CD,\"sto\nEF34GH,x\n", nullptr, &cut),
        "a.csv:2: a quote opens here and never closes");
}

static void reads_hikvision_exports(void **state) {
    const char *headers[] = {
        "No.,Plate No.,\"Group(0 BlockList, 1 AllowList)\",\"Effective Start Date (Format: "
        "YYYY-MM-DD, e.g., 2017-12-07)\",\"Effective End Date (Format: YYYY-MM-DD)\"\n",
        "No.,Plate No.,Group(0 BlockList, 1 AllowList),Effective Start Date (Format: YYYY-MM-DD, "
        "e.g., 2017-12-07),Effective End Date (Format: YYYY-MM-DD, e.g., 2017-12-07)\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++) {
        g_autofree char *text = g_strconcat(
            headers[i], "1,AB12CD,0,2026-01-01,2026-12-31\n2,EF34GH,1,2026-01-01,2030-12-31\n",
            nullptr);
        expect_problem(text, "AB12CD EF34GH", 3, "allowed and blocked plates are mixed");
        expect_clean(text, &(VigilListFormat){.only = PAIRS("group", "1")}, "EF34GH");
        g_autoptr(VigilWatchlist) list = parse_list(text, nullptr);
        assert_false(is_listed(list, "AB12CD", "2027-01-01"));
        assert_true(is_listed(list, "EF34GH", "2027-01-01"));
        assert_false(is_listed(list, "EF34GH", "2025-12-31"));
    }
}

static void reads_fixed_width_extracts(void **state) {
    const char *extract = "ORI  PLATE   REASON\nCA01 AB12CD  stolen\nNÉ02 EF34GH  tolls\n"
                          "TOTAL RECORDS 2\n";
    expect_clean(extract, &(VigilListFormat){.fixed = PAIRS("plate", "6-13", "note", "14-40")},
                 "AB12CD=stolen EF34GH=tolls");
    g_autoptr(VigilWatchlist) short_line =
        parse_list("CA01 AB12CD\nCA\n", &(VigilListFormat){.fixed = PAIRS("plate", "6-13")});
    assert_int_equal(vigil_watchlist_info(short_line)->problems[0].line, 2);
    VigilWatchlist *list;
    assert_fails(vigil_watchlist_parse("x", extract,
                                       &(VigilListFormat){.fixed = PAIRS("plate", "0-8")}, &list),
                 "the first is 1");
    assert_fails(vigil_watchlist_parse("x", "CA01 AB12CD  stolen 2027\n", nullptr, &list),
                 "x:1: no row can be used");
}

static void takes_a_named_column(void **state) {
    const char *text = "Fleet,Ident\nVAN001,AB12CD\nVAN002,EF34GH\n";
    expect_clean(text, &(VigilListFormat){.column = "IDENT"}, "AB12CD EF34GH");
    expect_clean("VAN001,AB12CD\n", &(VigilListFormat){.column = "2"}, "AB12CD=VAN001");
    VigilWatchlist *list;
    assert_fails(vigil_watchlist_parse("x", text, &(VigilListFormat){.column = "plate"}, &list),
                 "there is no column 'plate'; the file begins 'Fleet,Ident'");
}

static void reports_each_row_that_is_no_plate(void **state) {
    const char *cases[][2] = {
        {"AB12CD stolen", "a comma"},
        {"AB12CD   VIP", "a comma"},
        {"AB12 Stolen car at mall", "too long"},
        {"AB123 (Bob)", "not a plate"},
        {"AB123/CD456", "two plates"},
        {"\"AB12,CD34\"", "several"},
        {"1.2E+07", "spreadsheet"},
        {"Mar-12", "spreadsheet"},
        {"2027-01-02", "spreadsheet"},
        {"#N/A", "not a plate"},
        {"unknown", "no plate"},
        {"Ж123", "letters like A to Z"},
        {"???", "not a plate"},
        {"^AB.*$", "between slashes"},
        {"/AB(/", "not a regular expression"},
        {"", "nothing in 'plate'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf("plate,x\nAB12CD,\n%s,y\nEF34GH,\n", cases[i][0]);
        expect_problem(text, "AB12CD EF34GH", 3, cases[i][1]);
    }
}

static void says_what_it_had_to_guess(void **state) {
    expect_problem("Auto;Wer\nAB12CD;Bo\nEF34GH;Ann\n", "AB12CD=Bo EF34GH=Ann", 1, "as a header");
    expect_problem("AB12CD,EF34GH\n", "AB12CD=EF34GH", 1, "'column 2' looks like plates too");
    expect_problem("Wanted\nAB12CD\n", "Wanted AB12CD", 1, "'Wanted' is taken as a plate");
}

static void refuses_what_is_past_its_limits(void **state) {
    g_autoptr(GString) text = g_string_new("AB12CD");
    for (int i = 0; i < VIGIL_LIST_MAX_COLUMNS; i++)
        g_string_append(text, ",AB12CD");
    VigilWatchlist *list;
    assert_fails(vigil_watchlist_parse("x", text->str, nullptr, &list), "at most 256 cells");
    g_string_truncate(text, 0);
    for (int i = 0; i <= VIGIL_LIST_MAX_PATTERNS; i++)
        g_string_append_printf(text, "A%d*\n", i);
    assert_fails(vigil_watchlist_parse("x", text->str, nullptr, &list),
                 "x:10001: a list has at most");
}

static void reads_a_query(void **state) {
    g_autofree char *path = scratch_path("cars.db");
    sqlite3 *database;
    sqlite3_open(path, &database);
    assert_int_equal(
        sqlite3_exec(database,
                     "CREATE TABLE cars (reg, why, wanted); INSERT INTO cars VALUES "
                     "('AB12CD', 'a \"b\", c', 1), ('EF34GH', NULL, 0), (4512, 'd', 1)",
                     nullptr, nullptr, nullptr),
        SQLITE_OK);
    sqlite3_close(database);
    g_autoptr(VigilWatchlist) list = nullptr;
    VigilListFormat format = {.query = "DELETE FROM cars"};
    assert_fails(vigil_watchlist_load(path, &format, &list), "must be a SELECT");
    format.query = "SELECT * FROM vans";
    assert_fails(vigil_watchlist_load(path, &format, &list), "cars.db: no such table: vans");
    assert_fails(vigil_watchlist_load(path, nullptr, &list), "give a database a `query`");
    format.query = "SELECT reg AS plate, why AS note FROM cars WHERE wanted";
    assert_ok(vigil_watchlist_load(path, &format, &list));
    g_autofree char *entries = describe_entries(list);
    assert_string_equal(entries, "AB12CD=a \"b\", c 4512=d");
}

static void any_text_is_read_or_refused(void **state) {
    static const char *const pieces[] = {"AB12CD", "plate", "until", "1/2/2027", ",",    ";", "\t",
                                         "|",      "#",     "\"",    "\n",       "\r",   " ", "(",
                                         ")",      "/",     "*",     "é",        "sep=", "\\"};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    int entries = 0;
    for (int round = 0; round < 3000; round++) {
        g_autoptr(GString) text = g_string_new(nullptr);
        for (int i = g_rand_int_range(random, 0, 30); i > 0; i--)
            g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        g_autoptr(VigilWatchlist) list = nullptr;
        vigil_error_free(vigil_watchlist_parse("x", text->str, nullptr, &list));
        for (int i = 0; list && i < vigil_watchlist_info(list)->entry_count; i++, entries++) {
            g_autoptr(VigilListEntry) entry = vigil_watchlist_entry(list, i);
            assert_true(*entry->text && g_utf8_validate(entry->details, -1, nullptr));
        }
    }
    assert_true(entries > 300);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_one_table_however_it_was_saved),
        cmocka_unit_test(reads_plain_lines),
        cmocka_unit_test(keeps_the_other_columns),
        cmocka_unit_test(a_typed_quote_swallows_no_row),
        cmocka_unit_test(reads_hikvision_exports),
        cmocka_unit_test(reads_fixed_width_extracts),
        cmocka_unit_test(takes_a_named_column),
        cmocka_unit_test(reports_each_row_that_is_no_plate),
        cmocka_unit_test(says_what_it_had_to_guess),
        cmocka_unit_test(refuses_what_is_past_its_limits),
        cmocka_unit_test(reads_a_query),
        cmocka_unit_test(any_text_is_read_or_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
