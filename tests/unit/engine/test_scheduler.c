/* What the engine promises for finite sources. */
#include "probes.h"

static void blob_bytes_are_never_copied(void **unused) {
    rig_run("stages:\n"
            "  numbers: {cameras: a, count: 4, bytes: 1MB}\n"
            "  work: {copies: 2, fail: 4}\n"
            "  left: {operator: slow_record, from: [work, work.odd, work.errors]}\n"
            "  right: {operator: record, from: numbers}\n",
            4);
    assert_log("left/a", "1 1 2 2 3 3 4");
    assert_log("right/a", "1 2 3 4");
    assert_int_equal(seen.blobs_copied, 0);
}

static void ticks_flow_past_discards_and_end_with_the_input(void **unused) {
    rig_run("stages:\n  numbers: {cameras: [a, b], count: 4}\n"
            "  work: {drop: 2, delay: 3000}\n  record: {ticks: true}\n",
            8);
    assert_log("record/a", "1 @1 @2 3 @3 @4 @end");
    assert_log("record/b", "1 @1 @2 3 @3 @4 @end");
    assert_log("record/finished", "yes");
}

static void a_hold_keeps_ticks_behind_the_held_tuples(void **unused) {
    rig_run(
        "stages:\n  numbers: {cameras: a, count: 5}\n  sum:\n  work:\n  record: {ticks: true}\n",
        2);
    assert_log("record/a", "@0 @0 6 @3 @3 @3 9 @end");
}

static void keep_json(void *lines, const VigilTuple *tuple) {
    g_ptr_array_add(lines, vigil_tuple_json(tuple, nullptr, 0));
}

static void failures_and_discards_are_counted_and_the_run_goes_on(void **unused) {
    Rig rig;
    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    assert_ok(rig_new(&rig,
                      "stages:\n  broken: {operator: numbers, cameras: b, count: 1, fails: true}\n"
                      "  numbers: {cameras: a, count: 6}\n  work: {fail: 5, drop: 3}\n  record:\n",
                      2));
    assert_ok(vigil_pipeline_listen(rig.pipeline, "work.errors", keep_json, errors));
    assert_ok(vigil_pipeline_start(rig.pipeline));
    assert_true(vigil_pipeline_wait(rig.pipeline, -1));

    VigilStageStatus work = rig_counters(&rig, "work");
    assert_int_equal(work.received, 7);
    assert_int_equal(work.emitted, 4);
    assert_int_equal(work.discarded, 2);
    assert_int_equal(work.failed, 1);
    assert_int_equal(rig_counters(&rig, "broken").failed, 1);
    assert_log("record/a", "1 2 4");
    assert_int_equal(errors->len, 1);
    assert_string_equal(errors->pdata[0],
                        "{\"camera\":\"a\",\"time\":\"1970-01-01T00:00:05.000000Z\","
                        "\"time_zone\":\"Asia/Tokyo\",\"camera_latitude\":35.5,"
                        "\"camera_longitude\":139.5,\"n\":5,\"error\":\"5 is unlucky\"}");
    rig_free(&rig);
}

static void files_wait_within_the_byte_budget(void **unused) {
    rig_run("memory: 3500kB\nstages:\n  numbers: {cameras: a, count: 100, bytes: 1MB}\n"
            "  slow_record: {delay: 5000}\n",
            8);
    assert_int_equal(seen.flushed, 100);
    assert_in_range(seen.most_blobs_alive, 1, 4); /* three admitted, and one at the door */
}

static void a_frame_larger_than_the_budget_still_passes(void **unused) {
    rig_run("memory: 1kB\nstages:\n  numbers: {cameras: [a, b], bytes: 1MB}\n  record:\n", 2);
    assert_log("record/b", "1 2 3");
}

static void done_comes_in_order_and_only_after_the_flush(void **unused) {
    rig_run("stages:\n  numbers: {cameras: a, count: 300, acknowledges: true}\n"
            "  work: {delay: 500}\n  slow_record: {delay: 500}\n",
            4);
    assert_int_equal(seen.acknowledged, 300);
    assert_int_equal(seen.acknowledged_early, 0);
}

static void many_finite_sources_take_turns(void **unused) {
    g_autoptr(GString) yaml = g_string_new("stages:\n");
    for (int i = 0; i < 100; i++)
        g_string_append_printf(
            yaml, "  s%d: {operator: numbers, cameras: c%d, count: 1, batch: true}\n", i, i);
    g_string_append(yaml, "  slow_record: {delay: 2000}\n");
    rig_run(yaml->str, 2);
    assert_int_equal(seen.flushed, 100);
    assert_in_range(seen.most_blobs_alive, 1, 4);
}

static void a_stage_that_does_not_open_stops_the_start(void **unused) {
    Rig rig;
    assert_ok(rig_new(
        &rig, "stages:\n  numbers: {cameras: a}\n  slow_record:\n  record: {unopenable: true}\n",
        2));
    assert_fails(vigil_pipeline_start(rig.pipeline), "record: the port is taken");
    rig_free(&rig);
    assert_log(nullptr, "");
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blob_bytes_are_never_copied),
        cmocka_unit_test(ticks_flow_past_discards_and_end_with_the_input),
        cmocka_unit_test(a_hold_keeps_ticks_behind_the_held_tuples),
        cmocka_unit_test(failures_and_discards_are_counted_and_the_run_goes_on),
        cmocka_unit_test(files_wait_within_the_byte_budget),
        cmocka_unit_test(a_frame_larger_than_the_budget_still_passes),
        cmocka_unit_test(done_comes_in_order_and_only_after_the_flush),
        cmocka_unit_test(many_finite_sources_take_turns),
        cmocka_unit_test(a_stage_that_does_not_open_stops_the_start),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
