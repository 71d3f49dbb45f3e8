/* run_model: any ONNX classifier or YOLO detector, for people, parcels and the like. */
#include "colour.h"
#include "names.h"
#include "scope.h"
#include "yolo.h"

#include <math.h>
#include <vigil/operator.h>

constexpr int USUAL_SIDE = 224;

enum { KIND_AUTO, KIND_DETECTOR, KIND_CLASSIFIER };
static const char *const kinds[] = {"auto", "detector", "classifier", nullptr};

static const char *const scalings[] = {"unit", "imagenet", "signed", "bytes", nullptr};
static const struct {
    float mean[3], spread[3];
} scaling_values[] = {
    {{0, 0, 0}, {1, 1, 1}},
    {{0.485F, 0.456F, 0.406F}, {0.229F, 0.224F, 0.225F}},
    {{0.5F, 0.5F, 0.5F}, {0.5F, 0.5F, 0.5F}},
    {{0, 0, 0}, {1 / 255.0F, 1 / 255.0F, 1 / 255.0F}},
};

typedef struct {
    const char *model, *labels, *provider, *within;
    int kind, scaling;
    double threshold;
    VigilField frame, look_box, zones, label, score, box;
    Model network;
    GStrv names;
    int64_t name_count;
} RunModel;

static const VigilOption options[] = {
    {VIGIL_OPTION_PATH(RunModel, model), .required = true, .help = "The ONNX file"},
    {VIGIL_OPTION_PATH(RunModel, labels),
     .help = "Class names, one a line. Without it, those in an Ultralytics model, else numbers"},
    {VIGIL_OPTION_DOUBLE(RunModel, threshold, 0.4), .max = 1, .help = "Least score to pass on"},
    {VIGIL_OPTION_TEXT(RunModel, within, "look_box"),
     .help =
         "The box field that says where to look, such as `box` to classify what a detector found"},
    {VIGIL_OPTION_CHOICE(RunModel, kind, kinds),
     .help = "What the model is, if its shapes do not tell"},
    {VIGIL_OPTION_CHOICE(RunModel, scaling, scalings),
     .help = "A classifier's RGB values: 0 to 1, ImageNet's mean and spread, -1 to 1, or 0 to 255"},
    {VIGIL_OPTION_TEXT(RunModel, provider, "cpu"), .help = PROVIDER_HELP},
    {},
};

static const VigilFieldSpec fields[] = {
    {VIGIL_READS(RunModel, frame, BLOB), .help = "The picture"},
    {VIGIL_READS(RunModel, look_box, BOX), .optional = true, .option = "within",
     .help = "Where to look; null for everywhere"},
    {VIGIL_READS(RunModel, zones, BLOB), .optional = true,
     .help = "The zones to look in, and masks to leave out"},
    {VIGIL_ADDS(RunModel, label, TEXT), .help = "The class"},
    {VIGIL_ADDS(RunModel, score, DOUBLE), .help = "From 0 to 1"},
    {VIGIL_ADDS(RunModel, box, BOX), .help = "What was detected, or the part that was classified"},
    {},
};

/* Ultralytics writes "{0: 'person', 1: 'bicycle'}", which is YAML. */
static VigilError *embedded_names(const Model *model, GStrv *names) {
    g_autofree char *text = model_metadata(model, "names");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    VigilNode *map = nullptr;
    if (text) {
        g_strdelimit(text, "$", '_'); /* a model must not read the environment through ${...} */
        VIGIL_TRY(vigil_node_parse(model->path, text, nullptr, &map));
    }
    for (int i = 0; i < vigil_node_count(map); i++) {
        const char *name = vigil_node_text(vigil_node_at(map, i));
        g_strv_builder_add(builder, name ? name : "");
    }
    vigil_node_free(map);
    *names = g_strv_builder_end(builder);
    return nullptr;
}

/* Seven classes and a detector's rows of seven differ in whether the rows follow the batch. */
static bool is_classifier(const Model *model) {
    return model->output.rank == 2 && (model->output.size[0] > 0) == (model->input.size[0] > 0) &&
           model->output.size[0] <= 1;
}

static VigilError *open_model(RunModel *self) {
    const Model *model = &self->network;
    VIGIL_TRY(model_open(&self->network, self->model, nullptr, self->provider));
    if (self->kind == KIND_AUTO)
        self->kind = is_classifier(model) ? KIND_CLASSIFIER : KIND_DETECTOR;
    if (self->kind == KIND_DETECTOR ? !yolo_fits(model)
                                    : !colour_fits(model) || model->output.rank != 2)
        return model_mismatch(model, "a YOLO detector or a classifier of RGB pictures");
    return self->labels ? nullptr : embedded_names(model, &self->names);
}

