#include "support.h"

#include <stdatomic.h>
#include <vigil/app.h>

enum { PUSHES = 500 };

typedef struct {
    VigilRegistry *registry;
    VigilPipeline *pipeline;
    VigilApp *app;
    atomic_int released;
    int received, copied, out_of_order;
    VigilTime latest[2];
} Program;

static const char buffer[] = "pixels";

static void receive(void *data, const VigilTuple *tuple) {
    Program *program = data;
    const uint8_t *bytes = nullptr;
    vigil_error_free(
        vigil_blob_bytes(vigil_tuple_blob(tuple, vigil_app_field(program->app, "frame")), &bytes));
    VigilTime *latest = &program->latest[*vigil_tuple_text(tuple, VIGIL_FIELD_CAMERA) == 'b'];
    program->received++;
    program->copied += bytes != (const uint8_t *)buffer;
    program->out_of_order += vigil_tuple_time(tuple, VIGIL_FIELD_TIME) != ++*latest;
}

static int load(void **state) {
    Program *program = *state = g_new0(Program, 1);
    VigilNode *config = nullptr;
    assert_ok(vigil_registry_new(&program->registry));
    assert_ok(vigil_node_parse("app", "stages: {app: , filter: {where: blob_length(frame) > 0}}",
                               nullptr, &config));
    assert_ok(vigil_pipeline_new(program->registry, config, nullptr, &program->pipeline));
    assert_ok(vigil_app_find(program->pipeline, "app", &program->app));
    assert_ok(vigil_pipeline_listen(program->pipeline, "filter", receive, program));
    return 0;
}

static int unload(void **state) {
    Program *program = *state;
    vigil_pipeline_free(program->pipeline);
    vigil_registry_free(program->registry);
    g_free(program);
    return 0;
}

static void release(void *program) {
    ((Program *)program)->released++;
}

static VigilError *push(Program *program, const char *camera, VigilTime time) {
    VigilTuple *tuple = nullptr;
    VIGIL_TRY(vigil_app_tuple(program->app, camera, time, &tuple));
    VigilBlob *blob = vigil_blob_wrap(VIGIL_MEDIA_BINARY, buffer, sizeof buffer, release, program);
    vigil_tuple_set_blob(tuple, vigil_app_field(program->app, "frame"), blob);
    vigil_blob_unref(blob);
    return vigil_app_push(program->app, tuple);
}

static VigilError *push_many(Program *program, const char *camera, int count) {
    for (int i = 1; i <= count; i++)
        VIGIL_TRY(push(program, camera, i));
    return nullptr;
}

static void *push_other_camera(void *program) {
    return push_many(program, "b", PUSHES);
}

static void buffers_arrive_uncopied_in_order_and_are_released(void **state) {
    Program *program = *state;
    assert_ok(vigil_pipeline_start(program->pipeline));
    GThread *other = g_thread_new("other", push_other_camera, program);
    assert_ok(push_many(program, "a", PUSHES));
    assert_ok(g_thread_join(other));
    vigil_app_end(program->app);
    assert_true(vigil_pipeline_wait(program->pipeline, 60));
    assert_int_equal(program->received, 2 * PUSHES);
    assert_int_equal(program->released, 2 * PUSHES);
    assert_int_equal(program->copied, 0);
    assert_int_equal(program->out_of_order, 0);
}

static void *push_until_refused(void *program) {
    return push_many(program, "b", INT_MAX - 1);
}

static void stopping_frees_a_thread_that_pushes(void **state) {
    Program *program = *state;
    assert_ok(vigil_pipeline_start(program->pipeline));
    GThread *other = g_thread_new("other", push_until_refused, program);
    assert_ok(push_many(program, "a", PUSHES));
    vigil_pipeline_stop(program->pipeline);
    assert_fails(g_thread_join(other), "has ended");
    assert_true(vigil_pipeline_wait(program->pipeline, 60));
}

static void misuse_is_an_error(void **state) {
    Program *program = *state;
    VigilApp *none;
    assert_fails(vigil_app_find(program->pipeline, "filter", &none), "no stage 'filter'");
    assert_fails(push(program, "a", 1), "not been started");
    assert_ok(vigil_pipeline_start(program->pipeline));
    assert_fails(push(program, "", 1), "needs an id");
    VigilSchema *foreign = vigil_schema_new();
    assert_fails(vigil_app_push(program->app, vigil_tuple_new(foreign)), "not from this stage");
    vigil_schema_unref(foreign);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(buffers_arrive_uncopied_in_order_and_are_released, load,
                                        unload),
        cmocka_unit_test_setup_teardown(stopping_frees_a_thread_that_pushes, load, unload),
        cmocka_unit_test_setup_teardown(misuse_is_an_error, load, unload),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
