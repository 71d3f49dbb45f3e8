#include "detections.h"

#include <math.h>

constexpr int MOST_PARTS = 4;

void detections_add(Detections *list, Detection detection) {
    int place = list->count;
    for (; place > 0 && list->items[place - 1].score < detection.score; place--)
        if (place < MAX_DETECTIONS)
            list->items[place] = list->items[place - 1];
    if (place < MAX_DETECTIONS)
        list->items[place] = detection;
    if (list->count < MAX_DETECTIONS)
        list->count++;
}

void detections_suppress(Detections *list, double (*overlap)(VigilBox, VigilBox), double limit) {
    int kept = 0;
    for (int i = 0; i < list->count; i++) {
        const Detection *next = &list->items[i];
        bool repeats = false;
        for (const Detection *better = list->items; better < list->items + kept && !repeats;
             better++)
            repeats = better->class == next->class &&
                      overlap(quad_bounds(better->quad), quad_bounds(next->quad)) > limit;
        if (!repeats)
            list->items[kept++] = *next;
    }
    list->count = kept;
}

double box_containment(VigilBox a, VigilBox b) {
    const double smaller = fmin(vigil_box_area(a), vigil_box_area(b));
    const double larger = fmax(vigil_box_area(a), vigil_box_area(b));
    return vigil_box_area(vigil_box_intersection(a, b)) / fmax(smaller, larger / MOST_PARTS);
}
