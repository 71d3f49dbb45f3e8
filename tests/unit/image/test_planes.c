#include "pictures.h"

#include <libyuv.h>
#include <math.h>
#include <string.h>

static void every_orientation_is_turned_upright(void **state) {
    static const char *const upright[] = {"abcdef", "abcdef", "cbafed", "fedcba", "defabc",
                                          "adbecf", "daebfc", "fcebda", "cfbead", "abcdef"};
    for (int orientation = 0; orientation <= 9; orientation++) {
        VigilPlanes planes = {VIGIL_PLANES_GREY,           3,   2,
                              {(const uint8_t *)"abcdef"}, {3}, .orientation = orientation};
        g_autoptr(VigilBlob) frame = nullptr;
        assert_ok(vigil_frame_wrap(&planes, nullptr, nullptr, &frame));
        VigilImage image = view_of(frame, (VigilView){});
        assert_int_equal(image.width, orientation >= 5 && orientation <= 8 ? 2 : 3);
        assert_memory_equal(image.pixels, upright[orientation], 6);
        VigilImage corner = view_of(frame, (VigilView){.region = {1, 0, 1, 1}});
        assert_int_equal(corner.pixels[0], upright[orientation][1]);
    }
}

/* How much of pixel `at` goes into result `index` of `count`, from `length` pixels. */
static double share(int at, int index, int count, double length) {
    double scale = length / count, reach = fmax(scale, 1), centre = (index + 0.5) * scale;
    double low = fmax(centre - reach / 2, 0), high = fmin(centre + reach / 2, length);
    return fmax(0, fmin(at + 1, high) - fmax(at, low)) / (high - low);
}

static double exact_pixel(VigilImage full, VigilView view, int x, int y) {
    const uint8_t *corner = full.pixels + (int)view.region.y * full.stride + (int)view.region.x;
    double sum = 0;
    for (int row = 0; row < view.region.height; row++) {
        double down = share(row, y, view.height, view.region.height);
        for (int column = 0; down > 0 && column < view.region.width; column++)
            sum += down * share(column, x, view.width, view.region.width) *
                   corner[row * full.stride + column];
    }
    return sum;
}

static void a_view_is_the_mean_of_what_it_covers(void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 80; round++) {
        g_autoptr(VigilBlob) frame =
            noise_frame((VigilPlanes){VIGIL_PLANES_I420, 101, 75, .orientation = round % 8 + 1});
        VigilImage full = view_of(frame, (VigilView){});
        VigilView view = random_view(random, frame, VIGIL_LUMA);
        if (round < 8)
            view = (VigilView){.region = {1, 3, 70, 66}, 35, 33};
        VigilImage image = view_of(frame, view);
        for (int y = 0; y < image.height; y++)
            for (int x = y % 3; x < image.width; x += 3)
                assert_float_equal(image.pixels[y * image.stride + x],
                                   exact_pixel(full, view, x, y), 3);
    }
}

static void every_cpu_draws_the_same_luma(void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 48; round++) {
        VigilPlanes planes = {VIGIL_PLANES_NV12, 333, 301, .limited_range = round / 8 % 2,
                              .orientation = round % 8 + 1};
        g_autoptr(VigilBlob) fast = noise_frame(planes), plain = noise_frame(planes);
        VigilView view = random_view(random, fast, VIGIL_LUMA);
        MaskCpuFlags(kCpuInitialized);
        VigilImage expected = view_of(plain, view);
        MaskCpuFlags(-1);
        assert_true(difference(view_of(fast, view), expected) == 0);
    }
}

static void video_levels_are_stretched_at_any_scale(void **state) {
    static const int levels[][2] = {{0, 0}, {16, 0}, {126, 128}, {235, 255}, {255, 255}};
    static uint8_t pixels[640 * 600];
    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++) {
        memset(pixels, levels[i][0], sizeof pixels);
        VigilPlanes planes = {VIGIL_PLANES_GREY, 640, 600, {pixels}, {640}, .limited_range = true};
        g_autoptr(VigilBlob) frame = nullptr;
        assert_ok(vigil_frame_wrap(&planes, nullptr, nullptr, &frame));
        for (int width = 640; width > 0; width /= 2) {
            VigilImage image = view_of(frame, (VigilView){.width = width});
            assert_int_equal(image.pixels[0], levels[i][1]);
            assert_int_equal(image.pixels[image.width * image.height - 1], levels[i][1]);
        }
    }
}

