/* The outbox, under a sink such as a plugin would write. */
#include <glib.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <vigil/autoptr.h>
#include <vigil/harness.h>
#include <vigil/outbox.h>

#include "support.h"

static struct {
    GMutex lock;
    bool up;
    GString *taken; /* ids, each with a `+` if it had a picture */
    GString *log;
    char *folder;
} world;

typedef struct {
    VigilOutbox *outbox;
    const char *to;
    VigilOutboxOptions delivery;
} Sink;

static VigilError *deliver(void *data, VigilDelivery *delivery) {
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&world.lock);
    delivery->refused = world.up && !strcmp(delivery->id, "poison");
    if (!world.up || delivery->refused)
        return vigil_error_new("not taken");
    g_string_append_printf(world.taken, "%s%s ", delivery->id, delivery->picture ? "+" : "");
    return nullptr;
}

static VigilError *open_sink(void *state, VigilStage *stage, const char *camera) {
    Sink *self = state;
    VigilOutboxSpec spec = {&self->delivery, self->to, .deliver = deliver};
    VIGIL_TRY(vigil_outbox_picture_field(stage, "crop", &spec.picture));
    self->outbox = vigil_outbox_new(stage, &spec);
    return nullptr;
}

static void close_sink(void *state) {
    vigil_outbox_free(((Sink *)state)->outbox);
}

static const VigilOption options[] = {
    {VIGIL_OPTION_TEXT(Sink, to, "receiver")},
    VIGIL_OUTBOX_OPTIONS(Sink, delivery),
    {},
};

static const VigilOperator sink = {
    .name = "sink",
    VIGIL_OUTBOX_SINK,
    .state_size = sizeof(Sink),
    .options = options,
    .open = open_sink,
    .close = close_sink,
};

static void remember(VigilLogLevel level, const char *line, void *data) {
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&world.lock);
    g_string_append_printf(world.log, "%s\n", line);
}

static int set_up(void **state) {
    static int count;
    g_autofree char *name = g_strdup_printf("outbox-%d", count++);
    world.folder = scratch_path(name);
    world.up = false;
    world.taken = g_string_new(nullptr);
    world.log = g_string_new(nullptr);
    vigil_log_set_handler(remember, nullptr);
    return 0;
}

static int tear_down(void **state) {
    g_free(world.folder);
    g_string_free(world.taken, true);
    g_string_free(world.log, true);
    return 0;
}

static VigilHarness *start(const char *more) {
    g_autofree char *yaml = g_strdup_printf("{outbox: %s, %s}", world.folder, more);
    VigilHarness *harness;
    assert_ok(vigil_harness_new(&sink, yaml, "id text, crop blob", &harness));
    return harness;
}

static VigilError *push_with(VigilHarness *harness, const char *id, VigilBlob *picture) {
    VigilTuple *tuple = vigil_harness_tuple(harness, 0);
    vigil_tuple_set_text(tuple, vigil_harness_field(harness, "id"), id);
    vigil_tuple_set_blob(tuple, vigil_harness_field(harness, "crop"), picture);
    return vigil_harness_push(harness, tuple);
}

static void push(VigilHarness *harness, const char *ids) {
    g_auto(GStrv) each = g_strsplit(ids, " ", -1);
    for (char **id = each; *id; id++)
        assert_ok(push_with(harness, *id, nullptr));
}

static void switch_receiver(bool up) {
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&world.lock);
    world.up = up;
}

static bool said(const char *text) {
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&world.lock);
    return strstr(world.log->str, text);
}

/* Runs to the end with the receiver up. */
static void expect_delivered(VigilHarness *harness, const char *ids) {
    switch_receiver(true);
    assert_ok(vigil_harness_finish(harness));
    assert_string_equal(world.taken->str, ids);
}

static void leave_backlog(const char *ids) {
    g_autoptr(VigilHarness) harness = start("linger: 0");
    push(harness, ids);
    assert_ok(vigil_harness_finish(harness));
}

static int count_files() {
    g_autoptr(GDir) folder = g_dir_open(world.folder, 0, nullptr);
    int count = 0;
    while (g_dir_read_name(folder))
        count++;
    return count;
}

static void a_restart_delivers_its_backlog_first_and_leaves_no_file(void **state) {
    leave_backlog("a b");
    assert_true(said("2 undelivered, kept in"));
    VigilHarness *harness = start("linger: 60");
    push(harness, "c");
    expect_delivered(harness, "a b c ");
    vigil_harness_free(harness);
    assert_int_equal(count_files(), 0);
}

static void another_destination_leaves_a_backlog_alone(void **state) {
    leave_backlog("a");
    g_autoptr(VigilHarness) harness = start("to: elsewhere, linger: 60");
    push(harness, "b");
    expect_delivered(harness, "b ");
}

