/* read_plate: the text of the plate in a box. */
#include "recogniser.h"
#include "region.h"

#include <vigil/operator.h>

/* Corners are out of date if a stage in between has moved the box further than this allows. */
constexpr double SAME_BOX = 0.6;

typedef struct {
    const char *model, *dictionary, *provider, *region;
    double min_confidence;
    VigilField frame, box, box_score, corners, plate, confidence, readings;
    Recogniser recogniser;
    GRegex *format;
} ReadPlate;

static const VigilOption options[] = {
    {VIGIL_OPTION_TEXT(ReadPlate, region, nullptr),
     .help = "Country code, such as us, gb, de or in, whose formats settle a doubtful O/0 or I/1"},
    {VIGIL_OPTION_DOUBLE(ReadPlate, min_confidence, RECOGNISER_MIN_CONFIDENCE), .max = 1,
     .help = "A plate read with less confidence is unreadable"},
    {VIGIL_OPTION_PATH(ReadPlate, model),
     .help = "Another ONNX recogniser: a fine-tuned one, fast-plate-ocr's or PP-OCR's"},
    {VIGIL_OPTION_PATH(ReadPlate, dictionary), .help = "A PP-OCR model's characters, one a line"},
    {VIGIL_OPTION_TEXT(ReadPlate, provider, "cpu"), .help = PROVIDER_HELP},
    {},
};

static const VigilFieldSpec fields[] = {
    {VIGIL_READS(ReadPlate, frame, BLOB), .help = "The picture"},
    {VIGIL_READS(ReadPlate, box, BOX),
     .help =
         "The plate. Null passes through, and it is made null where there proves to be no plate"},
    {VIGIL_READS(ReadPlate, box_score, DOUBLE), .optional = true,
     .help = "Tells an unreadable plate from something else"},
    {VIGIL_READS(ReadPlate, corners, TEXT), .optional = true, .help = "To straighten the plate by"},
    {VIGIL_ADDS(ReadPlate, plate, TEXT), .help = "Its letters and digits; null if unreadable"},
    {VIGIL_ADDS(ReadPlate, confidence, DOUBLE),
     .help = "The probability that `plate` is right, taking O as 0 and I as 1"},
    {VIGIL_ADDS(ReadPlate, readings, TEXT),
     .help =
         "The likeliest texts and their probabilities, best first, even for an unreadable plate"},
    {},
};

static VigilError *setup(void *state, VigilStage *stage) {
    ReadPlate *self = state;
    VIGIL_TRY(vigil_stage_blame(stage, "region", region_format(self->region, &self->format)));
    return vigil_stage_blame(
        stage, "model",
        recogniser_open(&self->recogniser, self->model, self->dictionary, self->provider));
}

static void teardown(void *state) {
    ReadPlate *self = state;
    recogniser_close(&self->recogniser);
    g_clear_pointer(&self->format, g_regex_unref);
}

static VigilError *read_box(const ReadPlate *self, const VigilTuple *in, Readings *readings) {
    const VigilBox box = vigil_tuple_box(in, self->box);
    Quad corners;
    const bool has_corners = quad_parse(vigil_tuple_text(in, self->corners), &corners) &&
                             vigil_box_overlap(quad_bounds(corners), box) > SAME_BOX;
    return recogniser_read(&self->recogniser, vigil_tuple_blob(in, self->frame), box,
                           has_corners ? &corners : nullptr, self->format, readings);
}

static VigilError *process(void *state, const VigilTuple *in, VigilOutput *out) {
    const ReadPlate *self = state;
    Readings readings = {.count = 0};
    if (!vigil_tuple_is_null(in, self->box))
        VIGIL_TRY(read_box(self, in, &readings));
    VigilTuple *result = vigil_output_derive(out, in);
    const VigilReading *best = readings.items;
    const double box_score =
        vigil_tuple_is_null(in, self->box_score) ? 1 : vigil_tuple_double(in, self->box_score);
    /* Only our own detector, which gives corners, has scores whose meaning we know. */
    const double known_score = vigil_tuple_is_null(in, self->corners) ? 1 : box_score;
    if (readings_convince(&readings, self->min_confidence, known_score)) {
        vigil_tuple_set_text(result, self->plate, best->text);
        vigil_tuple_set_double(result, self->confidence, rounded_score(best->probability));
    } else if (box_score < SURELY_A_PLATE) {
        vigil_tuple_set(result, self->box, &(VigilValue){});
        readings.count = 0;
    }
    char text[VIGIL_READINGS_TEXT_SIZE];
    if (readings.count)
        vigil_tuple_set_text(result, self->readings,
                             vigil_readings_format(readings.items, readings.count, text));
    return vigil_output_emit(out, result);
}

const VigilOperator vigil_operator_read_plate = {
    .name = "read_plate",
    .summary = "Read the plate in each box, with a calibrated confidence",
    .concurrency = VIGIL_STATELESS,
    .state_size = sizeof(ReadPlate),
    .options = options,
    .fields = fields,
    .setup = setup,
    .teardown = teardown,
    .process = process,
};
