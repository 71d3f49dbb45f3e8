/* Combines what the reader made of one plate in many frames. */
#ifndef ANALYSIS_FUSION_H
#define ANALYSIS_FUSION_H

#include <vigil/plate.h>

constexpr int FUSION_MAX_READS = 16;

/* The likeliest texts of a plate, best first. */
typedef struct {
    VigilReading readings[VIGIL_MAX_READINGS];
    int count;
} Read;

/* All zero is empty. */
typedef struct {
    Read reads[FUSION_MAX_READS]; /* the most telling so far */
    double weights[FUSION_MAX_READS];
    int count;
    Read result;
} Fusion;

/* `clarity` is how much better this view is than others, such as the plate's size. */
void fusion_add(Fusion *fusion, const Read *read, double clarity);

/* The best text and its probability: "" and 0 for a read with none. */
const char *read_text(const Read *read);
double read_confidence(const Read *read);

/* Edits between two plates, with O as 0 and I as 1. */
int plate_distance(const char *a, const char *b);

/* From 0 to 1. A plate is much like its own beginning or end, which is how it reads half hidden. */
double plate_likeness(const char *a, const char *b);

#endif
