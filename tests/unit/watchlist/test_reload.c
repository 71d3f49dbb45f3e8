#include <glib/gstdio.h>
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>
#include <vigil/log.h>

#include "lists.h"
#include "watchlist/live.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LiveList, live_free)

#define OLD "plate,note\nAB12CD,x\nEF34GH,y\nIJ56KL,z\n"
#define OLD_ENTRIES "AB12CD=x EF34GH=y IJ56KL=z"

static const VigilListFormat automatic;
static char said[1000];

static void remember(VigilLogLevel level, const char *line, void *data) {
    g_strlcpy(said, line, sizeof said);
}

static LiveList *follow(const char *path, const VigilListFormat *format) {
    vigil_log_set_handler(remember, nullptr);
    LiveList *live;
    assert_ok(live_new(path, format, &live));
    return live;
}

static void expect_after_polls(LiveList *live, const char *entries, const char *message) {
    live_poll(live);
    live_poll(live);
    g_autoptr(VigilWatchlist) list = live_get(live);
    g_autofree char *found = describe_entries(list);
    assert_string_equal(found, entries);
    if (!strstr(said, message))
        fail_msg("'%s' lacks '%s'", said, message);
}

static void expect_on_change(const char *text, const char *entries, const char *message) {
    g_autofree char *path = scratch_file("list.csv", OLD);
    g_autoptr(LiveList) live = follow(path, &automatic);
    g_free(scratch_file("list.csv", text));
    expect_after_polls(live, entries, message);
    g_free(scratch_file("list.csv", "MN78OP\n"));
    expect_after_polls(live, "MN78OP", "reloaded: 1 entry");
}

static void takes_a_sound_new_version(void **state) {
    expect_on_change(OLD "QR90ST", OLD_ENTRIES " QR90ST", "reloaded: 4 entries");
    expect_on_change("plate,note\nAB12CD,x", "AB12CD=x", "reloaded");
    expect_on_change("plate,note\n# empty\n", "", "reloaded: 0 entries");
}

static void keeps_the_old_list_and_says_why(void **state) {
    const char *cases[][2] = {
        {"", "suddenly empty"},
        {"plate,note\n", "suddenly empty"},
        {"plate,note\nAB12CD,x\nEF34", "half written"},
        {"plate,note\nXY12ZZ,x\nXY34", "half written"},
        {"plate,note\nAB12CD,\"x\n", "never closes"},
        {"plate,note\nAB12CD,\xff\n", "not UTF-8"},
        {"<html>\n<p>Sign in</p>\n</html>\n", "no row can be used"},
        {"<html>\n404\n</html>\n", "2 of its 3 rows can't be used"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_on_change(cases[i][0], OLD_ENTRIES, cases[i][1]);
}

static void outlasts_a_file_that_is_gone_for_a_while(void **state) {
    g_autofree char *path = scratch_file("gone.csv", OLD);
    g_autoptr(LiveList) live = follow(path, &automatic);
    g_unlink(path);
    expect_after_polls(live, OLD_ENTRIES, "No such file or directory; keeping the old list of 3");
    g_free(scratch_file("gone.csv", "MN78OP\n"));
    expect_after_polls(live, "MN78OP", "reloaded");
}

static void waits_for_a_writer_that_pauses_between_rows(void **state) {
    g_autofree char *path = scratch_file("slow.csv", OLD);
    g_autoptr(LiveList) live = follow(path, &automatic);
    FILE *writer = fopen(path, "w");
    g_assert_nonnull(writer);
    fputs("plate,note\nAB12CD,x\n", writer);
    fflush(writer);
    expect_after_polls(live, OLD_ENTRIES, "still being written");
    fclose(writer);
    expect_after_polls(live, "AB12CD=x", "reloaded");
}

static void follows_a_database_through_its_log(void **state) {
    g_autofree char *path = scratch_path("cars.db");
    sqlite3 *database;
    sqlite3_open(path, &database);
    sqlite3_exec(database, "PRAGMA journal_mode = WAL; CREATE TABLE cars AS SELECT 'AB12CD' plate",
                 nullptr, nullptr, nullptr);
    const VigilListFormat format = {.query = "SELECT * FROM cars"};
    g_autoptr(LiveList) live = follow(path, &format);
    sqlite3_exec(database, "UPDATE cars SET plate = 'EF34GH'", nullptr, nullptr, nullptr);
    expect_after_polls(live, "EF34GH", "reloaded");
    sqlite3_close(database);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_a_sound_new_version),
        cmocka_unit_test(keeps_the_old_list_and_says_why),
        cmocka_unit_test(outlasts_a_file_that_is_gone_for_a_while),
        cmocka_unit_test(waits_for_a_writer_that_pauses_between_rows),
        cmocka_unit_test(follows_a_database_through_its_log),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
