/* find_plates: a tuple for each plate in a frame. */
#include "finder.h"

#include <vigil/operator.h>

typedef struct {
    const char *model, *provider;
    double min_width, threshold;
    VigilField frame, look_box, zones, box, box_score, corners;
    Finder finder;
} FindPlates;

static const VigilOption options[] = {
    {VIGIL_OPTION_DOUBLE(FindPlates, min_width, FINDER_MIN_WIDTH), .min = 0.004, .max = 1,
     .help = "Narrowest plate to look for, as a fraction of the frame's width. Halving it takes "
             "four times the work"},
    {VIGIL_OPTION_DOUBLE(FindPlates, threshold, FINDER_THRESHOLD), .min = 0.1, .max = 1,
     .help = "Least box_score to pass on"},
    {VIGIL_OPTION_PATH(FindPlates, model),
     .help = "Another ONNX detector: a fine-tuned one, fast-alpr's or an Ultralytics YOLO"},
    {VIGIL_OPTION_TEXT(FindPlates, provider, "cpu"), .help = PROVIDER_HELP},
    {},
};

static const VigilFieldSpec fields[] = {
    {VIGIL_READS(FindPlates, frame, BLOB), .help = "The picture"},
    {VIGIL_READS(FindPlates, look_box, BOX), .optional = true,
     .help = "Where to look; null for everywhere"},
    {VIGIL_READS(FindPlates, zones, BLOB), .optional = true,
     .help = "The zones to look in, and masks to leave out"},
    {VIGIL_ADDS(FindPlates, box, BOX),
     .help = "The plate; null on the one tuple of a frame that has none"},
    {VIGIL_ADDS(FindPlates, box_score, DOUBLE), .help = "How like a plate it is, from 0 to 1"},
    {VIGIL_ADDS(FindPlates, corners, TEXT),
     .help = "Four x,y pairs, clockwise from the top left; null from a YOLO model"},
    {},
};

static VigilError *setup(void *state, VigilStage *stage) {
    FindPlates *self = state;
    self->finder = (Finder){.min_width = self->min_width, .threshold = self->threshold};
    return vigil_stage_blame(stage, "model",
                             finder_open(&self->finder, self->model, self->provider));
}

static void teardown(void *state) {
    FindPlates *self = state;
    model_close(&self->finder.model);
}

static VigilError *process(void *state, const VigilTuple *in, VigilOutput *out) {
    const FindPlates *self = state;
    VigilBlob *frame = vigil_tuple_blob(in, self->frame);
    Scope scope;
    Detections plates;
    VIGIL_TRY(scope_of(frame, vigil_tuple_box(in, self->look_box),
                       vigil_tuple_blob(in, self->zones), &scope));
    VIGIL_TRY(finder_find(&self->finder, frame, &scope, &plates));
    if (plates.count == 0)
        return vigil_output_emit(out, vigil_output_derive(out, in));
    for (const Detection *plate = plates.items; plate < plates.items + plates.count; plate++) {
        VigilTuple *result = vigil_output_derive(out, in);
        char corners[QUAD_TEXT_SIZE];
        vigil_tuple_set_box(result, self->box, scope_box(&scope, plate));
        vigil_tuple_set_double(result, self->box_score, rounded_score(plate->score));
        if (finder_gives_corners(&self->finder))
            vigil_tuple_set_text(result, self->corners, quad_format(plate->quad, corners));
        VIGIL_TRY(vigil_output_emit(out, result));
    }
    return nullptr;
}

const VigilOperator vigil_operator_find_plates = {
    .name = "find_plates",
    .summary = "Find licence plates: a tuple for each, or one with a null box",
    .concurrency = VIGIL_STATELESS,
    .state_size = sizeof(FindPlates),
    .options = options,
    .fields = fields,
    .setup = setup,
    .teardown = teardown,
    .process = process,
};