static void red_is_red_in_every_format(void **state) {
    static const uint8_t y[] = {81, 81}, u[] = {90}, v[] = {240}, uv[] = {90, 240};
    static const uint8_t rgb[] = {255, 0, 0, 255, 0, 0};
    const VigilPlanes formats[] = {
        {VIGIL_PLANES_I420, 2, 1, {y, u, v}, {2, 1, 1}, .limited_range = true},
        {VIGIL_PLANES_NV12, 2, 1, {y, uv}, {2, 2}, .limited_range = true},
        {VIGIL_PLANES_RGB, 2, 1, {rgb}, {6}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autoptr(VigilBlob) frame = nullptr, jpeg = nullptr;
        assert_ok(vigil_frame_wrap(&formats[i], nullptr, nullptr, &frame));
        assert_ok(vigil_frame_jpeg(frame, &jpeg));
        VigilImage red = {rgb, 1, 1, 3, VIGIL_RGB};
        assert_true(difference(view_of(frame, (VigilView){VIGIL_RGB, .width = 1}), red) < 2);
        assert_true(difference(view_of(jpeg, (VigilView){VIGIL_RGB, .width = 1}), red) < 2);
        assert_in_range(view_of(frame, (VigilView){}).pixels[0], 75, 77);
    }
}

static void video_of_any_size_keeps_its_luma_as_a_jpeg(void **state) {
    for (int round = 0; round < 80; round++) {
        VigilPlanes planes = {round % 2 ? VIGIL_PLANES_I420 : VIGIL_PLANES_NV12, 1 + round * 7 % 67,
                              1 + round * 5 % 41, .limited_range = round / 2 % 2};
        g_autoptr(VigilBlob) frame = noise_frame(planes), jpeg = nullptr;
        assert_ok(vigil_frame_jpeg(frame, &jpeg));
        /* Other noise would differ by 85. */
        assert_true(difference(view_of(jpeg, (VigilView){}), view_of(frame, (VigilView){})) < 10);
    }
}

static void high_definition_keeps_its_hue_as_a_jpeg(void **state) {
    static uint8_t y[720 * 2], u[360], v[360];
    VigilPlanes planes = {VIGIL_PLANES_I420, 2, 720, {y, u, v}, {2, 1, 1}, .limited_range = true};
    memset(y, 120, sizeof y);
    memset(u, 100, sizeof u);
    memset(v, 160, sizeof v);
    g_autoptr(VigilBlob) frame = nullptr, jpeg = nullptr;
    assert_ok(vigil_frame_wrap(&planes, nullptr, nullptr, &frame));
    assert_ok(vigil_frame_jpeg(frame, &jpeg));
    const uint8_t *meant = view_of(frame, (VigilView){VIGIL_RGB}).pixels;
    const uint8_t *got = view_of(jpeg, (VigilView){VIGIL_RGB}).pixels;
    assert_float_equal(got[0] - got[1], meant[0] - meant[1], 3);
    assert_float_equal(got[2] - got[1], meant[2] - meant[1], 5);
}

static void rendering_stays_inside_its_memory(void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int round = 0; round < 128; round++) {
        g_autoptr(VigilBlob) frame =
            noise_frame((VigilPlanes){round % 4, 67, 45, .orientation = round / 4 % 8 + 1});
        VigilView view = random_view(random, frame, round / 32 % 2);
        VigilImage expected = view_of(frame, view), drawn = expected;
        int row = view.width * (view.format == VIGIL_RGB ? 3 : 1);
        g_autofree uint8_t *pixels = g_malloc0((size_t)(row + 1) * view.height);
        assert_ok(vigil_frame_render(frame, &view, pixels, row + 1));
        drawn.pixels = pixels;
        drawn.stride = row + 1;
        assert_true(difference(drawn, expected) == 0);
        for (int y = 0; y < view.height; y++)
            assert_int_equal(pixels[y * drawn.stride + row], 0);
    }
}

