/* From a recogniser's probabilities for each step to the likeliest texts. */
#ifndef PLATES_CTC_H
#define PLATES_CTC_H

#include <vigil/plate.h>

#define CTC_ALPHABET "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
constexpr int CTC_CLASSES = 37; /* the blank, then the alphabet */
constexpr int CTC_BEAM = 16;

/* The class of a character of the alphabet. */
int ctc_class(char character);

/* Prefix beam search (Hannun et al. 2014) over `count` steps of CTC_CLASSES probabilities. Returns
 * how many texts it wrote, best first; one may be empty. */
int ctc_decode(const float *steps, int count, VigilReading texts[CTC_BEAM]);

#endif