/* A file with a line too many, such as a title, would shift every name. */
static VigilError *load_labels(RunModel *self) {
    VIGIL_TRY(names_load(self->labels, &self->names));
    const Shape out = self->network.output;
    const bool has_anchors = out.rank == 3 && out.size[2] != 6;
    const int64_t classes = self->kind == KIND_CLASSIFIER ? out.size[1]
                            : has_anchors                 ? out.size[1] - 4
                                                          : 0;
    if (classes > 0 && classes != g_strv_length(self->names))
        return vigil_error_new("%s: %u names, but the model has %" G_GINT64_FORMAT " classes",
                               self->labels, g_strv_length(self->names), classes);
    return nullptr;
}

static VigilError *setup(void *state, VigilStage *stage) {
    RunModel *self = state;
    VIGIL_TRY(vigil_stage_blame(stage, "model", open_model(self)));
    if (self->labels)
        VIGIL_TRY(vigil_stage_blame(stage, "labels", load_labels(self)));
    self->name_count = g_strv_length(self->names);
    if (g_str_equal(self->within, "look_box"))
        return nullptr;
    return vigil_stage_blame(stage, "within",
                             vigil_schema_require(vigil_stage_input(stage), self->within,
                                                  VIGIL_TYPE_BOX, &self->look_box));
}

static void teardown(void *state) {
    RunModel *self = state;
    model_close(&self->network);
    g_strfreev(self->names);
}

/* Some classifiers end in probabilities, and others in logits. */
static double class_probability(const float *values, int count, int class) {
    bool are_logits = false;
    double odds_against = count == 1 ? 1 + exp(-(double)values[0]) : 0;
    for (int i = 0; i < count; i++) {
        are_logits |= values[i] < 0 || values[i] > 1;
        odds_against += count == 1 ? 0 : exp((double)values[i] - values[class]);
    }
    return are_logits ? 1 / odds_against : values[class];
}

static VigilError *classify(const RunModel *self, VigilBlob *frame, VigilBox box,
                            Detections *found) {
    ColourInput input = colour_input(&self->network, USUAL_SIDE, USUAL_SIDE);
    memcpy(input.mean, scaling_values[self->scaling].mean, sizeof input.mean);
    memcpy(input.spread, scaling_values[self->scaling].spread, sizeof input.spread);
    Tensor output;
    VIGIL_TRY(colour_run(&self->network, frame, box, &input, &output));
    const int count = output.shape.size[0] > 0 ? (int)output.shape.size[1] : 0;
    if (count > 0) {
        const int class = index_of_largest(output.values, count, 1);
        detections_add(found, (Detection){quad_of_box(box),
                                          class_probability(output.values, count, class), class});
    }
    tensor_clear(&output);
    return nullptr;
}

static VigilError *process(void *state, const VigilTuple *in, VigilOutput *out) {
    const RunModel *self = state;
    VigilBlob *frame = vigil_tuple_blob(in, self->frame);
    const VigilBox look_box = vigil_tuple_box(in, self->look_box);
    Scope scope;
    Detections found;
    found.count = 0;
    VIGIL_TRY(scope_of(frame, look_box, vigil_tuple_blob(in, self->zones), &scope));
    if (scope.region.width == 0)
        return vigil_output_discard(out, in, "nowhere to look");
    const VigilBox subject = pixels_under(look_box, scope.frame);
    if (self->kind == KIND_CLASSIFIER)
        VIGIL_TRY(classify(self, frame, subject.width > 0 ? subject : scope.region, &found));
    else
        VIGIL_TRY(yolo_detect(&self->network, frame, scope.region, self->threshold, &found));
    scope_filter(&scope, self->threshold, &found);
    if (found.count == 0)
        return vigil_output_discard(out, in, "nothing scored %g", self->threshold);
    for (const Detection *thing = found.items; thing < found.items + found.count; thing++) {
        char number[16];
        g_snprintf(number, sizeof number, "%d", thing->class);
        VigilTuple *result = vigil_output_derive(out, in);
        vigil_tuple_set_text(result, self->label,
                             thing->class < self->name_count ? self->names[thing->class] : number);
        vigil_tuple_set_double(result, self->score, rounded_score(thing->score));
        vigil_tuple_set_box(result, self->box, scope_box(&scope, thing));
        VIGIL_TRY(vigil_output_emit(out, result));
    }
    return nullptr;
}

const VigilOperator vigil_operator_run_model = {
    .name = "run_model",
    .summary = "Run any ONNX classifier or YOLO detector: a tuple for each thing seen",
    .concurrency = VIGIL_STATELESS,
    .state_size = sizeof(RunModel),
    .options = options,
    .fields = fields,
    .setup = setup,
    .teardown = teardown,
    .process = process,
};
