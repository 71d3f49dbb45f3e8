/* What people type and what they are shown: times, amounts, files, cells and secrets. */
#include "support.h"

#include <vigil/log.h>
#include <vigil/text.h>
#include <vigil/value.h>

static void times_are_read_as_people_write_them(void **unused) {
    static const char *const cases[][3] = {
        {"2027-01-02T03:04:05.25Z", "Asia/Tokyo", "2027-01-02T03:04:05.250000Z"},
        {"2027-01-02t03:04:05+01:00", nullptr, "2027-01-02T02:04:05.000000Z"},
        {" 2027/1/2 3:04 ", nullptr, "2027-01-02T03:04:00.000000Z"},
        {"2027:07:02 03:04:05", "Europe/Paris", "2027-07-02T01:04:05.000000Z"},
        {"2027-01-02", "America/New_York", "2027-01-02T05:00:00.000000Z"},
        {"20270102T030405Z", nullptr, "2027-01-02T03:04:05.000000Z"},
    };
    VigilTime time;
    char text[VIGIL_TIME_TEXT_SIZE];
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_ok(vigil_time_parse(cases[i][0], cases[i][1], &time));
        assert_string_equal(vigil_time_format(time, text), cases[i][2]);
    }
    static const char *const wrong[] = {"01/02/2027",          "2027-02-30",  "2027-01-02 3:04 pm",
                                        "0000:00:00 00:00:00", "2027-01-023", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        assert_fails(vigil_time_parse(wrong[i], nullptr, &time), "is not a time");
    assert_fails(vigil_time_zone_check("Europe/Atlantis"), "no time zone");
    assert_string_equal(vigil_time_format(VIGIL_TIME_END, text), "9999-12-31T23:59:59.999999Z");
}

static void amounts_have_units_and_no_guesses(void **unused) {
    double seconds;
    int64_t bytes;
    VigilValue value;
    assert_ok(vigil_duration_parse("1.5 Min", &seconds));
    assert_float_equal(seconds, 90, 0);
    assert_ok(vigil_size_parse("64MiB", &bytes));
    assert_int_equal(bytes, 64 << 20);
    assert_fails(vigil_duration_parse("-1s", &seconds), "not a duration");
    assert_fails(vigil_duration_parse("nan", &seconds), "not a duration");
    assert_fails(vigil_size_parse("1,5GB", &bytes), "not a size");
    assert_fails(vigil_value_parse("0,5", VIGIL_TYPE_DOUBLE, &value), "decimal point");
    assert_fails(vigil_value_parse("12abc", VIGIL_TYPE_INT, &value), "not a whole number");
    assert_fails(vigil_value_parse("1, 2, 3", VIGIL_TYPE_BOX, &value), "not a box");
    assert_ok(vigil_value_parse("[1,2, 3.5 4]", VIGIL_TYPE_BOX, &value));
    g_autofree char *shown = vigil_value_format(&value);
    assert_string_equal(shown, "[1, 2, 3.5, 4]");
}

static void a_text_file_is_utf8_and_within_its_limit(void **unused) {
    g_autofree char *marked = scratch_file("marked.txt", "\xEF\xBB\xBFplate");
    g_autofree char *latin = scratch_file("latin.txt", "a\r\nb\rcaf\xE9");
    g_autofree char *text = nullptr;
    assert_fails(vigil_text_load(latin, 100, &text, nullptr), "latin.txt:3: this is not UTF-8");
    assert_fails(vigil_text_load(marked, 4, &text, nullptr), "larger than the limit");
    assert_ok(vigil_text_load(marked, 100, &text, nullptr));
    assert_string_equal(text, "plate");
}

static void check_all(char *(*convert)(const char *), const char *const cases[][2]) {
    for (; (*cases)[0]; cases++) {
        g_autofree char *converted = convert((*cases)[0]);
        assert_string_equal(converted, (*cases)[1]);
    }
}

static void text_stays_text(void **unused) {
    static const char *const cells[][2] = {{"AB12", "AB12"},
                                           {"-3.5", "-3.5"},
                                           {"=1+1", "'=1+1"},
                                           {"a;=\"b\"", "\"a;=\"\"b\"\"\""},
                                           {}};
    static const char *const lines[][2] = {{"é\033[2J\nx", "é\\x1b[2J\\nx"}, {}};
    check_all(vigil_text_csv_cell, cells);
    check_all(vigil_text_printable, lines);
}

static void secrets_are_hidden_raw_or_encoded(void **unused) {
    vigil_secret_add_url("rtsp://admin:p%40ss w0rd@camera/1");
    vigil_secret_add_url("rtsp://admin:s3cr%2Ft@camera/1");
    vigil_secret_add("hunter 2!");
    static const char *const cases[][2] = {
        {"login s3cr/t or s3cr%2Ft failed", "login *** or *** failed"},
        {"said p@ss w0rd", "said ***"},
        {"hunter%202%21", "***"},
        {"at rtsp://u:a@b@host:554/x", "at rtsp://u:***@host:554/x"},
        {"http://host/snap?user=a&password=zz&x=1", "http://host/snap?user=a&password=***&x=1"},
        {"http://host:80/me@example", "http://host:80/me@example"},
        {"http://[::1]:80/a", "http://[::1]:80/a"},
        {},
    };
    check_all(vigil_secret_scrub, cases);
    assert_fails(vigil_error_prefix(vigil_error_new("hunter 2!"), "s3cr/t"), "***: ***");
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_are_read_as_people_write_them),
        cmocka_unit_test(amounts_have_units_and_no_guesses),
        cmocka_unit_test(a_text_file_is_utf8_and_within_its_limit),
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(secrets_are_hidden_raw_or_encoded),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
