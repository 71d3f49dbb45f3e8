/* The model's layout is set in training/detector.py and training/detector_export.py. */
#include "detector.h"

#include <glib.h>
#include <libyuv/scale.h>
#include <math.h>

constexpr int CELL = 8;
constexpr int CELL_VALUES = 9; /* a logit, then four corners */
constexpr int CORNER_UNIT = 16;
constexpr int SIDE_MULTIPLE = 16;
constexpr int TILE = 4; /* the side of a square of pixels that pose as the channels of one */
constexpr int TILE_MARGIN = 2;

/* The model knows plates of about 14 to 104 pixels. Each level of the pyramid is a third the size
 * of the one before, until a plate that fills the picture is in that range. */
constexpr double SMALLEST_PLATE = 18.0;
constexpr int LARGEST_PLATE = 96;
constexpr int LEVEL_STEP = 3;
constexpr double MAX_ENLARGEMENT = 1.5;
constexpr double MAX_PIXELS = 8.5e6;
constexpr double WORTH_A_LOOK = 0.2;

constexpr int CLOSE_WIDTH = 128;
constexpr int CLOSE_HEIGHT = 96;
constexpr double CLOSE_PLATE_AREA = 64.0 * 26;
constexpr double DOUBT_FROM = 0.3;
constexpr double DOUBT_TO = 0.9;
constexpr double STEP_BACK = 0.2;

/* A picture as the model takes it: padded with grey to whole cells. */
typedef struct {
    uint8_t *pixels;
    int width, height;
    int border; /* on the left and top; the right and bottom have at least as much */
    int padded_width, padded_height;
    Quad shows; /* the part of the frame in the unpadded picture */
} Canvas;

bool detector_fits(const Model *model) {
    return model->takes_bytes && model->input.rank == 4 && model->input.size[3] == TILE * TILE &&
           model->output.rank == 4 && model->output.size[3] == CELL_VALUES;
}

static int padded(int side) {
    return (side + SIDE_MULTIPLE - 1) / SIDE_MULTIPLE * SIDE_MULTIPLE;
}

static uint8_t *picture_in(const Canvas *canvas) {
    return canvas->pixels + canvas->border * (canvas->padded_width + 1);
}

static Canvas canvas_new(double width, double height, Quad shows) {
    Canvas canvas = {
        .width = MAX((int)lround(width), 1), .height = MAX((int)lround(height), 1), .shows = shows};
    /* A plate that fills the picture is known by its outline only if there is something round it.
     */
    canvas.border = canvas.width <= CLOSE_WIDTH ? SIDE_MULTIPLE : 0;
    canvas.padded_width = padded(canvas.width + 2 * canvas.border);
    canvas.padded_height = padded(canvas.height + 2 * canvas.border);
    const size_t bytes = (size_t)canvas.padded_width * (size_t)canvas.padded_height;
    canvas.pixels = memset(g_malloc(bytes), NEUTRAL_GREY, bytes);
    return canvas;
}

static void shrink(Canvas *canvas) {
    const Canvas small = canvas_new((double)canvas->width / LEVEL_STEP,
                                    (double)canvas->height / LEVEL_STEP, canvas->shows);
    ScalePlane(picture_in(canvas), canvas->padded_width, canvas->width, canvas->height,
               picture_in(&small), small.padded_width, small.width, small.height, kFilterBox);
    g_free(canvas->pixels);
    *canvas = small;
}

static const float *cell_at(const Tensor *cells, int row, int column) {
    return cells->values + (row * cells->shape.size[2] + column) * CELL_VALUES;
}

static double probability(double logit) {
    return 1 / (1 + exp(-logit));
}

/* False unless this cell is the best of its neighbours. They all vote on the corners. */
static bool read_peak(const Tensor *cells, int row, int column, Detection *peak) {
    const float logit = *cell_at(cells, row, column);
    *peak = (Detection){.score = probability(logit)};
    double votes = 0;
    for (int y = MAX(row - 1, 0); y <= row + 1 && y < cells->shape.size[1]; y++) {
        for (int x = MAX(column - 1, 0); x <= column + 1 && x < cells->shape.size[2]; x++) {
            const float *cell = cell_at(cells, y, x);
            if (cell[0] > logit)
                return false;
            const double weight = pow(probability(cell[0]), 2);
            votes += weight;
            for (int i = 0; i < 4; i++) {
                peak->quad.corners[i].x +=
                    weight * ((x + 0.5) * CELL + cell[1 + 2 * i] * CORNER_UNIT);
                peak->quad.corners[i].y +=
                    weight * ((y + 0.5) * CELL + cell[2 + 2 * i] * CORNER_UNIT);
            }
        }
    }
    for (Point *corner = peak->quad.corners; corner < peak->quad.corners + 4; corner++)
        *corner = (Point){corner->x / votes, corner->y / votes};
    return quad_across(peak->quad).x > 2 && quad_down(peak->quad).y > 1;
}

