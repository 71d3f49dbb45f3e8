/* Runs a user's model on part of a frame in colour, as its authors' own code feeds it. */
#ifndef PLATES_COLOUR_H
#define PLATES_COLOUR_H

#include "model.h"

#include <vigil/frame.h>

typedef struct {
    int width, height;
    VigilBox used;   /* the whole pixels that the picture is stretched to; no area means all */
    uint8_t padding; /* the grey of the rest */
    bool blue_first;
    float mean[3], spread[3]; /* a float is (byte / 255 - mean) / spread */
} ColourInput;

/* Whether the model takes [N,3,H,W] or [N,H,W,3]. */
bool colour_fits(const Model *model);

/* The model's input size, with values of 0 to 1; the given size serves where it takes any. */
ColourInput colour_input(const Model *model, int usual_width, int usual_height);

/* `*output` is owned. */
VigilError *colour_run(const Model *model, VigilBlob *frame, VigilBox region,
                       const ColourInput *input, Tensor *output);

#endif
