#include "image/encode.h"

#include "image/libjpeg.h"
#include "image/planes.h"

#include <glib.h>
#include <string.h>

enum {
    QUALITY = 85,
    STRIP_ROWS = 2 * DCTSIZE, /* what libjpeg takes at a time, with chroma at half size */
    MARKER_BYTES = 2
};

typedef struct {
    struct jpeg_compress_struct codec;
    JpegGuard guard;
    const VigilPlanes *video; /* if so, `picture` is room for one strip of it */
    Target picture;           /* with no pixels, only the Huffman tables are written */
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

/* libjpeg reads whole blocks, so the last column and row are repeated. */
static void pad_rows(Target plane, JSAMPROW rows[STRIP_ROWS]) {
    for (int y = 0; y < STRIP_ROWS; y++) {
        rows[y] = plane.pixels + (size_t)MIN(y, plane.height - 1) * plane.stride;
        memset(rows[y] + plane.width, rows[y][plane.width - 1], DCTSIZE - 1);
    }
}

static void write_strip(Encoder *encoder, int y) {
    Target room = encoder->picture, planes[3];
    JSAMPROW rows[3][STRIP_ROWS];
    for (int i = 0; i < 3; i++) {
        int halved = i > 0, height = MIN(STRIP_ROWS, room.height - y);
        planes[i] = (Target){room.pixels + (size_t)i * STRIP_ROWS * room.stride,
                             (room.width + halved) >> halved, (height + halved) >> halved,
                             room.stride >> halved};
    }
    planes_render_ycc(encoder->video, y, planes);
    for (int i = 0; i < 3; i++)
        pad_rows(planes[i], rows[i]);
    jpeg_write_raw_data(&encoder->codec, (JSAMPARRAY[]){rows[0], rows[1], rows[2]}, STRIP_ROWS);
}

static void write_picture(Encoder *encoder) {
    struct jpeg_compress_struct *codec = &encoder->codec;
    Target picture = encoder->picture;
    codec->image_width = picture.width;
    codec->image_height = picture.height;
    codec->raw_data_in = encoder->video != nullptr;
    jpeg_set_quality(codec, QUALITY, TRUE);
    jpeg_start_compress(codec, TRUE);
    for (int y = 0; y < picture.height; y = (int)codec->next_scanline)
        if (encoder->video)
            write_strip(encoder, y);
        else
            jpeg_write_scanlines(codec, &(JSAMPROW){picture.pixels + (size_t)y * picture.stride},
                                 1);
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
        write_picture(encoder);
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

static VigilError *encode_blob(Encoder *encoder, VigilBlob **jpeg) {
    VIGIL_TRY(encode(encoder));
    *jpeg =
        vigil_blob_wrap(VIGIL_MEDIA_JPEG, encoder->bytes, encoder->length, g_free, encoder->bytes);
    return nullptr;
}

VigilError *encode_pixels(Target picture, VigilPixelFormat format, VigilBlob **jpeg) {
    return encode_blob(&(Encoder){.picture = picture, .format = format}, jpeg);
}

VigilError *encode_video(const VigilPlanes *planes, VigilBlob **jpeg) {
    int stride = (planes->width / 32 + 2) * 32; /* with room for padding, also when halved */
    g_autofree uint8_t *room = g_malloc0((size_t)3 * STRIP_ROWS * stride);
    Target picture = {room, planes->width, planes->height, stride};
    return encode_blob(&(Encoder){.video = planes, .picture = picture, .format = VIGIL_RGB}, jpeg);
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
    return nullptr;
}
