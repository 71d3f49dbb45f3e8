#include "image/decode.h"

#include "image/block_means.h"

#include <glib.h>

enum {
    MAX_SCANS = 100, /* encoders write about ten, and each costs a pass over the picture */
    /* Chroma is interpolated from its neighbours, so the edge of a crop would differ. */
    CROP_MARGIN = 16,
    ROWS_AT_ONCE = 16,
};

typedef struct {
    struct jpeg_decompress_struct codec;
    struct jpeg_progress_mgr progress;
    JpegGuard guard;
    const uint8_t *bytes;
    size_t length;
    Part part;
    Pixels pixels;
} Decoder;

static void limit_scans(j_common_ptr codec) {
    Decoder *decoder = (Decoder *)codec;
    if (decoder->codec.input_scan_number > MAX_SCANS)
        jpeg_guard_fail(&decoder->guard,
                        vigil_error_new("the JPEG has more than %d scans", MAX_SCANS));
}

static void configure(Decoder *decoder) {
    struct jpeg_decompress_struct *codec = &decoder->codec;
    if (codec->out_color_space != JCS_CMYK)
        codec->out_color_space = decoder->part.format == VIGIL_RGB ? JCS_RGB : JCS_GRAYSCALE;
    codec->scale_num = 1;
    codec->scale_denom = decoder->part.reduction;
    codec->do_block_smoothing = FALSE;
    decoder->progress.progress_monitor = limit_scans;
    codec->progress = &decoder->progress;
}

/* In place. Adobe's files, which are nearly all of them, store the inks inverted. */
static void convert_inks(const Decoder *decoder, uint8_t *row) {
    int invert = decoder->codec.saw_Adobe_marker ? 0 : 255;
    for (size_t x = 0; x < decoder->codec.output_width; x++) {
        int rgb[3], white = row[4 * x + 3] ^ invert;
        for (int i = 0; i < 3; i++)
            rgb[i] = ((row[4 * x + i] ^ invert) * white + 127) / 255;
        if (decoder->part.format == VIGIL_LUMA)
            row[x] = (77 * rgb[0] + 150 * rgb[1] + 29 * rgb[2] + 128) >> 8;
        else
            for (int i = 0; i < 3; i++)
                row[3 * x + i] = rgb[i];
    }
}

static void read_rows(Decoder *decoder) {
    int height = decoder->part.rect.height;
    for (int y = 0; y < height;) {
        JSAMPROW rows[ROWS_AT_ONCE];
        int wanted = MIN(ROWS_AT_ONCE, height - y);
        for (int i = 0; i < wanted; i++)
            rows[i] = decoder->pixels.memory + (size_t)(y + i) * decoder->pixels.stride;
        int got = (int)jpeg_read_scanlines(&decoder->codec, rows, wanted);
        for (int i = 0; i < MIN(got, wanted) && decoder->codec.out_color_space == JCS_CMYK; i++)
            convert_inks(decoder, rows[i]);
        y += got;
    }
}

static bool take_block_means(Decoder *decoder) {
    Rect rect = decoder->part.rect;
    if (decoder->part.format != VIGIL_LUMA || decoder->part.reduction != DCTSIZE)
        return false;
    int width = rect.x + rect.width, height = rect.y + rect.height;
    g_autofree uint8_t *memory = g_malloc((size_t)width * height);
    if (!read_block_means(&decoder->codec, (Target){memory, width, height, width}))
        return false;
    decoder->pixels = (Pixels){memory, memory + (size_t)rect.y * width + rect.x, width};
    memory = nullptr;
    return true;
}

static void decode(void *data) {
    Decoder *decoder = data;
    struct jpeg_decompress_struct *codec = &decoder->codec;
    Rect rect = decoder->part.rect;
    jpeg_create_decompress(codec);
    jpeg_mem_src(codec, decoder->bytes, decoder->length);
    jpeg_read_header(codec, TRUE);
    configure(decoder);
    jpeg_start_decompress(codec);
    if (rect.x + rect.width > (int)codec->output_width ||
        rect.y + rect.height > (int)codec->output_height)
        jpeg_guard_fail(&decoder->guard, vigil_error_new("the JPEG is corrupt: it has two sizes"));
    if (take_block_means(decoder))
        return;

    JDIMENSION left = MAX(rect.x - CROP_MARGIN, 0);
    JDIMENSION width = MIN(rect.x + rect.width + CROP_MARGIN, (int)codec->output_width) - left;
    jpeg_crop_scanline(codec, &left, &width);
    jpeg_skip_scanlines(codec, rect.y);

    Pixels *pixels = &decoder->pixels;
    pixels->stride = (int)width * codec->output_components;
    pixels->memory = g_malloc((size_t)pixels->stride * rect.height);
    pixels->corner = pixels->memory + (rect.x - left) * pixel_bytes(decoder->part.format);
    read_rows(decoder);

    /* One Huffman scan reports missing data by itself, and some cameras omit the end marker. */
    if (decoder->guard.ran_out && (codec->arith_code || jpeg_has_multiple_scans(codec)))
        jpeg_guard_fail(&decoder->guard, jpeg_cut_short());
}

VigilError *decode_part(VigilBlob *jpeg, Part part, Pixels *pixels) {
    Decoder decoder = {.part = part, .length = vigil_blob_length(jpeg)};
    VIGIL_TRY(vigil_blob_bytes(jpeg, &decoder.bytes));
    decoder.codec.err = jpeg_guard_init(&decoder.guard);
    VigilError *error = jpeg_guard_run(&decoder.guard, decode, &decoder);
    jpeg_destroy_decompress(&decoder.codec);
    if (error)
        g_free(decoder.pixels.memory);
    else
        *pixels = decoder.pixels;
    return error;
}
