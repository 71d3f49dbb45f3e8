/* Rectangles of pixels, and how a stored picture turns into an upright one. */
#ifndef VIGIL_IMAGE_GEOMETRY_H
#define VIGIL_IMAGE_GEOMETRY_H

#include <math.h>
#include <vigil/frame.h>

typedef struct {
    int x, y, width, height;
} Rect;

/* The stored axes are flipped first, and then swapped. */
typedef struct {
    bool flip_x, flip_y, transposed;
} Turn;

/* Where a view goes. Its size is upright. */
typedef struct {
    uint8_t *pixels;
    int width, height, stride;
} Target;

static inline Turn turn_of(int64_t orientation) {
    static const Turn turns[] = {
        [2] = {.flip_x = true},
        [3] = {.flip_x = true, .flip_y = true},
        [4] = {.flip_y = true},
        [5] = {.transposed = true},
        [6] = {.transposed = true, .flip_y = true},
        [7] = {.transposed = true, .flip_x = true, .flip_y = true},
        [8] = {.transposed = true, .flip_x = true},
    };
    return turns[orientation >= 1 && orientation <= 8 ? orientation : 1];
}

static inline int pixel_bytes(VigilPixelFormat format) {
    return format == VIGIL_RGB ? 3 : 1;
}

/* The whole pixels that `box` touches. */
static inline Rect rect_around(VigilBox box) {
    int x = (int)floor(box.x), y = (int)floor(box.y);
    return (Rect){x, y, (int)ceil(box.x + box.width) - x, (int)ceil(box.y + box.height) - y};
}

static inline VigilBox rect_shrunk(Rect rect, double by) {
    return (VigilBox){rect.x / by, rect.y / by, rect.width / by, rect.height / by};
}

/* `box` as seen from the corner of `origin`. */
static inline VigilBox box_within(VigilBox box, Rect origin) {
    return (VigilBox){box.x - origin.x, box.y - origin.y, box.width, box.height};
}

#endif
