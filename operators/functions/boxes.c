/* Functions on boxes. */
#include <math.h>

#include "results.h"

static VigilError *box_make(const VigilValue *arguments, VigilResult *result) {
    VigilBox box = {arguments[0].number, arguments[1].number, arguments[2].number,
                    arguments[3].number};
    if (!isfinite(box.x + box.y + box.width + box.height) || box.width < 0 || box.height < 0)
        return vigil_error_new("a box has finite numbers, and no negative width or height");
    return give(result, (VigilValue){VIGIL_TYPE_BOX, .box = box});
}

const VigilFunction vigil_function_box_make = {
    .name = "box_make",
    .summary = "A box from its top left corner and size",
    .arguments = {{"x", VIGIL_TYPE_DOUBLE},
                  {"y", VIGIL_TYPE_DOUBLE},
                  {"width", VIGIL_TYPE_DOUBLE},
                  {"height", VIGIL_TYPE_DOUBLE}},
    .result = VIGIL_TYPE_BOX,
    .call = box_make,
};

static VigilError *box_width(const VigilValue *arguments, VigilResult *result) {
    return give_double(result, arguments[0].box.width);
}

const VigilFunction vigil_function_box_width = {
    .name = "box_width",
    .summary = "A box's width",
    .arguments = {{"box", VIGIL_TYPE_BOX}},
    .result = VIGIL_TYPE_DOUBLE,
    .call = box_width,
};

static VigilError *box_height(const VigilValue *arguments, VigilResult *result) {
    return give_double(result, arguments[0].box.height);
}

const VigilFunction vigil_function_box_height = {
    .name = "box_height",
    .summary = "A box's height",
    .arguments = {{"box", VIGIL_TYPE_BOX}},
    .result = VIGIL_TYPE_DOUBLE,
    .call = box_height,
};

static VigilError *box_area(const VigilValue *arguments, VigilResult *result) {
    return give_double(result, vigil_box_area(arguments[0].box));
}

const VigilFunction vigil_function_box_area = {
    .name = "box_area",
    .summary = "A box's width times its height",
    .arguments = {{"box", VIGIL_TYPE_BOX}},
    .result = VIGIL_TYPE_DOUBLE,
    .call = box_area,
};

static VigilError *box_intersects(const VigilValue *arguments, VigilResult *result) {
    return give_bool(result, vigil_box_intersects(arguments[0].box, arguments[1].box));
}

const VigilFunction vigil_function_box_intersects = {
    .name = "box_intersects",
    .summary = "Whether two boxes share a point; touching edges count",
    .arguments = {{"a", VIGIL_TYPE_BOX}, {"b", VIGIL_TYPE_BOX}},
    .result = VIGIL_TYPE_BOOL,
    .call = box_intersects,
};

static VigilError *box_contains(const VigilValue *arguments, VigilResult *result) {
    VigilBox outer = arguments[0].box, inner = arguments[1].box;
    return give_bool(result, inner.x >= outer.x && inner.x + inner.width <= outer.x + outer.width &&
                                 inner.y >= outer.y &&
                                 inner.y + inner.height <= outer.y + outer.height);
}

const VigilFunction vigil_function_box_contains = {
    .name = "box_contains",
    .summary = "Whether the second box lies wholly in the first",
    .arguments = {{"outer", VIGIL_TYPE_BOX}, {"inner", VIGIL_TYPE_BOX}},
    .result = VIGIL_TYPE_BOOL,
    .call = box_contains,
};

static VigilError *box_overlap(const VigilValue *arguments, VigilResult *result) {
    return give_double(result, vigil_box_overlap(arguments[0].box, arguments[1].box));
}

const VigilFunction vigil_function_box_overlap = {
    .name = "box_overlap",
    .summary = "Shared area over combined area, from 0 to 1",
    .arguments = {{"a", VIGIL_TYPE_BOX}, {"b", VIGIL_TYPE_BOX}},
    .result = VIGIL_TYPE_DOUBLE,
    .call = box_overlap,
};
