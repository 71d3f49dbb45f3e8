/* Seeded random graphs, with failures and tight budgets, give the same output at any thread count,
 * and neither deadlock nor leak. */
#include "probes.h"

#include <string.h>

enum { GRAPHS = 60 };

static void append_inputs(GString *yaml, GRand *random, const GPtrArray *streams) {
    int first = g_rand_int_range(random, 0, (int)streams->len);
    int second = g_rand_int_range(random, 0, (int)streams->len);
    g_string_append_printf(yaml, "from: [%s", (char *)streams->pdata[first]);
    if (second != first && g_rand_boolean(random))
        g_string_append_printf(yaml, ", %s", (char *)streams->pdata[second]);
    g_string_append(yaml, "]}\n");
}

static char *random_graph(guint32 seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
#define UP_TO(most) g_rand_int_range(random, 0, (most) + 1)
    g_autoptr(GPtrArray) streams = g_ptr_array_new_with_free_func(g_free);
    GString *yaml = g_string_new(nullptr);
    g_string_printf(yaml, "memory: %s\nstages:\n", UP_TO(2) ? "256MB" : "20kB");
    for (int i = UP_TO(2); i >= 0; i--) {
        g_string_append_printf(
            yaml, "  n%d: {operator: numbers, cameras: [a%d, b%d], count: %d, fails: %d}\n", i, i,
            i, 10 + UP_TO(50), !UP_TO(3));
        g_ptr_array_add(streams, g_strdup_printf("n%d", i));
    }
    for (int i = UP_TO(8); i >= 0; i--) {
        const char *op = (const char *[]){"work", "work", "sum", "slow_sum"}[UP_TO(3)];
        g_string_append_printf(
            yaml, "  s%d: {operator: %s, drop: %d, fail: %d, copies: %d, every: %d, delay: %d, ", i,
            op, 3 * UP_TO(2), 7 * UP_TO(1), 1 + UP_TO(1), 1 + UP_TO(4), 200 * UP_TO(1));
        append_inputs(yaml, random, streams);
        g_ptr_array_add(streams, g_strdup_printf("s%d", i));
        if (strcmp(op, "work") == 0)
            g_ptr_array_add(streams, g_strdup_printf("s%d.%s", i, UP_TO(1) ? "odd" : "errors"));
    }
    for (int i = 1 + UP_TO(3); i >= 0; i--) {
        g_string_append_printf(yaml, "  r%d: {operator: %srecord, ticks: true, ", i,
                               UP_TO(1) ? "slow_" : "");
        append_inputs(yaml, random, streams);
    }
    return g_string_free(yaml, false);
}

static void output_does_not_depend_on_the_threads(void **unused) {
    for (guint32 seed = 1; seed <= GRAPHS; seed++) {
        g_autofree char *yaml = random_graph(seed);
        rig_run(yaml, 1);
        g_autofree char *expected = rig_log(nullptr);
        assert_non_null(strstr(expected, "@end"));
        for (int threads = 2; threads <= 8; threads *= 4) {
            rig_run(yaml, threads);
            g_autofree char *log = rig_log(nullptr);
            if (strcmp(log, expected) != 0)
                fail_msg("seed %u differs on %d threads:\n%s", seed, threads, yaml);
            assert_int_equal(seen.blobs_copied, 0);
        }
    }
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(output_does_not_depend_on_the_threads)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
