/* From a beam of texts to the readings that we report. */
#ifndef PLATES_READINGS_H
#define PLATES_READINGS_H

#include "ctc.h"

#include <glib.h>

/* Takes a model's probability to the share of such readings that are right: a line in log odds. */
typedef struct {
    double slope, bias;
} Calibration;

typedef struct {
    VigilReading items[CTC_BEAM]; /* best first */
    int count;
} Readings;

/* For sorting VigilReadings, likeliest first. */
int reading_order(const void *a, const void *b);

/* Drops texts too short for a plate, and joins those that differ only in O/0 and I/1 under their
 * likeliest spelling. One that fits `format`, which may be nullptr, is favoured. */
void readings_merge(Readings *readings, const GRegex *format);

/* Calibrates the best reading, leaves the others no more than the rest, and scales all by the
 * probability that the plate is `readable`. Keeps VIGIL_MAX_READINGS at most. */
void readings_calibrate(Readings *readings, Calibration calibration, double readable);

/* The mean of several calibrated readings of one plate. */
Readings readings_average(const Readings *each, int count, const GRegex *format);

/* From this box score, what can't be read is still called a plate. */
constexpr double SURELY_A_PLATE = 0.7;

/* Whether the best reading should be reported. In a doubtful box it must be a sure one, since signs
 * and badges half convince both models. */
bool readings_convince(const Readings *readings, double min_confidence, double box_score);

#endif
