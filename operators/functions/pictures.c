/* Functions on pictures. */
#include <glib.h>
#include <vigil/frame.h>

#include "results.h"

constexpr int THUMBNAIL_SIDE = 320;

static VigilError *frame_width(const VigilValue *arguments, VigilResult *result) {
    int width, height;
    VIGIL_TRY(vigil_frame_size(arguments[0].blob, &width, &height));
    return give_int(result, width);
}

const VigilFunction vigil_function_frame_width = {
    .name = "frame_width",
    .summary = "A picture's upright width in pixels",
    .arguments = {{"frame", VIGIL_TYPE_BLOB}},
    .result = VIGIL_TYPE_INT,
    .call = frame_width,
};

static VigilError *frame_height(const VigilValue *arguments, VigilResult *result) {
    int width, height;
    VIGIL_TRY(vigil_frame_size(arguments[0].blob, &width, &height));
    return give_int(result, height);
}

const VigilFunction vigil_function_frame_height = {
    .name = "frame_height",
    .summary = "A picture's upright height in pixels",
    .arguments = {{"frame", VIGIL_TYPE_BLOB}},
    .result = VIGIL_TYPE_INT,
    .call = frame_height,
};

static VigilError *give_view(VigilResult *result, VigilBlob *frame, const VigilView *view) {
    VigilBlob *pixels, *jpeg;
    VIGIL_TRY(vigil_frame_crop(frame, view, &pixels));
    VigilError *error = vigil_frame_jpeg(pixels, &jpeg);
    vigil_blob_unref(pixels);
    return error ? error : give_blob(result, jpeg);
}

static VigilError *crop(const VigilValue *arguments, VigilResult *result) {
    int width, height;
    VIGIL_TRY(vigil_frame_size(arguments[0].blob, &width, &height));
    double margin = arguments[2].type ? arguments[2].number : 0;
    VigilBox region = vigil_box_intersection(vigil_box_grow(arguments[1].box, margin, margin),
                                             (VigilBox){0, 0, width, height});
    if (!(region.width > 0 && region.height > 0))
        return nullptr;
    return give_view(result, arguments[0].blob, &(VigilView){VIGIL_RGB, region});
}

const VigilFunction vigil_function_crop = {
    .name = "crop",
    .summary =
        "Part of a picture as a JPEG, with `margin` pixels around it; null if the box is outside",
    .arguments = {{"frame", VIGIL_TYPE_BLOB},
                  {"box", VIGIL_TYPE_BOX},
                  {"margin", VIGIL_TYPE_DOUBLE, .optional = true}},
    .result = VIGIL_TYPE_BLOB,
    .call = crop,
};

static VigilError *thumbnail(const VigilValue *arguments, VigilResult *result) {
    int64_t side = arguments[1].type ? arguments[1].integer : THUMBNAIL_SIDE;
    if (side < 1)
        return vigil_error_new("the size must be at least 1 pixel");
    int width, height;
    VIGIL_TRY(vigil_frame_size(arguments[0].blob, &width, &height));
    VigilView view = {VIGIL_RGB};
    if (width >= height)
        view.width = (int)MIN(side, width);
    else
        view.height = (int)MIN(side, height);
    return give_view(result, arguments[0].blob, &view);
}

const VigilFunction vigil_function_thumbnail = {
    .name = "thumbnail",
    .summary = "A picture as a JPEG whose longer side is at most `size` pixels, or 320",
    .arguments = {{"frame", VIGIL_TYPE_BLOB}, {"size", VIGIL_TYPE_INT, .optional = true}},
    .result = VIGIL_TYPE_BLOB,
    .call = thumbnail,
};
