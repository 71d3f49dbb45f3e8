#include "readings.h"
#include "region.h"
#include "support.h"

#include <math.h>

constexpr int STEPS = 5;

static const char symbols[] = "_AB"; /* the blank and two letters */

static int class_of(char symbol) {
    return symbol == '_' ? 0 : ctc_class(symbol);
}

/* The definition: the sum over every path that collapses to the text. */
static double exact_probability(float steps[STEPS][CTC_CLASSES], const char *text) {
    double total = 0;
    for (int path = 0; path < (int)pow(3, STEPS); path++) {
        char collapsed[STEPS + 1] = "";
        char last = '_';
        double probability = 1;
        for (int step = 0, rest = path; step < STEPS; step++, rest /= 3) {
            const char symbol = symbols[rest % 3];
            probability *= steps[step][class_of(symbol)];
            if (symbol != '_' && symbol != last)
                collapsed[strlen(collapsed)] = symbol;
            last = symbol;
        }
        total += g_str_equal(collapsed, text) ? probability : 0;
    }
    return total;
}

static void beam_search_agrees_with_summing_every_path(void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 50; trial++) {
        float steps[STEPS][CTC_CLASSES] = {};
        for (int step = 0; step < STEPS; step++) {
            const int first = g_rand_int_range(random, 0, 3);
            const float most = (float)g_rand_double_range(random, 0.5, 0.95);
            for (int i = 0; i < 3; i++)
                steps[step][class_of(symbols[i])] = i == first ? most : (1 - most) / 2;
        }
        VigilReading texts[CTC_BEAM];
        assert_true(ctc_decode(steps[0], STEPS, texts) >= 3);
        for (int i = 0; i < 3; i++)
            assert_float_equal(texts[i].probability, exact_probability(steps, texts[i].text), 2e-3);
        assert_true(texts[0].probability >= texts[1].probability);
    }
}

static void text_too_long_for_a_plate_gives_no_reading(void **state) {
    float steps[VIGIL_PLATE_SIZE][CTC_CLASSES] = {};
    for (int step = 0; step < VIGIL_PLATE_SIZE; step++)
        steps[step][step + 1] = 1;
    VigilReading texts[CTC_BEAM];
    assert_int_equal(ctc_decode(steps[0], VIGIL_PLATE_SIZE - 1, texts), 1);
    assert_string_equal(texts[0].text, "0123456789ABCDE");
    assert_int_equal(ctc_decode(steps[0], VIGIL_PLATE_SIZE, texts), 0);
}

static void spellings_of_one_plate_pool_their_probability(void **state) {
    Readings readings = {{{"A8C", 0.4}, {"AB0", 0.3}, {"ABO", 0.2}, {"A", 0.1}}, 4};
    readings_merge(&readings, nullptr);
    assert_int_equal(readings.count, 2);
    assert_string_equal(readings.items[0].text, "AB0");
    assert_float_equal(readings.items[0].probability, 0.5, 1e-6);
}

static void check_hint(const char *region, VigilReading best, VigilReading next,
                       const char *wanted) {
    g_autoptr(GRegex) format = nullptr;
    assert_ok(region_format(region, &format));
    Readings readings = {{best, next}, 2};
    readings_merge(&readings, format);
    assert_string_equal(readings.items[0].text, wanted);
}

static void a_region_settles_only_doubtful_look_alikes(void **state) {
    check_hint("GB", (VigilReading){"0X12ABC", 0.8}, (VigilReading){"OX12ABC", 0.2}, "OX12ABC");
    check_hint("br", (VigilReading){"ABCI234", 0.7}, (VigilReading){"ABC1234", 0.3}, "ABC1234");
    check_hint(nullptr, (VigilReading){"0X12ABC", 0.8}, (VigilReading){"OX12ABC", 0.2}, "0X12ABC");
    check_hint("gb", (VigilReading){"0X12ABC", 0.998}, (VigilReading){"OX12ABC", 0.002}, "0X12ABC");
    check_hint("gb", (VigilReading){"8X12ABC", 0.6}, (VigilReading){"BX12ABC", 0.4}, "8X12ABC");
}

static void every_offered_region_has_a_format(void **state) {
    GRegex *format = nullptr;
    VigilError *error = region_format("atlantis", &format);
    g_auto(GStrv) codes = g_strsplit(strstr(vigil_error_message(error), "from ") + 5, ", ", -1);
    assert_fails(error, "unknown region 'atlantis'");
    assert_true(g_strv_length(codes) > 20);
    for (char **code = codes; *code; code++) {
        assert_ok(region_format(*code, &format));
        assert_non_null(format);
        g_regex_unref(format);
    }
}

static void calibration_keeps_the_order_and_the_total(void **state) {
    Readings readings = {{{"AB1", 0.9}, {"A81", 0.075}, {"AB7", 0.025}}, 3};
    readings_calibrate(&readings, (Calibration){0.5, 0}, 0.8);
    assert_float_equal(readings.items[0].probability, 0.75 * 0.8, 1e-6);
    assert_float_equal(readings.items[1].probability, 0.75 * 0.25 * 0.8, 1e-6);
    assert_float_equal(readings.items[2].probability, 0.25 * 0.25 * 0.8, 1e-6);
}

static void two_fair_readings_outvote_one(void **state) {
    const Readings each[] = {{{{"A8C", 0.6}, {"ABC", 0.3}}, 2}, {{{"ABC", 0.9}}, 1}, {.count = 0}};
    const Readings mean = readings_average(each, 3, nullptr);
    assert_string_equal(mean.items[0].text, "ABC");
    assert_float_equal(mean.items[0].probability, 0.4, 1e-6);
    assert_float_equal(mean.items[1].probability, 0.2, 1e-6);
}

static void a_doubtful_box_needs_a_sure_reading(void **state) {
    const Readings fair = {{{"STOP", 0.6}}, 1};
    const Readings sure = {{{"AB12CDE", 0.95}}, 1};
    assert_true(readings_convince(&fair, 0.3, 0.9));
    assert_false(readings_convince(&fair, 0.3, 0.5));
    assert_true(readings_convince(&sure, 0.3, 0.5));
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(beam_search_agrees_with_summing_every_path),
        cmocka_unit_test(text_too_long_for_a_plate_gives_no_reading),
        cmocka_unit_test(spellings_of_one_plate_pool_their_probability),
        cmocka_unit_test(a_region_settles_only_doubtful_look_alikes),
        cmocka_unit_test(every_offered_region_has_a_format),
        cmocka_unit_test(calibration_keeps_the_order_and_the_total),
        cmocka_unit_test(two_fair_readings_outvote_one),
        cmocka_unit_test(a_doubtful_box_needs_a_sure_reading),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
