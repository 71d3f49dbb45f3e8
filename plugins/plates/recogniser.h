/* Reads a plate with Vigil's recogniser, fast-plate-ocr's or PP-OCR's. Any thread, once open. */
#ifndef PLATES_RECOGNISER_H
#define PLATES_RECOGNISER_H

#include "model.h"
#include "quad.h"
#include "readings.h"

typedef enum { RECOGNISER_VIGIL, RECOGNISER_SLOTS, RECOGNISER_PADDLE } RecogniserKind;

typedef struct {
    Model model;
    RecogniserKind kind;
    GByteArray *classes; /* for each of the model's classes, the CTC class that it counts as */
    Calibration calibration;
} Recogniser;

/* A nullptr `path` means the shipped model. `dictionary` may be nullptr. Close it even on failure.
 */
VigilError *recogniser_open(Recogniser *self, const char *path, const char *dictionary,
                            const char *provider);
void recogniser_close(Recogniser *self);

/* `corners` may be nullptr, as may the region's `format`. */
VigilError *recogniser_read(const Recogniser *self, VigilBlob *frame, VigilBox box,
                            const Quad *corners, const GRegex *format, Readings *readings);

constexpr double RECOGNISER_MIN_CONFIDENCE = 0.3;

#endif
