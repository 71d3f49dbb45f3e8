#include "scene.h"

#include <glib/gstdio.h>
#include <unistd.h>
#include <vigil/harness.h>
#include <vigil/zones.h>

#define LEFT "[[0, 0], [0.5, 0], [0.5, 1], [0, 1]]"
#define TOP "[[0, 0], [100%, 0], [1, 10%], [0, 0.1]]"

static void zones_allow_and_masks_forbid(void **state) {
    VigilBlob *blob =
        zones_blob("{zones: {left: " LEFT ", notch: [[0.4, 0.5], [0.9, 0.5], [0.9, 1],"
                   " [0.7, 0.6], [0.4, 1]]}, masks: {clock: " TOP "}}");
    const VigilZones *zones = vigil_zones_of(blob);
    assert_true(vigil_zones_allow(zones, 0, 1));
    assert_false(vigil_zones_allow(zones, 0.2, 0.05));
    assert_false(vigil_zones_allow(zones, 0.7, 0.8));
    assert_string_equal(vigil_zones_name_at(zones, 0.45, 0.55), "left");
    assert_string_equal(vigil_zones_name_at(zones, 0.7, 0.55), "notch");
    assert_null(vigil_zones_name_at(zones, 0.7, 0.3));
    assert_float_equal(vigil_zones_bounds(zones).width, 0.9, 1e-9);
    assert_true(vigil_zones_allow(nullptr, 0.7, 0.3));
    vigil_blob_unref(blob);
}

static void zones_survive_as_bytes_alone(void **state) {
    VigilBlob *blob = zones_blob("{zones: {left: " LEFT "}, masks: {clock: " TOP "}}"), *sent;
    assert_ok(vigil_blob_copy(blob, &sent));
    vigil_blob_unref(blob);
    assert_string_equal(vigil_zones_name_at(vigil_zones_of(sent), 0.2, 0.5), "left");
    assert_false(vigil_zones_allow(vigil_zones_of(sent), 0.2, 0.05));
    vigil_blob_unref(sent);
}

static void directions_go_by_heading_or_size(void **state) {
    VigilBlob *blob = zones_blob("directions: {in: [[0, 0], [0.2, 1]], out: Up, on: nearer}");
    const VigilZones *zones = vigil_zones_of(blob);
    VigilBox from = {0.5, 0.5, 0.1, 0.03};
    assert_string_equal(vigil_zones_direction(zones, from, (VigilBox){0.5, 0.7, 0.15, 0.04}), "in");
    assert_string_equal(vigil_zones_direction(zones, from, (VigilBox){0.4, 0.3, 0.1, 0.03}), "out");
    assert_string_equal(vigil_zones_direction(zones, from, (VigilBox){0.48, 0.5, 0.14, 0.04}),
                        "on");
    assert_null(vigil_zones_direction(zones, from, (VigilBox){0.48, 0.5, 0.14, 0.03}));
    assert_null(vigil_zones_direction(zones, from, (VigilBox){0.5, 0.51, 0.1, 0.03}));
    assert_null(vigil_zones_direction(zones, from, (VigilBox){0.1, 0.5, 0.1, 0.03}));
    vigil_blob_unref(blob);
}

static VigilError *open_file(const char *path, VigilHarness **harness) {
    g_autofree char *options = g_strdup_printf("file: '%s'", path);
    return vigil_harness_new_named("zones", options, nullptr, harness);
}