/* Owned: the canvas within a grey margin, tile by tile. */
static uint8_t *cut_into_tiles(const Canvas *canvas, Shape *shape) {
    const int width = canvas->padded_width + 2 * TILE_MARGIN;
    const int height = canvas->padded_height + 2 * TILE_MARGIN;
    *shape = (Shape){4, {1, height / TILE, width / TILE, TILE * TILE}};
    uint8_t *tiles = g_malloc((size_t)width * height);
    g_autofree uint8_t *line = g_malloc(width);
    for (int y = 0; y < height; y++) {
        const int row = y - TILE_MARGIN;
        memset(line, NEUTRAL_GREY, width);
        if (row >= 0 && row < canvas->padded_height)
            memcpy(line + TILE_MARGIN, canvas->pixels + row * canvas->padded_width,
                   canvas->padded_width);
        uint8_t *band = tiles + (y - y % TILE) * width + y % TILE * TILE;
        for (int x = 0; x < width; x += TILE)
            memcpy(band + x * TILE, line + x, TILE);
    }
    return tiles;
}

static VigilError *scan(const Model *model, const Canvas *canvas, Detections *found) {
    Shape shape;
    g_autofree uint8_t *tiles = cut_into_tiles(canvas, &shape);
    const double least = log(WORTH_A_LOOK / (1 - WORTH_A_LOOK));
    Tensor cells;
    VIGIL_TRY(model_run(model, tiles, shape, &cells));
    for (int row = 0; row < cells.shape.size[1]; row++) {
        for (int column = 0; column < cells.shape.size[2]; column++) {
            Detection peak;
            if (!(*cell_at(&cells, row, column) >= least) || !read_peak(&cells, row, column, &peak))
                continue;
            for (Point *corner = peak.quad.corners; corner < peak.quad.corners + 4; corner++)
                *corner = quad_point(canvas->shows, (corner->x - canvas->border) / canvas->width,
                                     (corner->y - canvas->border) / canvas->height);
            detections_add(found, peak);
        }
    }
    tensor_clear(&cells);
    return nullptr;
}

VigilError *detector_search(const Model *model, VigilBlob *frame, VigilBox region, double min_width,
                            Detections *found) {
    const double scale = fmin(fmin(SMALLEST_PLATE / min_width, MAX_ENLARGEMENT),
                              sqrt(MAX_PIXELS / vigil_box_area(region)));
    Canvas canvas = canvas_new(region.width * scale, region.height * scale, quad_of_box(region));
    const VigilView view = {VIGIL_LUMA, region, canvas.width, canvas.height};
    VigilError *error = vigil_frame_render(frame, &view, picture_in(&canvas), canvas.padded_width);
    while (!error) {
        error = scan(model, &canvas, found);
        if (canvas.width <= LARGEST_PLATE || canvas.height < SIDE_MULTIPLE)
            break;
        shrink(&canvas);
    }
    g_free(canvas.pixels);
    return error;
}

/* The part of the frame around a plate, turned to lie level with it. */
static Quad surroundings(Quad plate) {
    const Point centre = quad_point(plate, 0.5, 0.5);
    const Point across = quad_across(plate);
    const double width = point_length(across);
    const double pixel = sqrt(width * point_length(quad_down(plate)) / CLOSE_PLATE_AREA);
    const Point unit = {across.x / width * pixel, across.y / width * pixel};
    Quad around =
        quad_of_box((VigilBox){-CLOSE_WIDTH / 2.0, -CLOSE_HEIGHT / 2.0, CLOSE_WIDTH, CLOSE_HEIGHT});
    for (Point *corner = around.corners; corner < around.corners + 4; corner++)
        *corner = (Point){centre.x + corner->x * unit.x - corner->y * unit.y,
                          centre.y + corner->x * unit.y + corner->y * unit.x};
    return around;
}

static Quad mirrored(Quad quad) {
    return (Quad){{quad.corners[1], quad.corners[0], quad.corners[3], quad.corners[2]}};
}

/* Replaces `plate` with what is seen at its place in this part of the frame; with a score of 0 if
 * nothing is. */
static VigilError *look_closely(const Model *model, VigilBlob *frame, Quad view, Detection *plate) {
    uint8_t pixels[CLOSE_WIDTH * CLOSE_HEIGHT];
    const Canvas canvas = {.pixels = pixels,
                           .width = CLOSE_WIDTH,
                           .height = CLOSE_HEIGHT,
                           .padded_width = CLOSE_WIDTH,
                           .padded_height = CLOSE_HEIGHT,
                           .shows = view};
    VIGIL_TRY(quad_straighten(frame, view, OUTSIDE_GREY, pixels, CLOSE_WIDTH, CLOSE_HEIGHT));
    Detections seen;
    seen.count = 0;
    VIGIL_TRY(scan(model, &canvas, &seen));
    for (const Detection *again = seen.items; again < seen.items + seen.count; again++) {
        if (box_containment(quad_bounds(again->quad), quad_bounds(plate->quad)) > SAME_PLATE) {
            *plate = *again;
            return nullptr;
        }
    }
    plate->score = 0;
    return nullptr;
}

VigilError *detector_refine(const Model *model, VigilBlob *frame, Detection *plate) {
    const double rough = plate->score;
    VIGIL_TRY(look_closely(model, frame, surroundings(plate->quad), plate));
    const double close = plate->score;
    plate->score = (rough + close) / 2;
    if (plate->score < DOUBT_FROM || plate->score > DOUBT_TO)
        return nullptr;
    /* A plate is still one when mirrored and further off; a chance likeness often is not. */
    Detection other = *plate;
    const Quad wider = quad_grow(plate->quad, STEP_BACK, STEP_BACK);
    VIGIL_TRY(look_closely(model, frame, mirrored(surroundings(wider)), &other));
    plate->score = (rough + (close + other.score) / 2) / 2;
    return nullptr;
}
