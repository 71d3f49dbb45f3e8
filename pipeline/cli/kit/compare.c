#include "kit/compare.h"

#include <math.h>
#include <string.h>
#include <vigil/text.h>

enum {
    MAX_FILE_BYTES = 256 << 20,
    LOOK_AHEAD = 64, /* how long a run of missing or extra tuples is still told from changed ones */
};

typedef struct {
    json_t *values;
    int line;
} Expected;

static void clear_expected(void *expected) {
    json_decref(((Expected *)expected)->values);
}

static VigilError *load_expected(const char *path, GArray *all) {
    g_autofree char *text = nullptr;
    VIGIL_TRY(vigil_text_load(path, MAX_FILE_BYTES, &text, &(size_t){}));
    const char *line_end = strchr(text, '\n') ? "\n" : "\r";
    char *rest = text;
    for (int line = 1; rest; line++) {
        const char *json = g_strstrip(strsep(&rest, line_end));
        if (!*json)
            continue;
        json_error_t failure;
        Expected expected = {json_loads(json, JSON_REJECT_DUPLICATES, &failure), line};
        g_array_append_val(all, expected);
        if (!json_is_object(expected.values))
            return vigil_error_new("%s:%d: each line must be a JSON object%s%s", path, line,
                                   expected.values ? "" : ": ",
                                   expected.values ? "" : failure.text);
    }
    return nullptr;
}

static char *json_text(const json_t *value) {
    return value ? json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15))
                 : g_strdup("no such field");
}

static bool read_time(const json_t *value, VigilTime *time) {
    VigilError *error = vigil_time_parse(json_string_value(value), nullptr, time);
    bool is_time = !error;
    vigil_error_free(error);
    return is_time;
}

/* A time may be expected in any spelling. Text that only looks like one must be equal. */
static bool times_agree(const json_t *expected, const json_t *actual, double tolerance) {
    VigilTime want, got;
    char written[VIGIL_TIME_TEXT_SIZE];
    return read_time(expected, &want) && read_time(actual, &got) &&
           g_str_equal(vigil_time_format(got, written), json_string_value(actual)) &&
           fabs((double)(want - got)) <= tolerance * VIGIL_SECOND;
}

static double box_edge(const json_t *box, size_t edge) {
    return json_number_value(json_array_get(box, edge)) +
           (edge >= 2 ? json_number_value(json_array_get(box, edge - 2)) : 0);
}

static bool values_agree(const json_t *a, const json_t *b, double tolerance) {
    if (json_equal(a, b))
        return true;
    if (json_is_integer(a) && json_is_integer(b) && tolerance < 1)
        return false; /* as doubles, large ones would seem equal */
    if (json_is_number(a) && json_is_number(b))
        return fabs(json_number_value(a) - json_number_value(b)) <= tolerance;
    if (json_array_size(a) == 4 && json_array_size(b) == 4) {
        size_t edge = 0;
        while (edge < 4 && fabs(box_edge(a, edge) - box_edge(b, edge)) <= tolerance)
            edge++;
        return edge == 4;
    }
    return json_is_string(a) && json_is_string(b) && times_agree(a, b, tolerance);
}

static bool field_agrees(const Case *test, const Expected *expected, const Result *actual,
                         const char *field, GPtrArray *problems) {
    const json_t *want = json_object_get(expected->values, field);
    const json_t *got = json_object_get(actual->values, field);
    if (values_agree(want, got, case_tolerance(test, field)))
        return true;
    if (problems) {
        g_autofree char *wanted = json_text(want), *found = json_text(got);
        g_ptr_array_add(problems, g_strdup_printf("%s:%d: %s: %s: expected %s, actual %s",
                                                  test->expected_path, expected->line,
                                                  actual->frame, field, wanted, found));
    }
    return false;
}

/* `problems` may be nullptr. */
static bool tuples_agree(const Case *test, const Expected *expected, const Result *actual,
                         GPtrArray *problems) {
    bool agree = true;
    const char *field;
    json_t *value;
    json_object_foreach(actual->values, field, value) {
        agree &= field_agrees(test, expected, actual, field, problems);
    }
    json_object_foreach(expected->values, field, value) {
        if (!json_object_get(actual->values, field))
            agree &= field_agrees(test, expected, actual, field, problems);
    }
    return agree;
}

/* What is still to be compared. */
typedef struct {
    const Expected *expected;
    const Result *actual;
    int expected_count, actual_count;
} Rest;

/* Whether the longer side has, a little further on, the tuple that is next on the other. */
static bool agrees_later(const Case *test, Rest rest) {
    int surplus = rest.actual_count - rest.expected_count;
    if (tuples_agree(test, rest.expected, rest.actual, nullptr))
        return false;
    for (int skip = 1; skip <= MIN(abs(surplus), LOOK_AHEAD); skip++)
        if (tuples_agree(test, rest.expected + (surplus < 0 ? skip : 0),
                         rest.actual + (surplus > 0 ? skip : 0), nullptr))
            return true;
    return false;
}

static void compare_all(const Case *test, Rest rest, GPtrArray *problems) {
    while (rest.expected_count || rest.actual_count) {
        bool paired = rest.expected_count && rest.actual_count && !agrees_later(test, rest);
        bool extra = !paired && rest.actual_count > rest.expected_count;
        bool missing = !paired && !extra;
        if (paired) {
            tuples_agree(test, rest.expected, rest.actual, problems);
        } else if (extra) {
            g_autofree char *json = json_text(rest.actual->values);
            g_ptr_array_add(problems,
                            g_strdup_printf("%s: not expected: %s", rest.actual->frame, json));
        } else {
            g_autofree char *json = json_text(rest.expected->values);
            g_ptr_array_add(problems, g_strdup_printf("%s:%d: missing: %s", test->expected_path,
                                                      rest.expected->line, json));
        }
        if (!extra) {
            rest.expected++;
            rest.expected_count--;
        }
        if (!missing) {
            rest.actual++;
            rest.actual_count--;
        }
    }
}

VigilError *expected_compare(const Case *test, const GArray *results, GPtrArray *problems) {
    if (!g_file_test(test->expected_path, G_FILE_TEST_EXISTS)) {
        g_ptr_array_add(problems, g_strdup_printf("%s does not exist; --update writes it",
                                                  test->expected_path));
        return nullptr;
    }
    g_autoptr(GArray) expected = g_array_new(false, false, sizeof(Expected));
    g_array_set_clear_func(expected, clear_expected);
    VIGIL_TRY(load_expected(test->expected_path, expected));
    compare_all(test,
                (Rest){(Expected *)expected->data, (Result *)results->data, (int)expected->len,
                       (int)results->len},
                problems);
    return nullptr;
}

VigilError *expected_write(const Case *test, const GArray *results) {
    g_autoptr(GString) text = g_string_new(nullptr);
    for (guint i = 0; i < results->len; i++) {
        g_autofree char *json = json_text(g_array_index(results, Result, i).values);
        g_string_append_printf(text, "%s\n", json);
    }
    g_autoptr(GError) failure = nullptr;
    if (!g_file_set_contents(test->expected_path, text->str, (gssize)text->len, &failure))
        return vigil_error_new("%s: %s", test->expected_path, failure->message);
    return nullptr;
}
