#include "recogniser.h"

#include "colour.h"
#include "names.h"

#include <math.h>

/* The margins that Vigil's recogniser was trained with, in plate widths and heights. */
#define MARGIN_X 0.04
#define MARGIN_Y 0.08

#define CLOSE_UP 0.6 /* a plate this much of the picture's width may well touch its edges */

#define SLOT_WIDTH 128
#define SLOT_HEIGHT 64
#define PADDLE_WIDTH 320
#define PADDLE_HEIGHT 48
#define BLANK 0

/* Punctuation, padding and other scripts count as blanks, so that they only separate. */
static void add_class(Recogniser *self, const char *name) {
    char plain[VIGIL_PLATE_SIZE];
    uint8_t class = BLANK;
    if (vigil_plate_normalise(name, plain) && !plain[1])
        class = (uint8_t)ctc_class(plain[0]);
    g_byte_array_append(self->classes, &class, 1);
}

static void add_alphabet(Recogniser *self, const char *alphabet) {
    for (; *alphabet; alphabet++)
        add_class(self, (char[]){*alphabet, '\0'});
}

/* PP-OCR's classes are a blank, its dictionary and, in most models, a space. */
static VigilError *add_dictionary(Recogniser *self, const char *path) {
    g_auto(GStrv) names = NULL;
    g_autofree char *embedded = model_metadata(&self->model, "character");
    if (path)
        VIGIL_TRY(names_load(path, &names));
    else if (embedded)
        names = names_split(embedded);
    else
        return vigil_error_new("%s: a PP-OCR model needs the option `dictionary`",
                               self->model.path);
    add_class(self, "");
    for (char **name = names; *name; name++)
        add_class(self, *name);
    if (self->classes->len + 1 == self->model.output.size[2])
        add_class(self, " ");
    return NULL;
}

static double metadata_number(const Model *model, const char *key, double otherwise) {
    g_autofree char *text = model_metadata(model, key);
    return text ? g_ascii_strtod(text, NULL) : otherwise;
}

VigilError *recogniser_open(Recogniser *self, const char *path, const char *dictionary,
                            const char *provider) {
    const Model *model = &self->model;
    self->classes = g_byte_array_new();
    VIGIL_TRY(model_open(&self->model, path, "plates/models/recogniser.onnx", provider));
    self->calibration = (Calibration){metadata_number(model, "confidence_slope", 1),
                                      metadata_number(model, "confidence_bias", 0)};
    const Shape in = model->input;
    const bool gives_steps = model->output.rank == 3;
    if (gives_steps && model->takes_bytes && in.rank == 4 && in.size[1] == 1 && in.size[2] > 0 &&
        in.size[3] > 0) {
        self->kind = RECOGNISER_VIGIL;
        add_alphabet(self, "_" CTC_ALPHABET);
    } else if (gives_steps && colour_fits(model) && model->takes_bytes) {
        self->kind = RECOGNISER_SLOTS;
        add_alphabet(self, CTC_ALPHABET "_");
    } else if (gives_steps && colour_fits(model)) {
        self->kind = RECOGNISER_PADDLE;
        VIGIL_TRY(add_dictionary(self, dictionary));
    } else {
        return model_mismatch(model, "Vigil's, fast-plate-ocr's or a PP-OCR recogniser");
    }
    if (model->output.size[2] != self->classes->len)
        return vigil_error_new("%s: the model has %" G_GINT64_FORMAT
                               " classes, but its alphabet gives %u",
                               model->path, model->output.size[2], self->classes->len);
    return NULL;
}

void recogniser_close(Recogniser *self) {
    model_close(&self->model);
    g_clear_pointer(&self->classes, g_byte_array_unref);
}

