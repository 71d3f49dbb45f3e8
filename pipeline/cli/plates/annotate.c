#include "annotate.h"

#include <math.h>

constexpr int GLYPH_WIDTH = 5;
constexpr int GLYPH_HEIGHT = 7;

/* A bit for each dot, row by row from the top left. */
static const char glyph_names[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ% ";
static const uint64_t glyphs[] = {
    0x3a33ae62e, 0x11842108e, 0x3a213221f, 0x78217043e, 0x08ca97c42, 0x7e1e0862e, 0x3a10f462e,
    0x7c2221108, 0x3a317462e, 0x3a317842e, 0x3a31fc631, 0x7a31f463e, 0x3a308422e, 0x7a318c63e,
    0x7e10f421f, 0x7e10f4210, 0x3a30bc62f, 0x4631fc631, 0x7c842109f, 0x1c210862e, 0x4654c5251,
    0x42108421f, 0x4775ac631, 0x4739ace71, 0x3a318c62e, 0x7a31f4210, 0x3a318d64d, 0x7a31f5251,
    0x3e107043e, 0x7c8421084, 0x46318c62e, 0x46318a944, 0x4631ad771, 0x462a22a31, 0x462a21084,
    0x7c222221f, 0x672222273, 0x000000000,
};

static const uint8_t green[] = {70, 230, 110}, amber[] = {255, 190, 40}, black[] = {0, 0, 0};

typedef struct {
    uint8_t *rgb;
    int width, height;
} Picture;

static void fill(const Picture *picture, VigilBox box, const uint8_t colour[3]) {
    box = vigil_box_intersection(box, (VigilBox){0, 0, picture->width, picture->height});
    for (size_t y = (size_t)box.y; y < (size_t)(box.y + box.height); y++)
        for (size_t x = (size_t)box.x; x < (size_t)(box.x + box.width); x++)
            memcpy(picture->rgb + (y * (size_t)picture->width + x) * 3, colour, 3);
}

static void draw_text(const Picture *picture, const char *text, double x, double y, double dot) {
    for (; *text; text++) {
        uint64_t bits = glyphs[strchr(glyph_names, *text) - glyph_names];
        for (int row = GLYPH_HEIGHT - 1; row >= 0; row--)
            for (int column = GLYPH_WIDTH - 1; column >= 0; column--, bits >>= 1)
                if (bits & 1)
                    fill(picture, (VigilBox){x + column * dot, y + row * dot, dot, dot}, black);
        x += (GLYPH_WIDTH + 1) * dot;
    }
}

static void draw_plate(const Picture *picture, const Plate *plate) {
    const double dot = ceil(picture->width / 450.0);
    const uint8_t *colour = plate->text[0] ? green : amber;
    const VigilBox box = vigil_box_grow(plate->box, 2 * dot, 2 * dot);
    fill(picture, (VigilBox){box.x, box.y, box.width, dot}, colour);
    fill(picture, (VigilBox){box.x, box.y + box.height - dot, box.width, dot}, colour);
    fill(picture, (VigilBox){box.x, box.y, dot, box.height}, colour);
    fill(picture, (VigilBox){box.x + box.width - dot, box.y, dot, box.height}, colour);

    char text[2 * VIGIL_PLATE_SIZE] = "UNREADABLE";
    if (plate->text[0])
        g_snprintf(text, sizeof text, "%s %d%%", plate->text, (int)(plate->confidence * 100));
    VigilBox label = {.width = (double)(strlen(text) * (GLYPH_WIDTH + 1) + 3) * dot,
                      .height = (GLYPH_HEIGHT + 4) * dot};
    label.x = fmax(fmin(box.x, picture->width - label.width), 0);
    label.y = box.y >= label.height ? box.y - label.height
                                    : fmin(box.y + box.height, picture->height - label.height);
    fill(picture, label, colour);
    draw_text(picture, text, label.x + 2 * dot, label.y + 2 * dot, dot);
}

VigilError *save_file(const char *path, const void *bytes, size_t length) {
    g_autoptr(GError) failure = nullptr;
    if (!g_file_set_contents(path, bytes, (gssize)length, &failure))
        return vigil_error_new("%s", failure->message);
    return nullptr;
}

VigilError *encode_frame(VigilBlob *frame, GBytes **encoded) {
    VigilBlob *jpeg = nullptr;
    const uint8_t *bytes = nullptr;
    VigilError *error = vigil_frame_jpeg(frame, &jpeg);
    if (!error)
        error = vigil_blob_bytes(jpeg, &bytes);
    if (!error)
        *encoded = g_bytes_new(bytes, vigil_blob_length(jpeg));
    vigil_blob_unref(jpeg);
    vigil_blob_unref(frame);
    return error;
}

static VigilError *save_picture(const Picture *picture, const char *path) {
    const VigilPlanes planes = {
        VIGIL_PLANES_RGB, picture->width, picture->height, {picture->rgb}, {picture->width * 3}};
    VigilBlob *frame = nullptr;
    g_autoptr(GBytes) jpeg = nullptr;
    VIGIL_TRY(vigil_frame_wrap(&planes, nullptr, nullptr, &frame));
    VIGIL_TRY(encode_frame(frame, &jpeg));
    return save_file(path, g_bytes_get_data(jpeg, nullptr), g_bytes_get_size(jpeg));
}

VigilError *annotate_still(const Still *still, const char *path) {
    Picture picture = {};
    VIGIL_TRY(vigil_frame_size(still->frame, &picture.width, &picture.height));
    g_autofree uint8_t *rgb = g_malloc((size_t)picture.width * (size_t)picture.height * 3);
    const VigilView view = {VIGIL_RGB, .width = picture.width, .height = picture.height};
    VIGIL_TRY(vigil_frame_render(still->frame, &view, rgb, picture.width * 3));
    picture.rgb = rgb;
    for (unsigned i = still->plates->len; i > 0; i--)
        draw_plate(&picture, &g_array_index(still->plates, Plate, i - 1));
    return save_picture(&picture, path);
}
