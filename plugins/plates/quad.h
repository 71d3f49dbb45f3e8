/* Quads: a plate's four corners in a frame, and its pixels made straight. Any thread. */
#ifndef PLATES_QUAD_H
#define PLATES_QUAD_H

#include <vigil/frame.h>

constexpr int NEUTRAL_GREY = 128; /* what the detector was taught to expect outside a picture */
constexpr int QUAD_TEXT_SIZE = 128;

typedef struct {
    double x, y;
} Point;

typedef struct {
    Point corners[4]; /* clockwise from the top left */
} Quad;

Quad quad_of_box(VigilBox box);
VigilBox quad_bounds(Quad quad);

/* The point that lies these fractions across and down the quad. */
Point quad_point(Quad quad, double across, double down);

/* The quad's mean left-to-right and top-to-bottom edges. */
Point quad_across(Quad quad);
Point quad_down(Quad quad);
double point_length(Point point);

/* Adds a margin on each side, in fractions of its width and height. */
Quad quad_grow(Quad quad, double margin_x, double margin_y);

/* As text, a quad is "x,y x,y x,y x,y" to a tenth of a pixel. Returns `text`. */
const char *quad_format(Quad quad, char text[QUAD_TEXT_SIZE]);
bool quad_parse(const char *text, Quad *quad);

typedef enum { OUTSIDE_GREY, OUTSIDE_EDGE } Outside;

/* Fills `width` by `height` bytes with the luma inside the quad. */
VigilError *quad_straighten(VigilBlob *frame, Quad quad, Outside outside, uint8_t *pixels,
                            int width, int height);

/* `*box` is the whole frame. */
VigilError *frame_box(VigilBlob *frame, VigilBox *box);

/* The whole pixels of `frame` that `box` touches; all zero if there are none. */
VigilBox pixels_under(VigilBox box, VigilBox frame);

#endif
