/* The picture is cut into small cells. Each is fitted to its background by a gain and an offset,
 * and moves if much is left unexplained. A change of exposure, a cloud or the switch to infrared
 * alters gain and offset but not the pattern, so it needs no relearning and causes no blind spell.
 */
#include "background.h"

#include <glib.h>
#include <math.h>

#include "thumbnail.h"

enum {
    CELL = 5,
    CELL_AREA = CELL * CELL,
    MAX_CELLS = THUMBNAIL_MAX_SIDE / CELL + 1, /* along one side */
    ROW = (MAX_CELLS * CELL + 15) / 16 * 16,   /* a fixed length lets compilers vectorise */
};

constexpr double BLEND_SECONDS = 3.0;   /* for the background to follow a slow change */
constexpr double UNREST_SECONDS = 4.0;  /* for a cell to get used to rain or leaves */
constexpr double SETTLE_SECONDS = 0.35; /* for something that has stopped to become background */
constexpr double RECENT_SECONDS = 0.3;
constexpr double FRESH_SECONDS = 0.2;
constexpr float GAIN_RANGE = 2.0F; /* how far a cell's gain may lie from the picture's */

/* What is left unexplained must exceed noise of this many grey levels, and this share of the
 * cell's own pattern. Learned unrest raises both only so far: a plate always gets through. */
constexpr float QUIET_NOISE = 3.5F;
constexpr float QUIET_SHARE = 0.10F;
constexpr float RESTLESS_NOISE = 9.0F;
constexpr float RESTLESS_SHARE = 0.45F;
constexpr float USUAL_CONTRAST = 40.0F; /* the noise levels shrink for a picture with less */

/* Of a cell and its reference, as means over its pixels. */
typedef struct {
    float mean, variance, reference_variance, covariance;
} Moments;

typedef struct {
    Moments moments;
    float unexplained, threshold;
    float unrest;     /* what is usually unexplained here */
    float busy_for;   /* seconds since it began to move */
    float quiet_for;  /* seconds since it moved */
    float steady_for; /* seconds that it has moved against the background, yet stayed the same */
    bool watched, differs, moves;
} Cell;

struct Background {
    VigilBox frame;
    int width, height, columns, rows, watched;
    float sensitivity, gain, noise_scale, brightness;
    double age;
    float *learned;
    uint8_t *current, *previous;
    Cell *cells;
};

/* Repeats the last column and row, so that every cell is whole. */
static void load_current(Background *self, const VigilImage *thumbnail) {
    for (int y = 0; y < self->rows * CELL; y++) {
        const uint8_t *from = thumbnail->pixels + MIN(y, self->height - 1) * thumbnail->stride;
        uint8_t *to = self->current + y * ROW;
        memcpy(to, from, self->width);
        memset(to + self->width, from[self->width - 1], ROW - self->width);
    }
}

Background *background_new(const VigilImage *thumbnail, double sensitivity) {
    Background *self = g_new(Background, 1);
    *self = (Background){
        .frame = thumbnail->region,
        .width = thumbnail->width,
        .height = thumbnail->height,
        .columns = (thumbnail->width + CELL - 1) / CELL,
        .rows = (thumbnail->height + CELL - 1) / CELL,
        .sensitivity = sensitivity,
    };
    size_t pixels = (size_t)self->rows * CELL * ROW;
    self->learned = g_new(float, pixels);
    self->current = g_malloc(pixels);
    self->cells = g_new0(Cell, self->columns * self->rows);
    load_current(self, thumbnail);
    self->previous = g_memdup2(self->current, pixels);
    for (size_t i = 0; i < pixels; i++)
        self->learned[i] = self->current[i];
    for (int i = 0; i < self->columns * self->rows; i++)
        self->cells[i].quiet_for = INFINITY;
    background_set_zones(self, nullptr);
    return self;
}

void background_free(Background *self) {
    if (!self)
        return;
    g_free(self->learned);
    g_free(self->current);
    g_free(self->previous);
    g_free(self->cells);
    g_free(self);
}

bool background_fits(const Background *self, const VigilImage *thumbnail) {
    return thumbnail->region.width == self->frame.width &&
           thumbnail->region.height == self->frame.height;
}

/* By its centre, unless that is in no zone: a thin zone may pass between the centres of cells. */
static bool is_watched(const Background *self, const VigilZones *zones, int column, int row) {
    double across = (double)CELL / self->width, down = (double)CELL / self->height;
    double x = (column + 0.5) * across, y = (row + 0.5) * down;
    if (vigil_zones_allow(zones, x, y))
        return true;
    if (vigil_zones_name_at(zones, x, y))
        return false;
    for (int i = -1; i <= 1; i += 2)
        for (int j = -1; j <= 1; j += 2)
            if (vigil_zones_name_at(zones, x + i * across / 3, y + j * down / 3) &&
                vigil_zones_allow(zones, x + i * across / 3, y + j * down / 3))
                return true;
    return false;
}

