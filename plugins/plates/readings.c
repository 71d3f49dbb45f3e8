#include "readings.h"

#include <math.h>

constexpr int MIN_LENGTH = 2;
/* A spelling that the model is surer of than this outweighs the format. */
constexpr int FORMAT_ODDS = 100;
constexpr double LEAST_REPORTED = 0.001;
constexpr double SURE_READING = 0.9;
constexpr double NEARLY_ONE = 0.999999;

static bool same_folded(VigilReading a, VigilReading b) {
    vigil_plate_fold(a.text);
    vigil_plate_fold(b.text);
    return strcmp(a.text, b.text) == 0;
}

static double merit(const VigilReading *spelling, const GRegex *format) {
    const bool fits = format && g_regex_match(format, spelling->text, 0, nullptr);
    return spelling->probability * (fits ? FORMAT_ODDS : 1);
}

int reading_order(const void *a, const void *b) {
    const VigilReading *first = a;
    const VigilReading *second = b;
    const int order =
        (first->probability < second->probability) - (first->probability > second->probability);
    return order ? order : strcmp(first->text, second->text);
}

void readings_merge(Readings *readings, const GRegex *format) {
    VigilReading *items = readings->items;
    double totals[CTC_BEAM];
    int kept = 0;
    for (int i = 0; i < readings->count; i++) {
        const VigilReading next = items[i];
        if (strlen(next.text) < MIN_LENGTH)
            continue;
        int group = 0;
        while (group < kept && !same_folded(items[group], next))
            group++;
        if (group == kept) {
            items[kept] = next;
            totals[kept++] = 0;
        } else if (merit(&next, format) > merit(&items[group], format)) {
            items[group] = next;
        }
        totals[group] += next.probability;
    }
    for (int group = 0; group < kept; group++)
        items[group].probability = totals[group];
    readings->count = kept;
    qsort(items, (size_t)kept, sizeof *items, reading_order);
}

void readings_calibrate(Readings *readings, Calibration calibration, double readable) {
    if (readings->count == 0)
        return;
    VigilReading *items = readings->items;
    const double raw = fmin(items[0].probability, NEARLY_ONE);
    const double best = 1 / (1 + exp(-calibration.slope * log(raw / (1 - raw)) - calibration.bias));
    items[0].probability = best * readable;
    int kept = 1;
    for (; kept < MIN(readings->count, VIGIL_MAX_READINGS); kept++) {
        const double share = fmin(items[kept].probability / (1 - raw), 1);
        items[kept].probability = fmin(share * (1 - best), best) * readable;
        if (items[kept].probability < LEAST_REPORTED)
            break;
    }
    readings->count = kept;
}

Readings readings_average(const Readings *each, int count, const GRegex *format) {
    Readings mean = {.count = 0};
    for (const Readings *one = each; one < each + count; one++) {
        for (int i = 0; i < MIN(one->count, CTC_BEAM / count); i++) {
            mean.items[mean.count] = one->items[i];
            mean.items[mean.count++].probability /= count;
        }
    }
    readings_merge(&mean, format);
    mean.count = MIN(mean.count, VIGIL_MAX_READINGS);
    return mean;
}

bool readings_convince(const Readings *readings, double min_confidence, double box_score) {
    const double bar = fmax(min_confidence, box_score < SURELY_A_PLATE ? SURE_READING : 0);
    return readings->count && readings->items[0].probability >= bar;
}