static void two_that_run_at_once_share_nothing_and_both_are_recovered(void **state) {
    VigilHarness *one = start("linger: 0");
    push(one, "a");
    leave_backlog("b");
    assert_true(said("1 undelivered") && !said("earlier run"));
    vigil_harness_free(one);
    switch_receiver(true);
    g_autoptr(VigilHarness) harness = start("linger: 60");
    assert_ok(vigil_harness_finish(harness));
    assert_true(!strcmp(world.taken->str, "a b ") || !strcmp(world.taken->str, "b a "));
}

static void a_deadline_holds_through_a_restart(void **state) {
    VigilHarness *first = start("deadline: 50ms");
    push(first, "late");
    vigil_harness_free(first);
    g_autoptr(VigilHarness) harness = start("linger: 60");
    assert_ok(vigil_harness_finish(harness));
    assert_true(said("dropped late, which is past its deadline"));
}

static void an_event_that_is_refused_lets_others_pass_and_is_kept(void **state) {
    g_autoptr(VigilHarness) harness = start("linger: 60");
    switch_receiver(true);
    push(harness, "a poison b");
    expect_delivered(harness, "a b ");
    assert_true(said("event poison is set aside") && said("1 undelivered, kept in"));
}

static void a_test_alert_fails_at_once_and_is_not_kept(void **state) {
    VigilHarness *harness = start("linger: 60");
    assert_fails(push_with(harness, "test-1", nullptr),
                 "the test alert was not delivered: not taken");
    expect_delivered(harness, "");
    vigil_harness_free(harness);
    assert_int_equal(count_files(), 0);
}

static void a_filling_outbox_gives_up_pictures_before_events(void **state) {
    g_autofree char *path = source_path("testdata/stills/near.jpg");
    VigilBlob *picture;
    assert_ok(vigil_blob_open(path, nullptr, &picture));
    g_autofree char *more =
        g_strdup_printf("linger: 60, outbox_size: %d", 3 * (int)vigil_blob_length(picture));
    g_autoptr(VigilHarness) harness = start(more);
    const char *ids[] = {"a", "b", "c", "d"};
    for (size_t i = 0; i < G_N_ELEMENTS(ids); i++)
        assert_ok(push_with(harness, ids[i], picture));
    vigil_blob_unref(picture);
    expect_delivered(harness, "a+ b c d ");
}

static void a_full_outbox_drops_its_oldest_and_says_so(void **state) {
    g_autoptr(VigilHarness) harness = start("linger: 60, outbox_size: 1kB");
    push(harness, "first second");
    for (int i = 0; i < 30; i++)
        push(harness, "more");
    push(harness, "last");
    switch_receiver(true);
    assert_ok(vigil_harness_finish(harness));
    assert_true(said("the outbox is full") && g_str_has_suffix(world.taken->str, "more last "));
    assert_null(strstr(world.taken->str, "second"));
}

/* A limit on the size of files fails writes as a full disk does. */
static void fill_disk(bool full) {
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = full ? 1 : limit.rlim_max;
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &limit);
}

static void alerts_go_on_in_order_while_the_disk_is_full(void **state) {
    g_autoptr(VigilHarness) harness = start("linger: 60");
    push(harness, "a");
    fill_disk(true);
    push(harness, "b c");
    switch_receiver(true);
    VigilError *error = vigil_harness_finish(harness);
    fill_disk(false);
    assert_ok(error);
    assert_string_equal(world.taken->str, "a b c ");
    assert_true(said("events wait in memory"));
}

static void what_waited_in_memory_is_saved_once_there_is_room(void **state) {
    fill_disk(true);
    VigilHarness *first = start("linger: 0");
    push(first, "a");
    VigilError *error = vigil_harness_finish(first);
    fill_disk(false);
    assert_fails(error, "1 undelivered and lost");
    vigil_harness_free(first);
    assert_true(said("on disk again"));
    g_autoptr(VigilHarness) harness = start("linger: 60");
    expect_delivered(harness, "a ");
}

static void a_damaged_file_is_set_aside(void **state) {
    leave_backlog("a");
    g_autoptr(GDir) folder = g_dir_open(world.folder, 0, nullptr);
    g_autofree char *path = g_build_filename(world.folder, g_dir_read_name(folder), nullptr);
    assert_true(g_file_set_contents(path, "not a database", -1, nullptr));
    g_autoptr(VigilHarness) harness = start("linger: 60");
    push(harness, "b");
    expect_delivered(harness, "b ");
    assert_true(said("set aside as .damaged"));
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_restart_delivers_its_backlog_first_and_leaves_no_file,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(another_destination_leaves_a_backlog_alone, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(two_that_run_at_once_share_nothing_and_both_are_recovered,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_deadline_holds_through_a_restart, set_up, tear_down),
        cmocka_unit_test_setup_teardown(an_event_that_is_refused_lets_others_pass_and_is_kept,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_test_alert_fails_at_once_and_is_not_kept, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_filling_outbox_gives_up_pictures_before_events, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_full_outbox_drops_its_oldest_and_says_so, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(alerts_go_on_in_order_while_the_disk_is_full, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(what_waited_in_memory_is_saved_once_there_is_room, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_damaged_file_is_set_aside, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
