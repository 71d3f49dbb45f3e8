#include "pictures.h"

#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

enum { SIDE = 96 };

static VigilError *try_view(VigilBlob *frame, VigilView view) {
    VigilImage image;
    return vigil_frame_view(frame, &view, &image);
}

/* Grey noise; with `scans`, progressive with one coefficient a scan. */
static VigilBlob *encoded(bool arithmetic, int restart_rows, int scans) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct codec = {.err = jpeg_std_error(&errors)};
    unsigned char *bytes = nullptr;
    unsigned long length = 0;
    jpeg_create_compress(&codec);
    jpeg_mem_dest(&codec, &bytes, &length);
    codec.image_width = codec.image_height = SIDE;
    codec.input_components = 1;
    codec.in_color_space = JCS_GRAYSCALE;
    jpeg_set_defaults(&codec);
    jpeg_set_quality(&codec, restart_rows ? 100 : 75, TRUE); /* at 100, blocks have no end code */
    codec.optimize_coding = restart_rows > 0;
    codec.arith_code = arithmetic;
    codec.restart_in_rows = restart_rows;
    jpeg_scan_info script[2 * DCTSIZE2];
    for (int i = 0; i < scans; i++) {
        int refining = i / DCTSIZE2;
        script[i] = (jpeg_scan_info){1, {}, i % DCTSIZE2, i % DCTSIZE2, refining, !refining};
    }
    codec.scan_info = scans ? script : nullptr;
    codec.num_scans = scans;

    g_autoptr(VigilBlob) noise = noise_frame((VigilPlanes){.width = SIDE, .height = SIDE});
    VigilImage image = view_of(noise, (VigilView){});
    jpeg_start_compress(&codec, TRUE);
    for (int y = 0; y < SIDE; y++)
        jpeg_write_scanlines(&codec, &(JSAMPROW){(JSAMPROW)image.pixels + y * image.stride}, 1);
    jpeg_finish_compress(&codec);
    jpeg_destroy_compress(&codec);
    return vigil_blob_wrap(VIGIL_MEDIA_JPEG, bytes, length, g_free, bytes);
}

static void a_file_cut_anywhere_says_so(void **state) {
    VigilBlob *kinds[] = {encoded(false, 0, 0), encoded(false, 1, 0), encoded(true, 0, 0),
                          encoded(false, 0, 8)};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        assert_ok(try_view(kinds[i], (VigilView){}));
        for (uint64_t length = 2; length < vigil_blob_length(kinds[i]) - 3; length += 13) {
            g_autoptr(VigilBlob) cut = first_bytes(kinds[i], length);
            assert_fails(try_view(cut, (VigilView){}), "cut short");
            assert_fails(try_view(cut, (VigilView){.width = SIDE / 8}), "cut short");
        }
        vigil_blob_unref(kinds[i]);
    }
}

static void a_missing_end_marker_loses_nothing(void **state) {
    g_autoptr(VigilBlob) whole = encoded(false, 0, 0);
    g_autoptr(VigilBlob) cut = first_bytes(whole, vigil_blob_length(whole) - 2);
    assert_true(difference(view_of(cut, (VigilView){}), view_of(whole, (VigilView){})) == 0);
}

static void damage_is_an_error_or_a_picture(void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    g_autoptr(VigilBlob) good = encoded(false, 1, 0);
    size_t length = vigil_blob_length(good);
    int refused = 0;
    for (int round = 0; round < 600; round++) {
        uint8_t *bytes = g_malloc(length);
        assert_ok(vigil_blob_read(good, 0, bytes, length));
        for (int i = 0; i < 3; i++)
            bytes[g_rand_int_range(random, 2, round % 2 ? 330 : (int)length)] = g_rand_int(random);
        g_autoptr(VigilBlob) bad = vigil_blob_wrap(VIGIL_MEDIA_JPEG, bytes, length, g_free, bytes);
        VigilError *error =
            try_view(bad, (VigilView){round % 3 == 0, .width = round % 5 ? 12 : 20});
        if (error)
            refused++;
        vigil_error_free(error);
    }
    assert_in_range(refused, 100, 599);
}

