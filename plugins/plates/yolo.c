#include "yolo.h"

#include "colour.h"

#include <glib.h>
#include <math.h>

constexpr int USUAL_SIDE = 640;
constexpr int LETTERBOX_GREY = 114;
constexpr double SAME_OBJECT = 0.45; /* the overlap from which Ultralytics' own tools merge boxes */

/* Takes the model's pixels to the frame's. */
typedef struct {
    double scale_x, scale_y, x, y;
} Placement;

bool yolo_fits(const Model *model) {
    const Shape *out = &model->output;
    return colour_fits(model) && !model->takes_bytes &&
           (out->rank == 3 || (out->rank == 2 && out->size[1] == 7));
}

static void add(Detections *found, Placement place, VigilBox box, float score, float class) {
    const VigilBox placed = {place.x + box.x * place.scale_x, place.y + box.y * place.scale_y,
                             box.width * place.scale_x, box.height * place.scale_y};
    if (!isfinite(placed.x + placed.y + placed.width + placed.height) || placed.width <= 0 ||
        placed.height <= 0 || !(class >= 0 && class < INT16_MAX))
        return;
    detections_add(found, (Detection){quad_of_box(placed), score, (int)class});
}

/* Rows of x1, y1, x2, y2, score, class; or of batch, x1, y1, x2, y2, class, score. */
static void read_rows(const float *row, int64_t count, int length, Placement place,
                      double threshold, Detections *found) {
    for (; count > 0; count--, row += length) {
        const float *edge = row + length - 6;
        const float score = row[length == 7 ? 6 : 4];
        const VigilBox box = {edge[0], edge[1], edge[2] - edge[0], edge[3] - edge[1]};
        if (score >= threshold)
            add(found, place, box, score, row[5]);
    }
}

/* A column for each anchor: centre x, centre y, width, height, then a score for each class. */
static void read_columns(const float *values, int classes, size_t anchors, Placement place,
                         double threshold, Detections *found) {
    for (const float *column = values; column < values + anchors; column++) {
        const float *scores = column + 4 * anchors;
        const int class = index_of_largest(scores, classes, anchors);
        const double width = column[2 * anchors];
        const double height = column[3 * anchors];
        const VigilBox box = {column[0] - width / 2, column[anchors] - height / 2, width, height};
        if (scores[class * anchors] >= threshold)
            add(found, place, box, scores[class * anchors], (float)class);
    }
}

static VigilError *read_output(const Model *model, const Tensor *output, Placement place,
                               double threshold, Detections *found) {
    const int rank = output->shape.rank;
    const int64_t rows = rank < 2 ? 0 : output->shape.size[rank - 2];
    const int64_t columns = rank < 2 ? 0 : output->shape.size[rank - 1];
    if (rank == 3 && output->shape.size[0] == 0)
        return nullptr;
    if (columns == (rank == 2 ? 7 : 6))
        read_rows(output->values, rows, (int)columns, place, threshold, found);
    else if (rank == 3 && rows > 4 && columns > rows)
        read_columns(output->values, (int)rows - 4, (size_t)columns, place, threshold, found);
    else
        return model_mismatch(model,
                              "a YOLO detector giving [1,4+classes,anchors], [1,N,6] or [N,7]");
    return nullptr;
}

VigilError *yolo_detect(const Model *model, VigilBlob *frame, VigilBox region, double threshold,
                        Detections *found) {
    ColourInput input = colour_input(model, USUAL_SIDE, USUAL_SIDE);
    const double scale = fmin(input.width / region.width, input.height / region.height);
    const int used_width = MAX((int)lround(region.width * scale), 1);
    const int used_height = MAX((int)lround(region.height * scale), 1);
    const int left = (input.width - used_width) / 2;
    const int top = (input.height - used_height) / 2;
    input.used = (VigilBox){left, top, used_width, used_height};
    input.padding = LETTERBOX_GREY;
    Tensor output;
    VIGIL_TRY(colour_run(model, frame, region, &input, &output));
    Placement place = {.scale_x = region.width / used_width,
                       .scale_y = region.height / used_height};
    place.x = region.x - left * place.scale_x;
    place.y = region.y - top * place.scale_y;
    VigilError *error = read_output(model, &output, place, threshold, found);
    tensor_clear(&output);
    detections_suppress(found, vigil_box_overlap, SAME_OBJECT);
    return error;
}
