#include <string.h>

#include "lists.h"

static void normalises_what_people_type(void **state) {
    const char *cases[][2] = {
        {"kt58 rxv", "KT58RXV"},
        {"51F-123.45", "51F12345"},
        {"А123ВС 77", "A123BC77"},
        {"а123вс", "A123BC"},
        {"ΙΚΥ-1234", "IKY1234"},
        {"MÜ·AB 12", "MUAB12"},
        {"MU\u0308 AB12", "MUAB12"},
        {"ＡＢ１２", "AB12"},
        {"AB\u00a012\u200b", "AB12"},
        {"29-MĐ1 234", "29MD1234"},
        {"I♥NY", "INY"},
        {"٤٢AB", "42AB"},
    };
    char plate[VIGIL_PLATE_SIZE];
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_true(vigil_plate_normalise(cases[i][0], plate));
        assert_string_equal(plate, cases[i][1]);
    }
}

static void refuses_what_is_no_plate(void **state) {
    const char *cases[] = {"", " - ", "Ж123", "京A12345", "AB\xff", "AB\xe2", "ABCDEFGH12345678"};
    char plate[VIGIL_PLATE_SIZE];
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_false(vigil_plate_normalise(cases[i], plate));
        assert_string_equal(plate, "");
    }
}

static void append_disguised(GString *text, char character, GRand *random) {
    static const char *const dividers[] = {"", "", " ", "-", "·", "\u00a0", "–"};
    static const char latin[] = "ABEKMHOPCTYX";
    const char *place = strchr(latin, character);
    const gunichar forms[] = {character, g_ascii_tolower(character), character + 0xFEE0,
                              place ? U"АВЕКМНОРСТУХ"[place - latin] : (gunichar)character,
                              place ? U"ΑΒΕΚΜΗΟΡCΤΥΧ"[place - latin] : (gunichar)character};
    g_string_append_unichar(text, forms[g_rand_int_range(random, 0, G_N_ELEMENTS(forms))]);
    g_string_append(text, dividers[g_rand_int_range(random, 0, G_N_ELEMENTS(dividers))]);
}

static void any_disguise_normalises_back_and_matches(void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 1000; round++) {
        char plate[VIGIL_PLATE_SIZE] = "", normal[VIGIL_PLATE_SIZE];
        g_autoptr(GString) text = g_string_new("plate\n");
        for (int i = 0; i < 7; i++) {
            plate[i] = (char)(i % 4 < 2 ? g_rand_int_range(random, 'A', 'Z' + 1)
                                        : g_rand_int_range(random, '0', '9' + 1));
            append_disguised(text, plate[i], random);
        }
        assert_true(vigil_plate_normalise(text->str + strlen("plate\n"), normal));
        assert_string_equal(normal, plate);
        g_autoptr(VigilWatchlist) list = parse_list(text->str, nullptr);
        assert_true(is_listed(list, plate, nullptr));
    }
}

static void any_bytes_give_a_stable_plate_or_none(void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 20000; round++) {
        char text[12] = "", plate[VIGIL_PLATE_SIZE], again[VIGIL_PLATE_SIZE];
        for (int i = g_rand_int_range(random, 0, sizeof text); i-- > 0;)
            text[i] = (char)g_rand_int_range(random, 1, round % 2 ? 256 : 128);
        if (!vigil_plate_normalise(text, plate))
            continue;
        assert_int_equal(strspn(plate, G_CSET_A_2_Z G_CSET_DIGITS), strlen(plate));
        assert_true(vigil_plate_normalise(plate, again));
        assert_string_equal(again, plate);
    }
}

static void readings_survive_their_text_form(void **state) {
    VigilReading readings[VIGIL_MAX_READINGS] = {{"AB12CD", 0.91}, {"A812CD", 0.00002}};
    char text[VIGIL_READINGS_TEXT_SIZE];
    assert_string_equal(vigil_readings_format(readings, 2, text), "AB12CD:0.91 A812CD:2e-05");
    assert_int_equal(vigil_readings_parse(text, readings), 2);
    assert_float_equal(readings[1].probability, 0.00002, 1e-9);
    assert_int_equal(vigil_readings_parse("A1:0.5 B2:7 C3:0.1", readings), 1);
    assert_int_equal(vigil_readings_parse("ABCDEFGH12345678:1", readings), 0);
    assert_int_equal(vigil_readings_parse(nullptr, readings), 0);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(normalises_what_people_type),
        cmocka_unit_test(refuses_what_is_no_plate),
        cmocka_unit_test(any_disguise_normalises_back_and_matches),
        cmocka_unit_test(any_bytes_give_a_stable_plate_or_none),
        cmocka_unit_test(readings_survive_their_text_form),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
