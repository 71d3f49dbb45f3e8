#include "quad.h"

#include <glib.h>
#include <math.h>

/* Pixels are first averaged down to this multiple of the result's density, to avoid aliasing. */
constexpr double OVERSAMPLING = 1.5;
constexpr int FIXED_ONE = 65536;

Quad quad_of_box(VigilBox box) {
    const double right = box.x + box.width;
    const double bottom = box.y + box.height;
    return (Quad){{{box.x, box.y}, {right, box.y}, {right, bottom}, {box.x, bottom}}};
}

VigilBox quad_bounds(Quad quad) {
    Point low = quad.corners[0];
    Point high = low;
    for (int i = 1; i < 4; i++) {
        low = (Point){MIN(low.x, quad.corners[i].x), MIN(low.y, quad.corners[i].y)};
        high = (Point){MAX(high.x, quad.corners[i].x), MAX(high.y, quad.corners[i].y)};
    }
    return (VigilBox){low.x, low.y, high.x - low.x, high.y - low.y};
}

static Point between(Point from, Point to, double part) {
    return (Point){from.x + (to.x - from.x) * part, from.y + (to.y - from.y) * part};
}

Point quad_point(Quad quad, double across, double down) {
    return between(between(quad.corners[0], quad.corners[1], across),
                   between(quad.corners[3], quad.corners[2], across), down);
}

static Point difference(Point to, Point from) {
    return (Point){to.x - from.x, to.y - from.y};
}

Point quad_across(Quad quad) {
    return difference(quad_point(quad, 1, 0.5), quad_point(quad, 0, 0.5));
}

Point quad_down(Quad quad) {
    return difference(quad_point(quad, 0.5, 1), quad_point(quad, 0.5, 0));
}

double point_length(Point point) {
    return hypot(point.x, point.y);
}

Quad quad_grow(Quad quad, double margin_x, double margin_y) {
    return (Quad){
        {quad_point(quad, -margin_x, -margin_y), quad_point(quad, 1 + margin_x, -margin_y),
         quad_point(quad, 1 + margin_x, 1 + margin_y), quad_point(quad, -margin_x, 1 + margin_y)}};
}

const char *quad_format(Quad quad, char text[QUAD_TEXT_SIZE]) {
    text[0] = '\0';
    for (int i = 0; i < 8; i++) {
        const Point corner = quad.corners[i / 2];
        char number[QUAD_TEXT_SIZE / 8 - 1];
        g_ascii_formatd(number, sizeof number, "%.1f", i % 2 ? corner.y : corner.x);
        if (i)
            g_strlcat(text, i % 2 ? "," : " ", QUAD_TEXT_SIZE);
        g_strlcat(text, number, QUAD_TEXT_SIZE);
    }
    return text;
}

bool quad_parse(const char *text, Quad *quad) {
    for (int i = 0; text && i < 8; i++) {
        char *end = nullptr;
        const double number = g_ascii_strtod(text, &end);
        *(i % 2 ? &quad->corners[i / 2].y : &quad->corners[i / 2].x) = number;
        text = end == text || !isfinite(number) ? nullptr : end + (*end == ',');
    }
    return text && !*text;
}

VigilError *frame_box(VigilBlob *frame, VigilBox *box) {
    int width = 0;
    int height = 0;
    VigilError *error = vigil_frame_size(frame, &width, &height);
    *box = (VigilBox){0, 0, width, height};
    return error;
}

VigilBox pixels_under(VigilBox box, VigilBox frame) {
    const VigilBox inside = vigil_box_intersection(box, frame);
    if (!(vigil_box_area(inside) > 0))
        return (VigilBox){};
    const double left = floor(inside.x);
    const double top = floor(inside.y);
    return (VigilBox){left, top, ceil(inside.x + inside.width) - left,
                      ceil(inside.y + inside.height) - top};
}

/* Bilinear, at fixed-point coordinates that count from the first pixel's centre. */
static uint8_t sample(const VigilImage *image, int64_t x, int64_t y, Outside outside) {
    const int64_t last_x = (int64_t)(image->width - 1) * FIXED_ONE;
    const int64_t last_y = (int64_t)(image->height - 1) * FIXED_ONE;
    int right = 1;
    int below = image->stride;
    if (x < 0 || y < 0 || x >= last_x || y >= last_y) {
        if (outside == OUTSIDE_GREY &&
            MAX(MAX(-x, x - last_x), MAX(-y, y - last_y)) > FIXED_ONE / 2)
            return NEUTRAL_GREY;
        x = CLAMP(x, 0, last_x);
        y = CLAMP(y, 0, last_y);
        right *= x < last_x;
        below *= y < last_y;
    }
    const uint8_t *at = image->pixels + (y >> 16) * image->stride + (x >> 16);
    const int across = (int)(x >> 8) & 255;
    const int down = (int)(y >> 8) & 255;
    const int upper = at[0] * 256 + (at[right] - at[0]) * across;
    const int lower = at[below] * 256 + (at[below + right] - at[below]) * across;
    return (uint8_t)((upper * 256 + (lower - upper) * down + FIXED_ONE / 2) >> 16);
}

static void warp(const VigilImage *image, Quad quad, Outside outside, uint8_t *pixels, int width,
                 int height) {
    for (Point *corner = quad.corners; corner < quad.corners + 4; corner++) {
        corner->x = (corner->x - image->region.x) * image->width / image->region.width - 0.5;
        corner->y = (corner->y - image->region.y) * image->height / image->region.height - 0.5;
        *corner = (Point){corner->x * FIXED_ONE, corner->y * FIXED_ONE};
    }
    for (int row = 0; row < height; row++) {
        const Point start = quad_point(quad, 0.5 / width, (row + 0.5) / height);
        const Point step = difference(quad_point(quad, 1.5 / width, (row + 0.5) / height), start);
        int64_t x = (int64_t)start.x;
        int64_t y = (int64_t)start.y;
        for (int column = 0; column < width; column++, x += (int64_t)step.x, y += (int64_t)step.y)
            *pixels++ = sample(image, x, y, outside);
    }
}

VigilError *quad_straighten(VigilBlob *frame, Quad quad, Outside outside, uint8_t *pixels,
                            int width, int height) {
    VigilBox whole;
    VIGIL_TRY(frame_box(frame, &whole));
    const VigilBox region = pixels_under(vigil_box_grow(quad_bounds(quad), 2, 2), whole);
    if (region.width == 0) {
        memset(pixels, NEUTRAL_GREY, (size_t)width * (size_t)height);
        return nullptr;
    }
    const double scale_x = fmin(OVERSAMPLING * width / point_length(quad_across(quad)), 1);
    const double scale_y = fmin(OVERSAMPLING * height / point_length(quad_down(quad)), 1);
    const VigilView view = {VIGIL_LUMA, region, (int)ceil(region.width * scale_x),
                            (int)ceil(region.height * scale_y)};
    VigilImage image;
    VIGIL_TRY(vigil_frame_view(frame, &view, &image));
    warp(&image, quad, outside, pixels, width, height);
    return nullptr;
}
