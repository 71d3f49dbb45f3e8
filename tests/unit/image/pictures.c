#include "pictures.h"

#include <stdio.h>
#include <stdlib.h>
#include <vigil/exif.h>

#include <jpeglib.h>

VigilBlob *noise_frame(VigilPlanes planes) {
    int row = planes.width * (planes.format == VIGIL_PLANES_RGB ? 3 : 1) + planes.width % 2;
    size_t size = (size_t)(row + 3) * (planes.height - 1) + row;
    uint8_t *pixels = g_malloc(size);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < size; i++)
        pixels[i] = g_rand_int(random);
    for (int i = 0; i < 3; i++) {
        planes.data[i] = pixels;
        planes.stride[i] = row + 3;
    }
    VigilBlob *frame = nullptr;
    assert_ok(vigil_frame_wrap(&planes, g_free, pixels, &frame));
    return frame;
}

VigilBlob *still_frame() {
    g_autofree char *path = source_path("testdata/stills/near.jpg");
    VigilBlob *frame = nullptr;
    assert_ok(vigil_blob_open(path, nullptr, &frame));
    return frame;
}

VigilBlob *first_bytes(VigilBlob *blob, uint64_t length) {
    const uint8_t *bytes = nullptr;
    assert_ok(vigil_blob_bytes(blob, &bytes));
    return vigil_blob_new(VIGIL_MEDIA_JPEG, bytes, MIN(length, vigil_blob_length(blob)));
}

VigilBlob *with_inserted(VigilBlob *jpeg, const void *bytes, size_t length) {
    const uint8_t *original = nullptr;
    assert_ok(vigil_blob_bytes(jpeg, &original));
    g_autoptr(GByteArray) joined = g_byte_array_new();
    g_byte_array_append(joined, original, 2);
    g_byte_array_append(joined, bytes, length);
    g_byte_array_append(joined, original + 2, vigil_blob_length(jpeg) - 2);
    return vigil_blob_new(VIGIL_MEDIA_JPEG, joined->data, joined->len);
}

VigilImage view_of(VigilBlob *frame, VigilView view) {
    VigilImage image = {};
    assert_ok(vigil_frame_view(frame, &view, &image));
    return image;
}

double difference(VigilImage a, VigilImage b) {
    assert_int_equal(a.width, b.width);
    assert_int_equal(a.height, b.height);
    int row = a.width * (a.format == VIGIL_RGB ? 3 : 1);
    int64_t sum = 0;
    for (int y = 0; y < a.height; y++)
        for (int x = 0; x < row; x++)
            sum += abs(a.pixels[y * a.stride + x] - b.pixels[y * b.stride + x]);
    return (double)sum / row / a.height;
}

void assert_eighth_as_libjpeg(VigilBlob *jpeg) {
    const VigilExif *exif = nullptr;
    const uint8_t *bytes = nullptr;
    assert_ok(vigil_exif_read(jpeg, &exif));
    assert_ok(vigil_blob_bytes(jpeg, &bytes));
    /* A larger view would be made from the full size. */
    int width = MIN(exif->width / 8, 320), height = MIN(exif->height / 8, 200);
    if (exif->orientation.integer > 1 || width < 3)
        return;
    VigilImage ours = view_of(jpeg, (VigilView){.region = {0, 0, width * 8, height * 8}, width});

    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct codec = {.err = jpeg_std_error(&errors)};
    jpeg_create_decompress(&codec);
    jpeg_mem_src(&codec, bytes, vigil_blob_length(jpeg));
    jpeg_read_header(&codec, TRUE);
    codec.out_color_space = JCS_GRAYSCALE;
    codec.scale_denom = 8;
    jpeg_start_decompress(&codec);
    g_autofree uint8_t *row = g_malloc(codec.output_width);
    for (int y = 0; y < height; y++) {
        jpeg_read_scanlines(&codec, &row, 1);
        assert_memory_equal(ours.pixels + y * ours.stride, row, width);
    }
    jpeg_destroy_decompress(&codec);
}

VigilView random_view(GRand *random, VigilBlob *frame, VigilPixelFormat format) {
    int width = 0, height = 0;
    assert_ok(vigil_frame_size(frame, &width, &height));
    int x = g_rand_int_range(random, 0, width), y = g_rand_int_range(random, 0, height);
    VigilBox region = {x, y, g_rand_int_range(random, 0, width - x) + 1,
                       g_rand_int_range(random, 0, height - y) + 1};
    return (VigilView){format, region, g_rand_int_range(random, 1, 90),
                       g_rand_int_range(random, 1, 90)};
}
