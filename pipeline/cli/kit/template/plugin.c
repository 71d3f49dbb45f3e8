/* PLUGIN_NAME: an operator that measures the light in each frame, and a function for conditions. */
#include <vigil/plugin.h>

typedef struct {
    double below;                  /* an option: checked and filled in from the config */
    VigilField frame, light, dark; /* slots of fields: found once, before the first frame */
} State;

static const VigilOption options[] = {
    {VIGIL_OPTION_DOUBLE(State, below, 40), .min = 0, .max = 255,
     .help = "Light under which a frame counts as dark"},
    {},
};

static const VigilFieldSpec fields[] = {
    {VIGIL_READS(State, frame, BLOB), .help = "The picture"},
    {VIGIL_ADDS(State, light, DOUBLE), .help = "Mean luma, from 0 to 255"},
    {VIGIL_ADDS(State, dark, BOOL), .help = "Whether the light is under `below`"},
    {},
};

/* `in` is borrowed. Returning an error fails this tuple only. */
static VigilError *process(void *state, const VigilTuple *in, VigilOutput *out) {
    const State *self = state;
    VigilImage image; /* the smaller the view, the less is decoded */
    VigilView view = {.format = VIGIL_LUMA, .width = 32};
    VIGIL_TRY(vigil_frame_view(vigil_tuple_blob(in, self->frame), &view, &image));

    double sum = 0;
    for (int y = 0; y < image.height; y++)
        for (int x = 0; x < image.width; x++)
            sum += image.pixels[y * image.stride + x];
    double light = sum / (image.width * image.height);

    VigilTuple *result = vigil_output_derive(out, in);
    vigil_tuple_set_double(result, self->light, light);
    vigil_tuple_set_bool(result, self->dark, light < self->below);
    return vigil_output_emit(out, result);
}

static const VigilOperator measure_light = {
    .name = "PLUGIN_NAME",
    .summary = "Measure the light in each frame",
    .concurrency = VIGIL_STATELESS,
    .state_size = sizeof(State),
    .options = options,
    .fields = fields,
    .process = process,
};

/* The arguments have the declared types by the time that this is called. */
static VigilError *call_near(const VigilValue *arguments, VigilResult *result) {
    double gap = arguments[0].number - arguments[1].number, within = arguments[2].number;
    bool near = -within <= gap && gap <= within;
    vigil_result_set(result, (VigilValue){VIGIL_TYPE_BOOL, .boolean = near});
    return nullptr;
}

static const VigilFunction is_near = {
    .name = "PLUGIN_NAME_near",
    .summary = "Whether two numbers are within a given distance",
    .arguments = {{"a", VIGIL_TYPE_DOUBLE},
                  {"b", VIGIL_TYPE_DOUBLE},
                  {"within", VIGIL_TYPE_DOUBLE}},
    .result = VIGIL_TYPE_BOOL,
    .call = call_near,
};

const VigilPlugin vigil_plugin = {
    .abi = VIGIL_ABI,
    .name = "PLUGIN_NAME",
    .operators = (const VigilOperator *const[]){&measure_light, nullptr},
    .functions = (const VigilFunction *const[]){&is_near, nullptr},
};
