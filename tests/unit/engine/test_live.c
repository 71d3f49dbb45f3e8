/* What the engine promises for sources that never end. */
#include "probes.h"

#include <string.h>

static void start(Rig *rig, const char *yaml, bool stalled) {
    assert_ok(rig_new(rig, yaml, 2));
    seen.stalled = stalled;
    assert_ok(vigil_pipeline_start(rig->pipeline));
}

static void stop(Rig *rig) {
    seen.stalled = false;
    vigil_pipeline_stop(rig->pipeline);
    assert_true(vigil_pipeline_wait(rig->pipeline, 60));
}

static bool logged(const char *name, const char *text) {
    g_autofree char *log = rig_log(name);
    return strstr(log, text);
}

static void stopping_closes_open_windows(void **unused) {
    Rig rig;
    start(&rig, "stages:\n  numbers: {cameras: a, lingers: true}\n  sum: {every: 100}\n  record:\n",
          false);
    WAIT_UNTIL(rig_counters(&rig, "sum").received == 3);
    assert_log("record/a", "");
    stop(&rig);
    assert_log("record/a", "6");
    rig_free(&rig);
}

static void time_moves_on_while_a_live_camera_is_silent(void **unused) {
    Rig rig;
    start(&rig,
          "stages:\n  numbers: {cameras: a, count: 1, live: true, lingers: true}\n  sum: {every: "
          "2}\n  record:\n",
          false);
    WAIT_UNTIL(logged("record/a", "1"));
    rig_free(&rig);
}

static void a_live_camera_sheds_but_never_what_was_admitted(void **unused) {
    Rig rig;
    start(&rig,
          "stages:\n  numbers: {cameras: a, count: 100000, interval: 5ms, live: true}\n"
          "  work: {stalls: true}\n  record:\n",
          true);
    WAIT_UNTIL(rig_counters(&rig, "numbers").shed >= 10);
    stop(&rig);
    assert_in_range(seen.most_blobs_alive, 1, 110); /* half a second's worth */
    assert_int_equal(rig_counters(&rig, "record").received, rig_counters(&rig, "numbers").emitted);
    rig_free(&rig);
}

static void a_hung_sink_holds_up_no_other(void **unused) {
    Rig rig;
    start(
        &rig,
        "stages:\n  numbers: {cameras: a, count: 200}\n  slow_record: {stalls: true}\n  record:\n",
        true);
    WAIT_UNTIL(rig_counters(&rig, "record").received == 200);
    assert_int_equal(seen.flushed, 0);
    stop(&rig);
    assert_int_equal(seen.flushed, 200);
    rig_free(&rig);
}

static void a_hung_sink_does_not_blind_a_live_camera(void **unused) {
    Rig rig;
    start(&rig,
          "memory: 30MB\nstages:\n  numbers: {cameras: a, count: 100000, bytes: 1MB, interval: "
          "2ms, live: true}\n"
          "  slow_record: {stalls: true}\n  record:\n",
          true);
    WAIT_UNTIL(rig_counters(&rig, "record").received >= 100);
    assert_true(rig_counters(&rig, "slow_record").failed > 0);
    assert_in_range(seen.most_blobs_alive, 1, 31);
    stop(&rig);
    rig_free(&rig);
}

#define CAMERA(name) "  " name ": {operator: numbers, cameras: " name ", lingers: true}\n"
#define SUMS(every) "  sum: {every: " every "}\n  slow_record:\n"

static void a_reload_restarts_only_what_changed(void **unused) {
    Rig rig;
    start(&rig, "stages:\n" CAMERA("a") CAMERA("b") SUMS("100"), false);
    WAIT_UNTIL(rig_counters(&rig, "sum").received == 6);

    assert_ok(rig_reload(&rig, "stages:\n" CAMERA("a") CAMERA("c") SUMS("100")));
    assert_log(nullptr, "slow_record/b: 6\n"); /* b has left; a's window is still open */
    WAIT_UNTIL(rig_counters(&rig, "sum").received == 9);

    assert_ok(rig_reload(&rig, "stages:\n" CAMERA("a") CAMERA("c") SUMS("50")));
    assert_log(nullptr, "slow_record/a: 6\nslow_record/b: 6\nslow_record/c: 6\n");
    stop(&rig);
    assert_int_equal(rig_counters(&rig, "sum").received, 0); /* no camera began again */
    rig_free(&rig);
}

#define STREAM "stages:\n  numbers: {cameras: a, count: 1000000, interval: 0.1ms}\n"

static void reloads_good_and_bad_lose_no_frame(void **unused) {
    Rig rig;
    start(&rig, STREAM "  work:\n  slow_record:\n", false);
    for (int i = 1; i <= 20; i++) {
        int flushed = seen.flushed;
        WAIT_UNTIL(seen.flushed > flushed);
        g_autofree char *yaml =
            g_strdup_printf(STREAM "  work: {delay: %d}\n  slow_record: {delay: %d}\n", i, i / 2);
        assert_ok(rig_reload(&rig, yaml));
        assert_fails(rig_reload(&rig, STREAM "  wrong:\n"), "no operator 'wrong'");
        assert_fails(rig_reload(&rig, STREAM "  record: {unopenable: true}\n"), "port is taken");
    }
    stop(&rig);
    g_autoptr(GString) all = g_string_new("1");
    for (int n = 2; n <= (int)rig_counters(&rig, "numbers").emitted; n++)
        g_string_append_printf(all, " %d", n);
    assert_log("slow_record/a", all->str);
    rig_free(&rig);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stopping_closes_open_windows),
        cmocka_unit_test(time_moves_on_while_a_live_camera_is_silent),
        cmocka_unit_test(a_live_camera_sheds_but_never_what_was_admitted),
        cmocka_unit_test(a_hung_sink_holds_up_no_other),
        cmocka_unit_test(a_hung_sink_does_not_blind_a_live_camera),
        cmocka_unit_test(a_reload_restarts_only_what_changed),
        cmocka_unit_test(reloads_good_and_bad_lose_no_frame),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
