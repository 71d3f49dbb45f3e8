/* Files from real cameras and encoders. */
#include "pictures.h"

#include <string.h>

static char *samples_folder() {
    char *folder = source_path("../shared/data/jpeg");
    if (g_file_test(folder, G_FILE_TEST_IS_DIR))
        return folder;
    g_free(folder);
    print_message("../shared/data/jpeg is absent\n");
    skip();
    return nullptr;
}

static VigilBlob *sample(const char *name) {
    g_autofree char *folder = samples_folder();
    g_autofree char *path = g_build_filename(folder, name, nullptr);
    VigilBlob *frame = nullptr;
    assert_ok(vigil_blob_open(path, nullptr, &frame));
    return frame;
}

/* Each way through the decoder against the plainest: all of the picture, at full size. */
static void check_decoding(const char *name, VigilPixelFormat format, GRand *random) {
    g_autoptr(VigilBlob) frame = sample(name), fresh = sample(name), full = nullptr;
    assert_ok(vigil_frame_crop(frame, &(VigilView){format}, &full));
    VigilView part = {format, random_view(random, frame, format).region};
    if (difference(view_of(fresh, part), view_of(full, part)) != 0)
        fail_msg("%s: a part differs from the whole", name);
    VigilView small = {format, .width = MAX(1, view_of(full, (VigilView){format}).width / 24)};
    if (difference(view_of(fresh, small), view_of(full, small)) > 8)
        fail_msg("%s: a small view differs from the whole", name);
}

static void every_encoding_decodes(void **state) {
    g_autofree char *folder = samples_folder();
    g_autoptr(GDir) files = g_dir_open(folder, 0, nullptr);
    int count = 0;
    for (const char *name; (name = g_dir_read_name(files));) {
        if (!strcasestr(name, ".jpg") || strcmp(name, "testorig12.jpg") == 0)
            continue;
        g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(name));
        check_decoding(name, VIGIL_LUMA, random);
        check_decoding(name, VIGIL_RGB, random);
        g_autoptr(VigilBlob) frame = sample(name);
        if (!strstr(name, "cmyk"))
            assert_eighth_as_libjpeg(frame);
        count++;
    }
    assert_int_equal(count, 44);
}

static void twelve_bits_are_refused(void **state) {
    g_autoptr(VigilBlob) frame = sample("testorig12.jpg");
    VigilImage image;
    assert_fails(vigil_frame_view(frame, &(VigilView){}, &image), "12 bits");
}

static void every_portrait_stands_upright(void **state) {
    g_autoptr(VigilBlob) upright = sample("Portrait_1.jpg");
    const VigilView views[] = {{.width = 100}, {VIGIL_RGB, {100, 1300, 300, 200}}};
    for (int orientation = 0; orientation <= 8; orientation++) {
        g_autofree char *name = g_strdup_printf("Portrait_%d.jpg", orientation);
        g_autoptr(VigilBlob) frame = sample(name);
        for (size_t i = 0; i < G_N_ELEMENTS(views); i++)
            assert_true(difference(view_of(frame, views[i]), view_of(upright, views[i])) < 4);
    }
}

static void a_webcam_frame_gets_its_tables(void **state) {
    g_autoptr(VigilBlob) frame = sample("mjpeg.jpg"), whole = nullptr, again = nullptr;
    assert_ok(vigil_frame_jpeg(frame, &whole));
    assert_ok(vigil_frame_jpeg(whole, &again));
    assert_ptr_not_equal(whole, frame);
    assert_ptr_equal(again, whole);
    VigilView colour = {VIGIL_RGB};
    assert_true(difference(view_of(frame, colour), view_of(whole, colour)) == 0);
    uint64_t digests[2];
    assert_ok(vigil_frame_digest(frame, &digests[0]));
    assert_ok(vigil_frame_digest(whole, &digests[1]));
    assert_int_equal(digests[0], digests[1]);
}

static void inks_become_colours(void **state) {
    g_autoptr(VigilBlob) inks = sample("jpg-cmyk-1.jpg"), colours = sample("jpg-progressive.jpg");
    VigilView view = {VIGIL_RGB, .width = 4};
    assert_true(difference(view_of(inks, view), view_of(colours, view)) < 30);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_encoding_decodes),
        cmocka_unit_test(twelve_bits_are_refused),
        cmocka_unit_test(every_portrait_stands_upright),
        cmocka_unit_test(a_webcam_frame_gets_its_tables),
        cmocka_unit_test(inks_become_colours),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
