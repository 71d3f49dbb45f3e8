#include "image/planes.h"

#include "image/resample.h"

#include <glib.h>
#include <libyuv.h>
#include <string.h>
#include <xxhash.h>

enum {
    DIGEST_ROWS = 64,
    CHROMA_BLOCK = 16,          /* a loop of a fixed length is vectorised */
    HIGH_DEFINITION_ROWS = 720, /* from here on, video is by custom BT.709 and not BT.601 */
};

typedef struct {
    int64_t row_bytes, rows;
} Extent;

/* All zero for a plane that the format does not have. */
static Extent extent_of(const VigilPlanes *planes, int index) {
    int64_t width = planes->width, height = planes->height;
    if (index == 0)
        return (Extent){planes->format == VIGIL_PLANES_RGB ? width * 3 : width, height};
    if (planes->format == VIGIL_PLANES_I420)
        return (Extent){(width + 1) / 2, (height + 1) / 2};
    if (planes->format == VIGIL_PLANES_NV12 && index == 1)
        return (Extent){(width + 1) / 2 * 2, (height + 1) / 2};
    return (Extent){};
}

static const uint8_t *pixel_at(const VigilPlanes *planes, int index, int64_t byte, int64_t row) {
    return planes->data[index] + row * planes->stride[index] + byte;
}

VigilError *planes_check(const VigilPlanes *planes) {
    if ((unsigned)planes->format > VIGIL_PLANES_RGB)
        return vigil_error_new("unknown pixel format %d", planes->format);
    for (int i = 0; i < 3; i++) {
        Extent extent = extent_of(planes, i);
        if (extent.rows && (!planes->data[i] || planes->stride[i] < extent.row_bytes))
            return vigil_error_new("plane %d is missing, or its stride is less than a row", i);
    }
    return nullptr;
}

uint64_t planes_length(const VigilPlanes *planes) {
    uint64_t length = 0;
    for (int i = 0; i < 3; i++)
        length += extent_of(planes, i).row_bytes * extent_of(planes, i).rows;
    return length;
}

void planes_read(const VigilPlanes *planes, uint64_t offset, uint8_t *buffer, size_t length) {
    for (int i = 0; i < 3 && length > 0; i++) {
        Extent extent = extent_of(planes, i);
        uint64_t size = extent.row_bytes * extent.rows;
        while (offset < size && length > 0) {
            uint64_t byte = offset % extent.row_bytes;
            size_t piece = MIN(length, extent.row_bytes - byte);
            memcpy(buffer, pixel_at(planes, i, byte, offset / extent.row_bytes), piece);
            buffer += piece;
            offset += piece;
            length -= piece;
        }
        offset -= size;
    }
}

uint8_t *planes_copy(const VigilPlanes *planes, VigilPlanes *copy) {
    uint8_t *memory = g_malloc(planes_length(planes)), *at = memory;
    *copy = *planes;
    for (int i = 0; i < 3 && extent_of(planes, i).rows; i++) {
        Extent extent = extent_of(planes, i);
        copy->data[i] = at;
        copy->stride[i] = (int)extent.row_bytes;
        for (int row = 0; row < extent.rows; row++)
            at = mempcpy(at, pixel_at(planes, i, 0, row), extent.row_bytes);
    }
    return memory;
}

uint64_t planes_digest(const VigilPlanes *planes) {
    Extent extent = extent_of(planes, 0);
    uint64_t digest = extent.rows;
    for (int64_t row = 0; row < extent.rows; row += MAX(1, extent.rows / DIGEST_ROWS))
        digest = XXH3_64bits_withSeed(pixel_at(planes, 0, 0, row), extent.row_bytes, digest);
    return digest;
}

/* Three planes of one size in one allocation, which the first owns. */
static void channels_new(int width, int height, Target channels[3]) {
    size_t size = (size_t)width * height;
    uint8_t *pixels = g_malloc(3 * size);
    for (int i = 0; i < 3; i++)
        channels[i] = (Target){pixels + i * size, width, height, width};
}

#define PLANE(target) (target).pixels, (target).stride
#define STORED(index) planes->data[index], planes->stride[index]

static bool is_unchanged(VigilBox window, Turn turn, Target to) {
    return !turn.transposed && !turn.flip_x && !turn.flip_y && window.width == to.width &&
           window.height == to.height && window.x == floor(window.x) && window.y == floor(window.y);
}

static void render_luma_of_rgb(const VigilPlanes *planes, VigilBox window, Turn turn, Target to) {
    Rect cut = rect_around(window);
    g_autofree uint8_t *luma = g_malloc((size_t)cut.width * cut.height);
    RAWToJ400(pixel_at(planes, 0, cut.x * 3, cut.y), planes->stride[0], luma, cut.width, cut.width,
              cut.height);
    resample(&(Sampling){luma, cut.width, box_within(window, cut), turn}, to);
}

static void render_rgb_of_rgb(const VigilPlanes *planes, VigilBox window, Turn turn, Target to) {
    Rect cut = rect_around(window);
    const uint8_t *corner = pixel_at(planes, 0, cut.x * 3, cut.y);
    if (is_unchanged(window, turn, to)) {
        CopyPlane(corner, planes->stride[0], PLANE(to), to.width * 3, to.height);
        return;
    }
    Target split[3], scaled[3];
    channels_new(cut.width, cut.height, split);
    channels_new(to.width, to.height, scaled);
    SplitRGBPlane(corner, planes->stride[0], PLANE(split[0]), PLANE(split[1]), PLANE(split[2]),
                  cut.width, cut.height);
    for (int i = 0; i < 3; i++)
        resample(&(Sampling){PLANE(split[i]), box_within(window, cut), turn}, scaled[i]);
    MergeRGBPlane(PLANE(scaled[0]), PLANE(scaled[1]), PLANE(scaled[2]), PLANE(to), to.width,
                  to.height);
    g_free(split[0].pixels);
    g_free(scaled[0].pixels);
}

