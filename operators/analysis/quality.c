/* quality: measures how bright, contrasty and sharp a frame is. */
#include <math.h>
#include <vigil/operator.h>

#include "thumbnail.h"

typedef struct {
    VigilField frame, brightness, contrast, sharpness;
} Quality;

static const VigilFieldSpec fields[] = {
    {VIGIL_READS(Quality, frame, BLOB), .help = "The picture"},
    {VIGIL_ADDS(Quality, brightness, DOUBLE), .help = "Mean luma, from 0 (black) to 255 (white)"},
    {VIGIL_ADDS(Quality, contrast, DOUBLE),
     .help = "Standard deviation of luma: under 5 for a covered lens, about 50 by day"},
    {VIGIL_ADDS(Quality, sharpness, DOUBLE),
     .help = "Fine detail relative to contrast, whatever the exposure: near 0 for a fogged lens"},
    {},
};

static void measure_tone(const VigilImage *image, double *mean, double *deviation) {
    uint64_t sum = 0, squares = 0;
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++) {
            unsigned luma = image->pixels[y * image->stride + x];
            sum += luma;
            squares += luma * luma;
        }
    double count = image->width * image->height;
    *mean = sum / count;
    *deviation = sqrt(fmax(0, squares / count - *mean * *mean));
}

/* The root mean square of the Laplacian. */
static double measure_detail(const VigilImage *image) {
    int64_t squares = 0, count = 0;
    for (int y = 1; y < image->height - 1; y++)
        for (int x = 1; x < image->width - 1; x++, count++) {
            const uint8_t *p = &image->pixels[y * image->stride + x];
            int laplacian = 4 * *p - p[-1] - p[1] - p[-image->stride] - p[image->stride];
            squares += laplacian * laplacian;
        }
    return count ? sqrt((double)squares / count) : 0;
}

static VigilError *process(void *state, const VigilTuple *in, VigilOutput *out) {
    const Quality *self = state;
    VigilImage image;
    VIGIL_TRY(thumbnail_of(vigil_tuple_blob(in, self->frame), &image));
    double brightness, contrast;
    measure_tone(&image, &brightness, &contrast);
    VigilTuple *result = vigil_output_derive(out, in);
    vigil_tuple_set_double(result, self->brightness, brightness);
    vigil_tuple_set_double(result, self->contrast, contrast);
    vigil_tuple_set_double(result, self->sharpness, measure_detail(&image) / fmax(contrast, 1));
    return vigil_output_emit(out, result);
}

const VigilOperator vigil_operator_quality = {
    .name = "quality",
    .summary = "Measure a frame's brightness, contrast and sharpness",
    .concurrency = VIGIL_STATELESS,
    .state_size = sizeof(Quality),
    .fields = fields,
    .process = process,
};