void background_set_zones(Background *self, const VigilZones *zones) {
    self->watched = 0;
    for (int row = 0; row < self->rows; row++)
        for (int column = 0; column < self->columns; column++) {
            bool watched = is_watched(self, zones, column, row);
            self->cells[row * self->columns + column].watched = watched;
            self->watched += watched;
        }
}

/* Of pixels `a` and their reference `b`. */
typedef struct {
    float a, b, aa, bb, ab;
} Sums;

static Moments moments_of(Sums sums) {
    const float each = 1.0F / CELL_AREA;
    float a = sums.a * each, b = sums.b * each;
    return (Moments){a, sums.aa * each - a * a, sums.bb * each - b * b, sums.ab * each - a * b};
}

static void measure_row(Background *self, int row) {
    float a[ROW] = {}, b[ROW] = {}, aa[ROW] = {}, bb[ROW] = {}, ab[ROW] = {};
    for (int y = row * CELL; y < (row + 1) * CELL; y++) {
        const uint8_t *current = self->current + y * ROW;
        const float *learned = self->learned + y * ROW;
        for (int x = 0; x < ROW; x++) {
            float now = current[x], then = learned[x];
            a[x] += now;
            b[x] += then;
            aa[x] += now * now;
            bb[x] += then * then;
            ab[x] += now * then;
        }
    }
    for (int column = 0; column < self->columns; column++) {
        Sums sums = {};
        for (int x = column * CELL; x < (column + 1) * CELL; x++)
            sums = (Sums){sums.a + a[x], sums.b + b[x], sums.aa + aa[x], sums.bb + bb[x],
                          sums.ab + ab[x]};
        self->cells[row * self->columns + column].moments = moments_of(sums);
    }
}

/* The whole picture's gain against the background, and how much contrast it has. */
static void measure_light(Background *self) {
    int count = self->columns * self->rows;
    float now = 1, then = 1, sum = 0, squares = 0;
    for (int i = 0; i < count; i++) {
        const Moments *m = &self->cells[i].moments;
        sum += m->mean;
        squares += m->mean * m->mean + m->variance;
        /* Only cells that kept their pattern tell about the light. */
        if (m->covariance > 0 &&
            m->covariance * m->covariance > 0.8F * m->variance * m->reference_variance) {
            now += m->covariance;
            then += m->reference_variance;
        }
    }
    self->gain = now / then;
    self->brightness = sum / count;
    float variance = squares / count - self->brightness * self->brightness;
    self->noise_scale = CLAMP(variance / (USUAL_CONTRAST * USUAL_CONTRAST), 0.15F, 1);
}

static float unexplained(const Moments *m, float usual_gain) {
    float gain = m->covariance / (m->reference_variance + 0.1F);
    /* Pixels near white are clipped, which flattens any pattern. */
    float least = m->mean > 235 ? 0 : usual_gain / GAIN_RANGE;
    gain = CLAMP(gain, least, usual_gain * GAIN_RANGE);
    return m->variance - 2 * gain * m->covariance + gain * gain * m->reference_variance;
}

/* Returns what is unexplained in a usual cell: this frame's noise. */
static float explain(Background *self) {
    float loudest = RESTLESS_NOISE * RESTLESS_NOISE * self->noise_scale, sum = 0;
    int count = 1;
    for (Cell *cell = self->cells; cell < self->cells + self->columns * self->rows; cell++) {
        cell->unexplained = unexplained(&cell->moments, self->gain);
        if (cell->unexplained < loudest / 2) {
            sum += cell->unexplained;
            count++;
        }
    }
    return sum / count;
}

static void judge(const Background *self, Cell *cell, float noise) {
    float pattern = MAX(cell->moments.variance, 0);
    float quiet = QUIET_NOISE * QUIET_NOISE * self->noise_scale + QUIET_SHARE * pattern;
    float restless = RESTLESS_NOISE * RESTLESS_NOISE * self->noise_scale + RESTLESS_SHARE * pattern;
    cell->threshold = MIN(quiet + MAX(4 * cell->unrest, 2 * noise), restless) / self->sensitivity;
    cell->differs = cell->unexplained > cell->threshold;
    cell->unexplained = MIN(cell->unexplained, restless);
}

/* A raindrop, an insect or a leaf changes a cell or two; a vehicle changes a patch. */
static bool has_company(const Background *self, int column, int row) {
    int differing = 0;
    for (int y = MAX(row - 1, 0); y <= MIN(row + 1, self->rows - 1); y++)
        for (int x = MAX(column - 1, 0); x <= MIN(column + 1, self->columns - 1); x++)
            differing += self->cells[y * self->columns + x].differs;
    return differing >= 3;
}