static void count_release(void *count) {
    ++*(int *)count;
}

static void a_crop_lets_its_frame_go(void **state) {
    int released = 0;
    VigilPlanes planes = {VIGIL_PLANES_GREY, 2, 2, {(const uint8_t *)"ab.cd"}, {3}};
    VigilBlob *frame = nullptr;
    g_autoptr(VigilBlob) crop = nullptr;
    const uint8_t *bytes = nullptr;
    assert_ok(vigil_frame_wrap(&planes, count_release, &released, &frame));
    assert_ptr_equal(view_of(frame, (VigilView){}).pixels, planes.data[0]);
    assert_ok(vigil_blob_bytes(frame, &bytes));
    assert_memory_equal(bytes, "abcd", 4);
    assert_ok(vigil_frame_crop(frame, &(VigilView){.region = {1.5, -4, 9, 9}}, &crop));
    vigil_blob_unref(frame);
    assert_int_equal(released, 1);
    assert_memory_equal(view_of(crop, (VigilView){}).pixels, "bd", 2);
}

static void a_copy_is_the_same_frame(void **state) {
    for (int format = VIGIL_PLANES_GREY; format <= VIGIL_PLANES_RGB; format++) {
        g_autoptr(VigilBlob) frame = noise_frame((VigilPlanes){format, 37, 21, .orientation = 6});
        g_autoptr(VigilBlob) copy = nullptr;
        assert_ok(vigil_frame_copy(frame, &copy));
        VigilView colour = {VIGIL_RGB};
        assert_true(difference(view_of(frame, colour), view_of(copy, colour)) == 0);
        uint64_t digests[2];
        assert_ok(vigil_frame_digest(frame, &digests[0]));
        assert_ok(vigil_frame_digest(copy, &digests[1]));
        assert_int_equal(digests[0], digests[1]);
    }
}

static void bad_planes_and_views_are_refused(void **state) {
    int released = 0;
    VigilBlob *none;
    assert_fails(vigil_frame_wrap(&(VigilPlanes){.width = 20000, .height = 5001}, count_release,
                                  &released, &none),
                 "100 megapixels");
    assert_fails(
        vigil_frame_wrap(&(VigilPlanes){.width = 2, .height = 2}, count_release, &released, &none),
        "plane 0");
    assert_int_equal(released, 2);

    g_autoptr(VigilBlob) frame = noise_frame((VigilPlanes){.width = 8, .height = 8});
    VigilImage image;
    assert_fails(vigil_frame_view(frame, &(VigilView){.region = {8, 0, 1, 1}}, &image), "outside");
    assert_fails(vigil_frame_view(frame, &(VigilView){.region = {NAN, 0, 1, 1}}, &image), "finite");
    assert_fails(vigil_frame_view(frame, &(VigilView){.width = INT_MAX}, &image), "megapixels");
    assert_fails(vigil_frame_view(frame, &(VigilView){.width = -1}, &image), "no pixels");
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_orientation_is_turned_upright),
        cmocka_unit_test(a_view_is_the_mean_of_what_it_covers),
        cmocka_unit_test(every_cpu_draws_the_same_luma),
        cmocka_unit_test(video_levels_are_stretched_at_any_scale),
        cmocka_unit_test(red_is_red_in_every_format),
        cmocka_unit_test(video_of_any_size_keeps_its_luma_as_a_jpeg),
        cmocka_unit_test(high_definition_keeps_its_hue_as_a_jpeg),
        cmocka_unit_test(rendering_stays_inside_its_memory),
        cmocka_unit_test(a_crop_lets_its_frame_go),
        cmocka_unit_test(a_copy_is_the_same_frame),
        cmocka_unit_test(bad_planes_and_views_are_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