static VigilError *run_own(const Model *model, VigilBlob *frame, Quad quad, Tensor *steps,
                           double *readable) {
    const int height = (int)model->input.size[2];
    const int width = (int)model->input.size[3];
    g_autofree uint8_t *crop = g_malloc((size_t)width * (size_t)height);
    VIGIL_TRY(quad_straighten(frame, quad, OUTSIDE_EDGE, crop, width, height));
    const char *const names[] = {"characters", "readable"};
    Tensor outputs[2];
    VIGIL_TRY(model_run_for(model, crop, (Shape){4, {1, 1, height, width}}, names, 2, outputs));
    *steps = outputs[0];
    *readable = outputs[1].values[0];
    tensor_clear(&outputs[1]);
    return NULL;
}

/* PP-OCR keeps the text's proportions, and pads on the right. */
static ColourInput paddle_input(const Model *model, VigilBox box) {
    ColourInput input = colour_input(model, PADDLE_WIDTH, PADDLE_HEIGHT);
    input.used = (VigilBox){0, 0, fmin(ceil(input.height * box.width / box.height), input.width),
                            input.height};
    input.padding = NEUTRAL_GREY;
    input.blue_first = true;
    for (int channel = 0; channel < 3; channel++)
        input.mean[channel] = input.spread[channel] = 0.5F;
    return input;
}

static void decode(const Recogniser *self, const Tensor *output, Readings *readings) {
    /* A slot holds one character, so a sure blank after each makes it a CTC sequence. */
    const size_t spacing = self->kind == RECOGNISER_SLOTS ? 2 : 1;
    const size_t count = (size_t)output->shape.size[1];
    g_autofree float *steps = g_new0(float, count *spacing *CTC_CLASSES);
    const float *value = output->values;
    for (size_t i = 0; i < count; i++) {
        float *step = steps + i * spacing * CTC_CLASSES;
        for (size_t class = 0; class < self->classes->len; class ++)
            step[self->classes->data[class]] += *value++;
        if (spacing == 2)
            step[CTC_CLASSES + BLANK] = 1;
    }
    readings->count = ctc_decode(steps, (int)(count * spacing), readings->items);
}

/* What is left of a plate at the frame's edge often reads well, as another plate. */
static bool is_cut_off(VigilBox plate, VigilBox frame) {
    const VigilBox needed = vigil_box_grow(plate, 0.01 * plate.width, -0.1 * plate.height);
    return plate.width < CLOSE_UP * frame.width &&
           (needed.x < 0 || needed.x + needed.width > frame.width || needed.y < 0 ||
            needed.y + needed.height > frame.height);
}

VigilError *recogniser_read(const Recogniser *self, VigilBlob *frame, VigilBox box,
                            const Quad *corners, const GRegex *format, Readings *readings) {
    VigilBox whole;
    VIGIL_TRY(frame_box(frame, &whole));
    readings->count = 0;
    const bool cut_off = is_cut_off(corners ? quad_bounds(*corners) : box, whole);
    box = pixels_under(box, whole);
    if (cut_off || box.width == 0)
        return NULL;
    Tensor output;
    double readable = 1;
    if (self->kind == RECOGNISER_VIGIL) {
        const VigilBox wider = vigil_box_grow(box, MARGIN_X * box.width, MARGIN_Y * box.height);
        const Quad quad = corners ? quad_grow(*corners, MARGIN_X, MARGIN_Y)
                                  : quad_of_box(vigil_box_intersection(wider, whole));
        VIGIL_TRY(run_own(&self->model, frame, quad, &output, &readable));
    } else {
        const ColourInput input = self->kind == RECOGNISER_PADDLE
                                      ? paddle_input(&self->model, box)
                                      : colour_input(&self->model, SLOT_WIDTH, SLOT_HEIGHT);
        VIGIL_TRY(colour_run(&self->model, frame, box, &input, &output));
    }
    const bool as_declared = output.shape.rank == 3 && output.shape.size[0] == 1 &&
                             output.shape.size[2] == self->classes->len;
    if (as_declared)
        decode(self, &output, readings);
    tensor_clear(&output);
    readings_merge(readings, format);
    readings_calibrate(readings, self->calibration, readable);
    return as_declared ? NULL : model_mismatch(&self->model, "true to its declared output");
}