static void mistakes_name_the_line_and_the_cause(void **state) {
    const char *const cases[][2] = {
        {"gate:\n  zones:\n    a: [[0, 0], [640, 0], [1, 1]]",
         "bad.yaml:3: '640' is not a fraction"},
        {"gate: {zones: {a: [[0, 0], [nan, 0], [1, 1]]}}", "'nan' is not a fraction"},
        {"gate: {zones: {a: [[0, 0], [1, 1]]}}", "'a' needs 3 to 1000 points"},
        {"gate: {zones: {a: [[0, 0], [0,5, 0,5], [1, 1]]}}", "a point is two numbers"},
        {"gate: {masks: {a: [[0, 0], [0.5, 0.5], [1, 1]]}}", "lie on one line"},
        {"gate: {masks: [" LEFT "]}", "needs a name"},
        {"gate: {mask: {a: " LEFT "}}", "masks"},
        {"gate: {directions: {in: north}}", "must be up, down"},
        {"gate: {directions: {in: [[0, 1], [0, 1]]}}", "ends where it begins"},
        {"gate: {directions: {unknown: up}}", "another name"},
        {"zones: {a: " LEFT "}", "belongs under a camera's name"},
        {"gate: {zones: {'${PATH}': " LEFT "}}", "not among the settings"},
        {"[gate]", "each camera's name"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = scratch_file("bad.yaml", cases[i][0]);
        VigilHarness *harness;
        assert_fails(open_file(path, &harness), cases[i][1]);
    }
}

static const char *zone_now(VigilHarness *harness) {
    assert_ok(vigil_harness_push(harness, vigil_harness_tuple(harness, 0)));
    VigilBlob *blob = vigil_harness_get(vigil_harness_pull(harness, nullptr), "zones")->blob;
    return vigil_zones_name_at(vigil_zones_of(blob), 0.2, 0.5);
}

/* Replaces the file, or removes it for nullptr, and waits until the stage must have noticed. */
static const char *zone_after(VigilHarness *harness, const char *path, const char *text) {
    assert_true(text ? g_file_set_contents(path, text, -1, nullptr) : g_remove(path) == 0);
    g_usleep(260000);
    return zone_now(harness);
}

static void the_file_is_reloaded_and_a_bad_one_changes_nothing(void **state) {
    g_autofree char *path = scratch_path("live.yaml");
    VigilHarness *harness;
    assert_ok(open_file(path, &harness));
    assert_null(zone_now(harness));
    assert_string_equal(zone_after(harness, path, "'*': {zones: {any: " LEFT "}}"), "any");
    const char *both = "'*': {zones: {any: " LEFT "}}\ntest: {zones: {own: " LEFT "}}";
    assert_string_equal(zone_after(harness, path, both), "own");
    assert_string_equal(zone_after(harness, path, "test: {zones: {own: [[0,"), "own");
    assert_string_equal(zone_after(harness, path, ""), "own");
    assert_string_equal(zone_after(harness, path, nullptr), "own");
    assert_null(zone_after(harness, path, "{}"));
    vigil_harness_free(harness);
}

static void assert_camera_has(const char *path, const char *camera, const char *expected) {
    g_autofree char *json = nullptr;
    assert_ok(vigil_zones_file_get(path, camera, &json));
    assert_string_equal(json, expected);
}

static void an_edit_keeps_other_cameras_and_odd_names(void **state) {
    const char *none = "{\"zones\": {}, \"masks\": {}, \"directions\": {}}";
    const char *yard = "{\"zones\": {}, \"masks\": {}, \"directions\": {\"out\": \"up\"}}";
    const char *gate =
        "{\"zones\": {\"${HOME} \\\"é\\\": #\": [[0.0, 0.25], [1.0, 0.0], [1.0, 1.0]]},"
        " \"masks\": {}, \"directions\": {\"in\": [[0.0, 0.0], [0.5, 1.0]]}}";
    g_autofree char *path = scratch_path("edited.yaml");
    assert_camera_has(path, "gate", none);
    assert_ok(vigil_zones_file_set(path, "yard", yard));
    assert_ok(vigil_zones_file_set(path, "zones", none));
    assert_ok(vigil_zones_file_set(path, "gate: 1", gate));
    assert_fails(vigil_zones_file_set(path, "yard", "{\"zones\": {\"a\": [[0, 2]]}}"), "3 to 1000");
    assert_fails(vigil_zones_file_set(path, "yard", "zones: {}"), "not JSON");
    assert_camera_has(path, "gate: 1", gate);
    assert_camera_has(path, "yard", yard);
    assert_camera_has(path, "zones", none);
}

static void an_edit_goes_through_a_link(void **state) {
    g_autofree char *path = scratch_path("real.yaml"), *link = scratch_path("link.yaml");
    assert_ok(vigil_zones_file_set(path, "gate", "{}"));
    assert_int_equal(symlink(path, link), 0);
    assert_ok(vigil_zones_file_set(link, "yard", "{}"));
    assert_true(g_file_test(link, G_FILE_TEST_IS_SYMLINK));
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zones_allow_and_masks_forbid),
        cmocka_unit_test(zones_survive_as_bytes_alone),
        cmocka_unit_test(directions_go_by_heading_or_size),
        cmocka_unit_test(mistakes_name_the_line_and_the_cause),
        cmocka_unit_test(the_file_is_reloaded_and_a_bad_one_changes_nothing),
        cmocka_unit_test(an_edit_goes_through_a_link),
        cmocka_unit_test(an_edit_keeps_other_cameras_and_odd_names),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
