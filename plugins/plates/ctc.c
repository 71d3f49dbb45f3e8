#include "ctc.h"

#include <stdlib.h>
#include <string.h>

#define LEAST_STEP 0.001F /* a character less likely than this starts no new text */
#define LEAST_SHARE 1e-5  /* of the best text's probability */

/* A text so far, and the probability of reaching it by a blank or by its last character. */
typedef struct {
    char text[VIGIL_PLATE_SIZE];
    double by_blank, by_character;
} Prefix;

typedef struct {
    Prefix prefixes[CTC_BEAM * CTC_CLASSES];
    int count;
} Beam;

static double total(const Prefix *prefix) {
    return prefix->by_blank + prefix->by_character;
}

static int likeliest_first(const void *a, const void *b) {
    const int order = (total(a) < total(b)) - (total(a) > total(b));
    return order ? order : strcmp(((const Prefix *)a)->text, ((const Prefix *)b)->text);
}

/* Only one of the first `kept` prefixes, those carried over from the last step, can be the same. */
static void add(Beam *beam, int kept, const Prefix *longer) {
    for (int i = 0; i < kept; i++) {
        if (memcmp(beam->prefixes[i].text, longer->text, VIGIL_PLATE_SIZE) == 0) {
            beam->prefixes[i].by_character += longer->by_character;
            return;
        }
    }
    beam->prefixes[beam->count++] = *longer;
}

static void extend(Beam *beam, int kept, int place, const Prefix *from, const float *step) {
    const size_t length = strlen(from->text);
    for (int i = 1; i < CTC_CLASSES; i++) {
        if (!(step[i] >= LEAST_STEP))
            continue;
        const bool repeats = length && from->text[length - 1] == CTC_ALPHABET[i - 1];
        if (repeats)
            beam->prefixes[place].by_character += from->by_character * step[i];
        if (length == VIGIL_PLATE_SIZE - 1)
            continue;
        Prefix longer = *from;
        longer.text[length] = CTC_ALPHABET[i - 1];
        longer.by_blank = 0;
        longer.by_character = (repeats ? from->by_blank : total(from)) * step[i];
        add(beam, kept, &longer);
    }
}

static void advance(Beam *beam, const float *step) {
    Prefix before[CTC_BEAM];
    const int kept = beam->count;
    for (int i = 0; i < kept; i++) {
        before[i] = beam->prefixes[i];
        beam->prefixes[i].by_blank = total(&before[i]) * step[0];
        beam->prefixes[i].by_character = 0;
    }
    for (int i = 0; i < kept; i++)
        extend(beam, kept, i, &before[i], step);
    qsort(beam->prefixes, (size_t)beam->count, sizeof(Prefix), likeliest_first);
    const double least = total(&beam->prefixes[0]) * LEAST_SHARE;
    while (beam->count > CTC_BEAM ||
           (beam->count && !(total(&beam->prefixes[beam->count - 1]) > least)))
        beam->count--;
}

int ctc_decode(const float *steps, int count, VigilReading texts[CTC_BEAM]) {
    Beam beam;
    beam.prefixes[0] = (Prefix){.by_blank = 1};
    beam.count = 1;
    for (size_t step = 0; step < (size_t)count && beam.count; step++)
        advance(&beam, steps + step * CTC_CLASSES);
    for (int i = 0; i < beam.count; i++) {
        memcpy(texts[i].text, beam.prefixes[i].text, VIGIL_PLATE_SIZE);
        texts[i].probability = total(&beam.prefixes[i]);
    }
    return beam.count;
}
