#include "recogniser.h"

#include "colour.h"
#include "names.h"

#include <math.h>

/* Margins round the plate, in its widths and heights. The first framing settles most plates. For
 * one in doubt all are read and averaged, which is right more often than any one of them. */
static const struct {
    double margin_x, margin_y;
    bool straightened;
} framings[] = {{0.05, 0.08, true}, {0.04, 0.04, false}, {0.02, 0, true}};
constexpr double HOPELESS = 0.05;
constexpr double SETTLED = 0.97;

/* A plate this much of the picture's width may well touch its edges. */
constexpr double CLOSE_UP = 0.6;

/* The detector boxes what is left of a cut plate, and stops short of the frame's edge: usually by
 * less than the first share of its width, and seldom by more than the second. */
constexpr double CUT_WITHIN = 0.03;
constexpr double DOUBTED_WITHIN = 0.08;
constexpr double WHOLE_THOUGH_DOUBTED = 0.7;

constexpr int SLOT_WIDTH = 128;
constexpr int SLOT_HEIGHT = 64;
constexpr int PADDLE_WIDTH = 320;
constexpr int PADDLE_HEIGHT = 48;
constexpr int BLANK = 0;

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
    g_auto(GStrv) names = nullptr;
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
    return nullptr;
}

static double metadata_number(const Model *model, const char *key, double otherwise) {
    g_autofree char *text = model_metadata(model, key);
    return text ? g_ascii_strtod(text, nullptr) : otherwise;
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
    return nullptr;
}

void recogniser_close(Recogniser *self) {
    model_close(&self->model);
    g_clear_pointer(&self->classes, g_byte_array_unref);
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

/* Takes `output`. */
static VigilError *decode(const Recogniser *self, Tensor *output, Readings *readings) {
    const Shape shape = output->shape;
    if (shape.rank != 3 || shape.size[0] != 1 || shape.size[2] != self->classes->len) {
        tensor_clear(output);
        return model_mismatch(&self->model, "true to its declared output");
    }
    /* A slot holds one character, so a sure blank after each makes it a CTC sequence. */
    const size_t spacing = self->kind == RECOGNISER_SLOTS ? 2 : 1;
    const size_t count = (size_t)shape.size[1];
    g_autofree float *steps = g_new0(float, count * spacing * CTC_CLASSES);
    const float *value = output->values;
    for (size_t i = 0; i < count; i++) {
        float *step = steps + i * spacing * CTC_CLASSES;
        for (size_t class = 0; class < self->classes->len; class++)
            step[self->classes->data[class]] += *value++;
        if (spacing == 2)
            step[CTC_CLASSES + BLANK] = 1;
    }
    readings->count = ctc_decode(steps, (int)(count * spacing), readings->items);
    tensor_clear(output);
    return nullptr;
}

static VigilError *read_foreign(const Recogniser *self, VigilBlob *frame, VigilBox box,
                                const GRegex *format, Readings *readings) {
    const ColourInput input = self->kind == RECOGNISER_PADDLE
                                  ? paddle_input(&self->model, box)
                                  : colour_input(&self->model, SLOT_WIDTH, SLOT_HEIGHT);
    Tensor output;
    VIGIL_TRY(colour_run(&self->model, frame, box, &input, &output));
    VIGIL_TRY(decode(self, &output, readings));
    readings_merge(readings, format);
    readings_calibrate(readings, self->calibration, 1);
    return nullptr;
}

static VigilError *read_quad(const Recogniser *self, VigilBlob *frame, Quad quad,
                             const GRegex *format, Readings *readings) {
    const int height = (int)self->model.input.size[2];
    const int width = (int)self->model.input.size[3];
    g_autofree uint8_t *crop = g_malloc((size_t)width * (size_t)height);
    VIGIL_TRY(quad_straighten(frame, quad, OUTSIDE_EDGE, crop, width, height));
    const char *const names[] = {"characters", "readable"};
    Tensor outputs[2];
    VIGIL_TRY(
        model_run_for(&self->model, crop, (Shape){4, {1, 1, height, width}}, names, 2, outputs));
    const double readable = outputs[1].values[0];
    tensor_clear(&outputs[1]);
    VIGIL_TRY(decode(self, &outputs[0], readings));
    readings_merge(readings, format);
    readings_calibrate(readings, self->calibration, readable);
    return nullptr;
}

static Quad framed(size_t framing, VigilBox box, const Quad *corners, VigilBox whole) {
    const double x = framings[framing].margin_x;
    const double y = framings[framing].margin_y;
    if (corners && framings[framing].straightened)
        return quad_grow(*corners, x, y);
    return quad_of_box(
        vigil_box_intersection(vigil_box_grow(box, x * box.width, y * box.height), whole));
}

/* What is left of a plate at the frame's edge often reads well, as another plate. */
static bool is_at_edge(VigilBox plate, VigilBox frame, double room) {
    const VigilBox needed = vigil_box_grow(plate, room * plate.width, -0.1 * plate.height);
    return plate.width < CLOSE_UP * frame.width &&
           (needed.x < 0 || needed.x + needed.width > frame.width || needed.y < 0 ||
            needed.y + needed.height > frame.height);
}

static VigilError *read_own(const Recogniser *self, VigilBlob *frame, VigilBox box,
                            const Quad *corners, VigilBox whole, const GRegex *format,
                            Readings *readings) {
    VIGIL_TRY(read_quad(self, frame, framed(0, box, corners, whole), format, readings));
    const double best = readings->count ? readings->items[0].probability : 0;
    if (best < HOPELESS || best >= SETTLED || vigil_box_area(box) == vigil_box_area(whole))
        return nullptr;
    Readings each[G_N_ELEMENTS(framings)] = {*readings};
    for (size_t i = 1; i < G_N_ELEMENTS(framings); i++)
        VIGIL_TRY(read_quad(self, frame, framed(i, box, corners, whole), format, &each[i]));
    *readings = readings_average(each, G_N_ELEMENTS(framings), format);
    return nullptr;
}

VigilError *recogniser_read(const Recogniser *self, VigilBlob *frame, VigilBox box,
                            const Quad *corners, const GRegex *format, Readings *readings) {
    VigilBox whole;
    VIGIL_TRY(frame_box(frame, &whole));
    readings->count = 0;
    const VigilBox plate = corners ? quad_bounds(*corners) : box;
    box = pixels_under(box, whole);
    if (is_at_edge(plate, whole, CUT_WITHIN) || box.width == 0)
        return nullptr;
    VIGIL_TRY(self->kind == RECOGNISER_VIGIL
                  ? read_own(self, frame, box, corners, whole, format, readings)
                  : read_foreign(self, frame, box, format, readings));
    if (is_at_edge(plate, whole, DOUBTED_WITHIN))
        for (int i = 0; i < readings->count; i++)
            readings->items[i].probability *= WHOLE_THOUGH_DOUBTED;
    return nullptr;
}
