#include <string.h>

#include "../../../operators/sources/jpeg_stream.h"
#include "support.h"

static const char part_header[] = "\r\n--frame\r\nContent-Type: image/jpeg\r\n\r\n";

static GBytes *load(const char *name) {
    g_autofree char *path = source_path(name);
    char *bytes;
    size_t length;
    assert_true(g_file_get_contents(path, &bytes, &length, nullptr));
    return g_bytes_new_take(bytes, length);
}

static void append(GByteArray *to, GBytes *bytes, size_t length) {
    g_byte_array_append(to, g_bytes_get_data(bytes, nullptr), MIN(length, g_bytes_get_size(bytes)));
}

/* Feeds `bytes` in pieces of random sizes, and counts the frames, which must equal `expected`. */
static int count_frames(const GByteArray *bytes, GBytes *expected, GRand *random) {
    g_auto(JpegStream) stream = {};
    int count = 0;
    for (size_t at = 0, piece; at < bytes->len; at += piece) {
        piece = g_rand_int_range(random, 1, g_rand_boolean(random) ? 4 : 3000);
        piece = MIN(piece, bytes->len - at);
        jpeg_stream_add(&stream, bytes->data + at, piece);
        for (VigilBlob *frame; (frame = jpeg_stream_next(&stream)); count++) {
            const uint8_t *found;
            assert_ok(vigil_blob_bytes(frame, &found));
            assert_int_equal(vigil_blob_length(frame), g_bytes_get_size(expected));
            assert_true(
                !memcmp(found, g_bytes_get_data(expected, nullptr), vigil_blob_length(frame)));
            vigil_blob_unref(frame);
        }
    }
    return count;
}

static void a_frame_cut_anywhere_costs_only_itself(void **state) {
    g_autoptr(GBytes) jpeg = load("testdata/stills/empty.jpg");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t cut = 0; cut < g_bytes_get_size(jpeg) - 1; cut += cut < 700 ? 1 : 4999) {
        g_autoptr(GByteArray) bytes = g_byte_array_new();
        append(bytes, jpeg, cut);
        g_byte_array_append(bytes, (const uint8_t *)part_header, strlen(part_header));
        append(bytes, jpeg, SIZE_MAX);
        assert_int_equal(count_frames(bytes, jpeg, random), 1);
    }
}

static void a_thumbnail_is_part_of_its_frame(void **state) {
    static const uint8_t start[] = {0xff, 0xd8, 0xff, 0xe1, 0, 10,   0xff,
                                    0xd8, 0xff, 0xdb, 0,    2, 0xff, 0xd9};
    g_autoptr(GBytes) jpeg = load("testdata/stills/empty.jpg");
    g_autoptr(GBytes) rest = g_bytes_new_from_bytes(jpeg, 2, g_bytes_get_size(jpeg) - 2);
    g_autoptr(GByteArray) bytes = g_byte_array_append(g_byte_array_new(), start, sizeof start);
    append(bytes, rest, SIZE_MAX);
    g_autoptr(GBytes) whole = g_bytes_new(bytes->data, bytes->len);
    append(bytes, whole, SIZE_MAX);
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    assert_int_equal(count_frames(bytes, whole, random), 2);
}

static void an_endless_frame_is_dropped_at_the_limit(void **state) {
    enum { PIECE = 1 << 20 };
    g_auto(JpegStream) stream = {};
    g_autofree uint8_t *zeros = g_malloc0(PIECE);
    jpeg_stream_add(&stream, "\xff\xd8\xff", 3);
    for (int i = 0; i < JPEG_STREAM_MAX_FRAME / PIECE + 3; i++) {
        jpeg_stream_add(&stream, zeros, PIECE);
        assert_null(jpeg_stream_next(&stream));
    }
    assert_int_equal(stream.broken, 1);
    assert_true(stream.bytes->len < 2 * PIECE);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_cut_anywhere_costs_only_itself),
        cmocka_unit_test(a_thumbnail_is_part_of_its_frame),
        cmocka_unit_test(an_endless_frame_is_dropped_at_the_limit),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