static void limits_and_other_files_are_named(void **state) {
    static const char huge[] = "\xff\xc0\x00\x0b\x08\x4e\x20\x4e\x20\x01\x01\x11\x00";
    g_autoptr(VigilBlob) good = encoded(false, 0, 0), busy = encoded(false, 0, 101);
    g_autoptr(VigilBlob) bomb = with_inserted(good, huge, sizeof huge - 1);
    g_autoptr(VigilBlob) empty = first_bytes(good, 0);
    g_autoptr(VigilBlob) text = vigil_blob_new(VIGIL_MEDIA_JPEG, "<html>", 6);
    assert_fails(try_view(bomb, (VigilView){}), "20000x20000 is over the limit of 100 megapixels");
    assert_fails(try_view(busy, (VigilView){}), "more than 100 scans");
    assert_fails(try_view(empty, (VigilView){}), "empty");
    assert_fails(try_view(text, (VigilView){}), "not a JPEG");
    assert_fails(try_view(nullptr, (VigilView){}), "no picture");
}

static void an_eighth_is_exactly_what_libjpeg_gives(void **state) {
    VigilBlob *kinds[] = {encoded(false, 0, 0), encoded(false, 1, 0), encoded(true, 0, 0),
                          encoded(false, 0, 8), still_frame()};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        assert_eighth_as_libjpeg(kinds[i]);
        vigil_blob_unref(kinds[i]);
    }
}

static void a_view_does_not_depend_on_earlier_ones(void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    g_autoptr(VigilBlob) used = still_frame();
    for (int round = 0; round < 40; round++) {
        g_autoptr(VigilBlob) fresh = first_bytes(used, UINT64_MAX);
        VigilView view = random_view(random, used, round % 2);
        assert_true(difference(view_of(used, view), view_of(fresh, view)) == 0);
    }
}

static void *ask_for_half(void *frame) {
    VigilImage image = {};
    vigil_error_free(vigil_frame_view(frame, &(VigilView){.width = 640}, &image));
    return (void *)image.pixels;
}

static void stages_that_ask_at_once_share_one_view(void **state) {
    g_autoptr(VigilBlob) frame = still_frame();
    GThread *other = g_thread_new("other", ask_for_half, frame);
    void *pixels = ask_for_half(frame);
    assert_non_null(pixels);
    assert_ptr_equal(g_thread_join(other), pixels);
}

static void a_frame_outlives_its_decoded_pixels(void **state) {
    g_autoptr(VigilBlob) first = still_frame();
    VigilImage before = view_of(first, (VigilView){VIGIL_RGB}), after = before;
    g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func((GDestroyNotify)vigil_blob_unref);
    g_autofree uint8_t *pixels = g_malloc((size_t)before.stride * before.height);
    VigilView view = {VIGIL_RGB, {}, before.width, before.height};
    for (int bytes = 0; bytes < 100 << 20; bytes += before.stride * before.height) {
        g_ptr_array_add(held, still_frame());
        assert_ok(vigil_frame_render(held->pdata[held->len - 1], &view, pixels, before.stride));
    }
    memset(pixels, 0, before.stride);
    assert_ok(vigil_frame_render(first, &view, pixels, before.stride));
    after.pixels = pixels;
    assert_true(difference(before, after) == 0);
}

static void a_jpeg_is_never_encoded_again(void **state) {
    g_autoptr(VigilBlob) frame = still_frame(), same = nullptr, crop = nullptr, one = nullptr,
                         two = nullptr;
    assert_ok(vigil_frame_jpeg(frame, &same));
    assert_ptr_equal(same, frame);
    assert_ok(vigil_frame_crop(frame, &(VigilView){VIGIL_RGB, .width = 200}, &crop));
    assert_ok(vigil_frame_jpeg(crop, &one));
    assert_ok(vigil_frame_jpeg(crop, &two));
    assert_ptr_equal(one, two);
    uint64_t digests[2];
    assert_ok(vigil_frame_digest(frame, &digests[0]));
    assert_ok(vigil_frame_digest(one, &digests[1]));
    assert_int_not_equal(digests[0], digests[1]);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_cut_anywhere_says_so),
        cmocka_unit_test(a_missing_end_marker_loses_nothing),
        cmocka_unit_test(damage_is_an_error_or_a_picture),
        cmocka_unit_test(limits_and_other_files_are_named),
        cmocka_unit_test(an_eighth_is_exactly_what_libjpeg_gives),
        cmocka_unit_test(a_view_does_not_depend_on_earlier_ones),
        cmocka_unit_test(stages_that_ask_at_once_share_one_view),
        cmocka_unit_test(a_frame_outlives_its_decoded_pixels),
        cmocka_unit_test(a_jpeg_is_never_encoded_again),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
