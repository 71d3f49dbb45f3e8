#include "colour.h"

#include <glib.h>

static bool is_planar(const Model *model) {
    return model->input.size[1] == 3 && !model->takes_bytes;
}

bool colour_fits(const Model *model) {
    return model->input.rank == 4 && (is_planar(model) || model->input.size[3] == 3);
}

ColourInput colour_input(const Model *model, int usual_width, int usual_height) {
    const int64_t *size = model->input.size + (is_planar(model) ? 2 : 1);
    return (ColourInput){.width = size[1] > 0 ? (int)size[1] : usual_width,
                         .height = size[0] > 0 ? (int)size[0] : usual_height,
                         .spread = {1, 1, 1}};
}

static float *to_floats(const uint8_t *rgb, size_t pixels, const ColourInput *input, bool planar) {
    float *floats = g_new(float, pixels * 3);
    const size_t step = planar ? 1 : 3;
    for (size_t channel = 0; channel < 3; channel++) {
        const uint8_t *from = rgb + (input->blue_first ? 2 - channel : channel);
        float *to = floats + (planar ? channel * pixels : channel);
        const float gain = 1 / (255 * input->spread[channel]);
        const float offset = input->mean[channel] / input->spread[channel];
        for (size_t i = 0; i < pixels; i++)
            to[i * step] = (float)from[i * 3] * gain - offset;
    }
    return floats;
}

VigilError *colour_run(const Model *model, VigilBlob *frame, VigilBox region,
                       const ColourInput *input, Tensor *output) {
    const VigilBox used =
        input->used.width > 0 ? input->used : (VigilBox){0, 0, input->width, input->height};
    const size_t pixels = (size_t)input->width * (size_t)input->height;
    g_autofree uint8_t *rgb = g_malloc(pixels * 3);
    memset(rgb, input->padding, pixels * 3);
    const VigilView view = {VIGIL_RGB, region, (int)used.width, (int)used.height};
    uint8_t *start = rgb + (size_t)(used.y * input->width + used.x) * 3;
    VIGIL_TRY(vigil_frame_render(frame, &view, start, input->width * 3));
    const Shape packed = {4, {1, input->height, input->width, 3}};
    const Shape planar = {4, {1, 3, input->height, input->width}};
    if (model->takes_bytes)
        return model_run(model, rgb, packed, output);
    g_autofree float *floats = to_floats(rgb, pixels, input, is_planar(model));
    return model_run(model, floats, is_planar(model) ? planar : packed, output);
}
