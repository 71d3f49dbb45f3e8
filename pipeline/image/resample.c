/* Blending whole rows vectorises and blending neighbours does not, so a strip of rows is blended,
 * transposed while it is in the cache, and blended again. Turning upright then costs nothing.
 *
 * libyuv's general scaler is not used: it sums columns in plain C, darkens large boxes, and has no
 * windows that end inside a pixel. */
#include "image/resample.h"

#include <glib.h>
#include <libyuv.h>
#include <string.h>

enum {
    LANES = 32,  /* bytes in a vector, and so rows in a strip */
    WHOLE = 256, /* the sum of a result's weights */
    /* A much smaller picture is made from a few of the rows that each of its own covers. */
    SPARSE_FROM = 8,
    SPARSE_TAPS = 3,
    SPARSE_LEAST_ROWS = 128,
};

#define INLINE [[gnu::always_inline]] static inline

typedef uint16_t Pairs __attribute__((vector_size(LANES)));

typedef struct {
    int index, weight;
} Tap;

/* Result `i` blends taps[starts[i]] up to taps[starts[i + 1]]. */
typedef struct {
    Tap *taps;
    int *starts;
    int count;
} Axis;

static Axis axis_new(double start, double length, int count, bool flip, int step) {
    double scale = length / count, reach = MAX(scale, 1), end = ceil(start + length);
    Axis axis = {g_new(Tap, (size_t)count * ((size_t)reach / step + 3)), g_new(int, count + 1),
                 count};
    int used = 0;
    for (int i = 0; i < count; i++) {
        double centre = start + ((flip ? count - 1 - i : i) + 0.5) * scale;
        double low = MAX(centre - reach / 2, 0), high = MIN(centre + reach / 2, end);
        double density = WHOLE / (high - low);
        axis.starts[i] = used;
        for (int at = (int)low, given = 0; given < WHOLE; at += step) {
            double until = MIN(at + step, high);
            int due = (int)((until - low) * density + 0.5);
            if (due > given)
                axis.taps[used++] = (Tap){MIN(at + step / 2, (int)end - 1), due - given};
            given = due;
        }
    }
    axis.starts[count] = used;
    return axis;
}

static void axis_clear(Axis *axis) {
    g_free(axis->taps);
    g_free(axis->starts);
}

/* Maps 16..235 to 0..255. */
INLINE void stretch(Pairs *levels) {
    Pairs above_black = (*levels - 16) & (Pairs)(*levels > 16);
    Pairs blown = (Pairs)(above_black > 219);
    *levels = ((above_black * 298 + 128) >> 8 | blown) & 255;
}

/* Even and odd bytes are summed apart, in 16 bits each, which needs no shuffles on any CPU. */
INLINE void blend_bytes(const uint8_t *rows, ptrdiff_t stride, const Tap *tap, const Tap *end,
                        bool limited_range, uint8_t *result, int count) {
    Pairs even = (Pairs){} + WHOLE / 2, odd = even;
    for (; tap < end; tap++) {
        Pairs bytes = {};
        memcpy(&bytes, rows + tap->index * stride, count);
        even += (bytes & 255) * (uint16_t)tap->weight;
        odd += (bytes >> 8) * (uint16_t)tap->weight;
    }
    even >>= 8;
    odd >>= 8;
    if (limited_range) {
        stretch(&even);
        stretch(&odd);
    }
    Pairs bytes = even | odd << 8;
    memcpy(result, &bytes, count);
}

typedef struct {
    const uint8_t *rows;
    int stride;
    const Axis *axis;
    int first; /* the result of the axis that goes to the target's first row */
    bool limited_range;
    Target to;
} Blend;

INLINE void blend_rows(Blend job) {
    for (int y = 0; y < job.to.height; y++) {
        const int *starts = job.axis->starts + job.first + y;
        const Tap *tap = job.axis->taps + starts[0], *end = job.axis->taps + starts[1];
        uint8_t *row = job.to.pixels + (ptrdiff_t)y * job.to.stride;
        int x = 0;
        for (; x + LANES <= job.to.width; x += LANES)
            blend_bytes(job.rows + x, job.stride, tap, end, job.limited_range, row + x, LANES);
        if (x < job.to.width)
            blend_bytes(job.rows + x, job.stride, tap, end, job.limited_range, row + x,
                        job.to.width - x);
    }
}

#ifdef __x86_64__
[[gnu::target("avx2")]] static void blend_avx2(const Blend *job) {
    blend_rows(*job);
}
#endif

static void blend(const Blend *job) {
#ifdef __x86_64__
    if (TestCpuFlag(kCpuHasAVX2)) {
        blend_avx2(job);
        return;
    }
#endif
    blend_rows(*job);
}

static void blend_both_ways(const Sampling *from, const Axis *down, Target to) {
    int width = rect_around(from->window).width;
    Axis across = axis_new(from->window.x, from->window.width,
                           from->turn.transposed ? to.height : to.width, from->turn.flip_x, 1);
    g_autofree uint8_t *strip = g_malloc((size_t)MAX(width, across.count) * LANES);
    g_autofree uint8_t *columns = g_malloc0((size_t)width * LANES);
    for (int y = 0; y < down->count; y += LANES) {
        int rows = MIN(LANES, down->count - y);
        blend(&(Blend){from->pixels, from->stride, down, y, false, {strip, width, rows, width}});
        TransposePlane(strip, width, columns, LANES, width, rows);

        Target result = {strip, LANES, across.count, LANES};
        if (from->turn.transposed)
            result = (Target){to.pixels + y, rows, across.count, to.stride};
        blend(&(Blend){columns, LANES, &across, 0, from->limited_range, result});
        if (!from->turn.transposed)
            TransposePlane(strip, LANES, to.pixels + (ptrdiff_t)y * to.stride, to.stride, rows,
                           across.count);
    }
    axis_clear(&across);
}

static int row_step(double height, int count) {
    double scale = height / count;
    if (scale < SPARSE_FROM)
        return 1;
    return (int)MAX(1, MIN(round(scale / SPARSE_TAPS), height / SPARSE_LEAST_ROWS));
}

void resample(const Sampling *from, Target to) {
    Rect touched = rect_around(from->window);
    Sampling cut = *from;
    cut.pixels += (ptrdiff_t)touched.y * from->stride + touched.x;
    cut.window = box_within(from->window, touched);

    bool straight = !cut.turn.transposed && !cut.turn.flip_x && cut.window.x == 0;
    if (straight && !cut.turn.flip_y && cut.window.y == 0 && cut.window.width == 2.0 * to.width &&
        cut.window.height == 2.0 * to.height) {
        ScalePlane(cut.pixels, cut.stride, touched.width, touched.height, to.pixels, to.stride,
                   to.width, to.height, kFilterBox);
        if (!cut.limited_range)
            return;
        cut = (Sampling){to.pixels, to.stride, {0, 0, to.width, to.height}, .limited_range = true};
    }

    int rows = cut.turn.transposed ? to.width : to.height;
    Axis down = axis_new(cut.window.y, cut.window.height, rows, cut.turn.flip_y,
                         row_step(cut.window.height, rows));
    if (straight && cut.window.width == to.width)
        blend(&(Blend){cut.pixels, cut.stride, &down, 0, cut.limited_range, to});
    else
        blend_both_ways(&cut, &down, to);
    axis_clear(&down);
}