static void render_rgb_of_grey(const Sampling *luma, Target to) {
    g_autofree uint8_t *pixels = g_malloc((size_t)to.width * to.height);
    Target grey = {pixels, to.width, to.height, to.width};
    resample(luma, grey);
    MergeRGBPlane(PLANE(grey), PLANE(grey), PLANE(grey), PLANE(to), to.width, to.height);
}

static void render_chroma(const VigilPlanes *planes, VigilBox window, Turn turn, Target to[2]) {
    window = (VigilBox){window.x / 2, window.y / 2, window.width / 2, window.height / 2};
    if (planes->format == VIGIL_PLANES_I420) {
        for (int i = 0; i < 2; i++)
            resample(&(Sampling){STORED(i + 1), window, turn}, to[i]);
        return;
    }
    Rect cut = rect_around(window);
    Target split[3];
    channels_new(cut.width, cut.height, split);
    SplitUVPlane(pixel_at(planes, 1, cut.x * 2, cut.y), planes->stride[1], PLANE(split[0]),
                 PLANE(split[1]), cut.width, cut.height);
    for (int i = 0; i < 2; i++)
        resample(&(Sampling){PLANE(split[i]), box_within(window, cut), turn}, to[i]);
    g_free(split[0].pixels);
}

/* libyuv's "RGB24" has blue first; swapping U and V, and their matrix, puts red first. */
static const struct YuvConstants *swapped_matrix(const VigilPlanes *planes) {
    if (!planes->limited_range)
        return &kYvuJPEGConstants;
    return planes->height >= HIGH_DEFINITION_ROWS ? &kYvuH709Constants : &kYvuI601Constants;
}

static void render_rgb_of_yuv(const VigilPlanes *planes, VigilBox window, Turn turn, Target to) {
    const struct YuvConstants *matrix = swapped_matrix(planes);
    if (window.x == 0 && window.y == 0 && is_unchanged(window, turn, to)) {
        if (planes->format == VIGIL_PLANES_I420)
            I420ToRGB24Matrix(STORED(0), STORED(2), STORED(1), PLANE(to), matrix, to.width,
                              to.height);
        else
            NV21ToRGB24Matrix(STORED(0), STORED(1), PLANE(to), matrix, to.width, to.height);
        return;
    }
    Target yuv[3];
    channels_new(to.width, to.height, yuv);
    resample(&(Sampling){STORED(0), window, turn}, yuv[0]);
    render_chroma(planes, window, turn, yuv + 1);
    I444ToRGB24Matrix(PLANE(yuv[0]), PLANE(yuv[2]), PLANE(yuv[1]), PLANE(to), matrix, to.width,
                      to.height);
    g_free(yuv[0].pixels);
}

void planes_render(const VigilPlanes *planes, VigilBox window, VigilPixelFormat format, Target to) {
    Turn turn = turn_of(planes->orientation);
    Sampling luma = {STORED(0), window, turn, planes->limited_range};
    if (planes->format == VIGIL_PLANES_RGB)
        (format == VIGIL_RGB ? render_rgb_of_rgb : render_luma_of_rgb)(planes, window, turn, to);
    else if (format == VIGIL_LUMA)
        resample(&luma, to);
    else if (planes->format == VIGIL_PLANES_GREY)
        render_rgb_of_grey(&luma, to);
    else
        render_rgb_of_yuv(planes, window, turn, to);
}

/* From limited-range chroma to a JPEG's, in 128ths. */
typedef struct {
    int16_t blue_of_blue, blue_of_red, red_of_blue, red_of_red;
} ChromaMatrix;

static void convert_chroma(ChromaMatrix matrix, uint8_t *restrict blue, uint8_t *restrict red,
                           int blocks) {
    for (; blocks > 0; blocks--, blue += CHROMA_BLOCK, red += CHROMA_BLOCK)
        for (int i = 0; i < CHROMA_BLOCK; i++) {
            int16_t u = blue[i] - 128, v = red[i] - 128;
            int16_t cb = (int16_t)(matrix.blue_of_blue * u + matrix.blue_of_red * v + 64) >> 7;
            int16_t cr = (int16_t)(matrix.red_of_blue * u + matrix.red_of_red * v + 64) >> 7;
            blue[i] = MIN(MAX(cb, -128), 127) + 128;
            red[i] = MIN(MAX(cr, -128), 127) + 128;
        }
}

/* BT.709's luma is kept as it is, so that whoever reads the JPEG sees the plate that we saw. That
 * keeps every hue, and moves only the brightness of strong colours. */
void planes_render_ycc(const VigilPlanes *planes, int y, Target to[3]) {
    static const ChromaMatrix bt601 = {146, 0, 0, 146}, bt709 = {144, -16, -11, 143};
    VigilBox rows = {0, y, to[0].width, to[0].height};
    resample(&(Sampling){STORED(0), rows, .limited_range = planes->limited_range}, to[0]);
    render_chroma(planes, (VigilBox){0, y, 2 * to[1].width, 2 * to[1].height}, turn_of(1), to + 1);
    if (planes->limited_range)
        convert_chroma(planes->height >= HIGH_DEFINITION_ROWS ? bt709 : bt601, to[1].pixels,
                       to[2].pixels, to[1].stride * to[1].height / CHROMA_BLOCK);
}
