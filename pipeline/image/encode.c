#include "image/encode.h"

#include "image/libjpeg.h"

#include <glib.h>

enum {
    QUALITY = 90,
    MARKER_BYTES = 2
};

typedef struct {
    struct jpeg_compress_struct codec;
    JpegGuard guard;
    Target picture; /* with no pixels, only the Huffman tables are written */
    VigilPixelFormat format;
    unsigned char *bytes;
    unsigned long length;
} Encoder;

static void write_tables(struct jpeg_compress_struct *codec) {
    for (int i = 0; i < NUM_QUANT_TBLS; i++)
        if (codec->quant_tbl_ptrs[i])
            codec->quant_tbl_ptrs[i]->sent_table = TRUE;
    jpeg_write_tables(codec);
}

static void write_picture(struct jpeg_compress_struct *codec, Target picture) {
    codec->image_width = picture.width;
    codec->image_height = picture.height;
    jpeg_set_quality(codec, QUALITY, TRUE);
    jpeg_start_compress(codec, TRUE);
    for (int y = 0; y < picture.height; y++)
        jpeg_write_scanlines(codec, &(JSAMPROW){picture.pixels + (size_t)y * picture.stride}, 1);
    jpeg_finish_compress(codec);
}

static void write_jpeg(void *data) {
    Encoder *encoder = data;
    struct jpeg_compress_struct *codec = &encoder->codec;
    jpeg_create_compress(codec);
    jpeg_mem_dest(codec, &encoder->bytes, &encoder->length);
    codec->input_components = pixel_bytes(encoder->format);
    codec->in_color_space = encoder->format == VIGIL_RGB ? JCS_RGB : JCS_GRAYSCALE;
    jpeg_set_defaults(codec);
    if (encoder->picture.pixels)
        write_picture(codec, encoder->picture);
    else
        write_tables(codec);
}

static VigilError *encode(Encoder *encoder) {
    encoder->codec.err = jpeg_guard_init(&encoder->guard);
    VigilError *error = jpeg_guard_run(&encoder->guard, write_jpeg, encoder);
    jpeg_destroy_compress(&encoder->codec);
    if (error)
        g_free(encoder->bytes);
    return error;
}

VigilError *encode_pixels(Target picture, VigilPixelFormat format, VigilBlob **jpeg) {
    Encoder encoder = {.picture = picture, .format = format};
    VIGIL_TRY(encode(&encoder));
    *jpeg = vigil_blob_wrap(VIGIL_MEDIA_JPEG, encoder.bytes, encoder.length, g_free, encoder.bytes);
    return NULL;
}

VigilError *encode_with_tables(VigilBlob *frame, uint64_t first_scan, VigilBlob **jpeg) {
    const uint8_t *bytes;
    VIGIL_TRY(vigil_blob_bytes(frame, &bytes));
    Encoder tables = {.format = VIGIL_RGB};
    VIGIL_TRY(encode(&tables));

    GByteArray *whole = g_byte_array_sized_new(vigil_blob_length(frame) + tables.length);
    g_byte_array_append(whole, bytes, first_scan);
    g_byte_array_append(whole, tables.bytes + MARKER_BYTES, tables.length - 2 * MARKER_BYTES);
    g_byte_array_append(whole, bytes + first_scan, vigil_blob_length(frame) - first_scan);
    g_free(tables.bytes);
    size_t length = whole->len;
    uint8_t *joined = g_byte_array_free(whole, false);
    *jpeg = vigil_blob_wrap(VIGIL_MEDIA_JPEG, joined, length, g_free, joined);
    return NULL;
}