typedef struct {
    int left, top, right, bottom;
} Span;

static void span_add(Span *span, int column, int row) {
    *span = (Span){MIN(span->left, column), MIN(span->top, row), MAX(span->right, column + 1),
                   MAX(span->bottom, row + 1)};
}

static VigilBox span_box(const Background *self, Span span, double margin_x, double margin_y) {
    double across = CELL * self->frame.width / self->width;
    double down = CELL * self->frame.height / self->height;
    double left = floor((span.left - margin_x) * across), top = floor((span.top - margin_y) * down);
    VigilBox box = {left, top, ceil((span.right + margin_x) * across) - left,
                    ceil((span.bottom + margin_y) * down) - top};
    return vigil_box_intersection(box, self->frame);
}

static Movement find_movement(Background *self) {
    Span moving = {MAX_CELLS, MAX_CELLS, 0, 0}, recent = moving;
    int count = 0, fresh = 0;
    Cell *cell = self->cells;
    for (int row = 0; row < self->rows; row++)
        for (int column = 0; column < self->columns; column++, cell++) {
            bool moved = cell->quiet_for < RECENT_SECONDS;
            cell->moves = cell->differs && cell->watched && has_company(self, column, row);
            if (cell->moves || moved)
                span_add(&recent, column, row);
            if (cell->moves) {
                span_add(&moving, column, row);
                count++;
                fresh += !moved || cell->busy_for < FRESH_SECONDS;
            }
        }
    if (count == 0)
        return (Movement){};
    return (Movement){(double)count / self->watched, (double)fresh / count,
                      span_box(self, moving, 0, 0), span_box(self, recent, 2, 1.5),
                      self->brightness};
}

Movement background_compare(Background *self, const VigilImage *thumbnail) {
    load_current(self, thumbnail);
    for (int row = 0; row < self->rows; row++)
        measure_row(self, row);
    measure_light(self);
    float noise = explain(self);
    for (int i = 0; i < self->columns * self->rows; i++)
        judge(self, &self->cells[i], noise);
    return find_movement(self);
}

static bool is_as_before(const Background *self, int column, int row, float threshold) {
    int a = 0, b = 0, aa = 0, bb = 0, ab = 0;
    for (int y = row * CELL; y < (row + 1) * CELL; y++)
        for (int x = column * CELL; x < (column + 1) * CELL; x++) {
            int now = self->current[y * ROW + x], then = self->previous[y * ROW + x];
            a += now;
            b += then;
            aa += now * now;
            bb += then * then;
            ab += now * then;
        }
    Moments moments = moments_of((Sums){a, b, aa, bb, ab});
    return unexplained(&moments, 1) <= threshold;
}

/* Returns how far the cell's background should move towards the current picture. */
static float learn_cell(Background *self, int column, int row, float seconds) {
    Cell *cell = &self->cells[row * self->columns + column];
    /* A young background has little to go by, and learns faster. */
    float unrest_rate = seconds / (MIN(self->age, UNREST_SECONDS) + seconds + 0.5F);
    cell->unrest += (cell->unexplained - cell->unrest) * unrest_rate;
    cell->busy_for = cell->quiet_for < RECENT_SECONDS ? cell->busy_for + seconds : 0;
    cell->quiet_for = cell->moves ? 0 : cell->quiet_for + seconds;
    bool steady = cell->differs && is_as_before(self, column, row, cell->threshold);
    cell->steady_for = steady ? cell->steady_for + seconds : 0;
    if (cell->steady_for >= SETTLE_SECONDS)
        return 1;
    return cell->moves ? 0 : seconds / (MIN(self->age, BLEND_SECONDS) + seconds + 1);
}

static void blend_line(float *restrict learned, const uint8_t *restrict current,
                       const float *restrict rates) {
    for (int x = 0; x < ROW; x++)
        learned[x] += (current[x] - learned[x]) * rates[x];
}

void background_learn(Background *self, double seconds) {
    for (int row = 0; row < self->rows; row++) {
        float rates[ROW] = {};
        for (int column = 0; column < self->columns; column++) {
            float rate = learn_cell(self, column, row, seconds);
            for (int x = 0; x < CELL; x++)
                rates[column * CELL + x] = rate;
        }
        for (int y = row * CELL; y < (row + 1) * CELL; y++)
            blend_line(self->learned + y * ROW, self->current + y * ROW, rates);
    }
    uint8_t *spare = self->previous;
    self->previous = self->current;
    self->current = spare;
    self->age += seconds;
}
