/* A stateless operator. At night most cameras switch to infrared, and their pictures lose all
 * colour. */
#include <stdlib.h>
#include <vigil/operator.h>

typedef struct {
    double below;
    VigilField frame, colour, infrared;
} Infrared;

static const VigilOption options[] = {
    {VIGIL_OPTION_DOUBLE(Infrared, below, 2), .max = 255,
     .help = "Colour under which a frame counts as infrared"},
    {},
};

static const VigilFieldSpec fields[] = {
    {VIGIL_READS(Infrared, frame, BLOB), .help = "The picture"},
    {VIGIL_ADDS(Infrared, colour, DOUBLE), .help = "How far red and blue are from green, 0 to 255"},
    {VIGIL_ADDS(Infrared, infrared, BOOL), .help = "Whether the picture is grey"},
    {},
};

static VigilError *process(void *state, const VigilTuple *in, VigilOutput *out) {
    const Infrared *self = state;
    VigilImage image;
    VigilView view = {.format = VIGIL_RGB, .width = 64, .height = 36};
    VIGIL_TRY(vigil_frame_view(vigil_tuple_blob(in, self->frame), &view, &image));

    double sum = 0;
    for (int y = 0; y < image.height; y++) {
        const uint8_t *rgb = image.pixels + y * image.stride;
        for (int x = 0; x < image.width; x++, rgb += 3)
            sum += abs(rgb[0] - rgb[1]) + abs(rgb[2] - rgb[1]);
    }
    double colour = sum / (2 * image.width * image.height);

    VigilTuple *result = vigil_output_derive(out, in);
    vigil_tuple_set_double(result, self->colour, colour);
    vigil_tuple_set_bool(result, self->infrared, colour < self->below);
    return vigil_output_emit(out, result);
}

const VigilOperator example_infrared = {
    .name = "infrared",
    .summary = "Flag frames that a camera took in its grey night mode",
    .concurrency = VIGIL_STATELESS,
    .state_size = sizeof(Infrared),
    .options = options,
    .fields = fields,
    .process = process,
};
