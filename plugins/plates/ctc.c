#include "ctc.h"

#include <string.h>

constexpr float LEAST_STEP = 0.001F; /* a character less likely than this starts no new text */
constexpr double LEAST_SHARE = 1e-5; /* of the best text's probability */

/* A text so far, and the probability of reaching it by a blank or by its last character. */
typedef struct {
    char text[VIGIL_PLATE_SIZE];
    double by_blank, by_character;
} Prefix;

typedef struct {
    Prefix prefixes[CTC_BEAM]; /* likeliest first */
    int count;
} Beam;

static double total(const Prefix *prefix) {
    return prefix->by_blank + prefix->by_character;
}

static void offer(Beam *beam, const Prefix *prefix) {
    const double least = beam->count ? total(beam->prefixes) * LEAST_SHARE : 0;
    if (!(total(prefix) > least))
        return;
    int place = beam->count;
    while (place > 0 && total(&beam->prefixes[place - 1]) < total(prefix))
        place--;
    if (place == CTC_BEAM)
        return;
    beam->count += beam->count < CTC_BEAM;
    memmove(beam->prefixes + place + 1, beam->prefixes + place,
            (size_t)(beam->count - 1 - place) * sizeof *prefix);
    beam->prefixes[place] = *prefix;
}

/* A longer text either adds to one of those `carried` over from the last step, or is new. */
static void extend(const Prefix *from, char character, float probability, Beam *carried,
                   Beam *next) {
    const size_t length = strlen(from->text);
    if (length == VIGIL_PLATE_SIZE - 1)
        return;
    const bool repeats = length && from->text[length - 1] == character;
    Prefix longer = {.by_character = (repeats ? from->by_blank : total(from)) * probability};
    memcpy(longer.text, from->text, VIGIL_PLATE_SIZE);
    longer.text[length] = character;
    for (Prefix *same = carried->prefixes; same < carried->prefixes + carried->count; same++) {
        if (same->text[length] == character &&
            memcmp(same->text, longer.text, VIGIL_PLATE_SIZE) == 0) {
            same->by_character += longer.by_character;
            return;
        }
    }
    offer(next, &longer);
}

static Beam advance(const Beam *beam, const float *step) {
    Beam carried = *beam;
    for (Prefix *prefix = carried.prefixes; prefix < carried.prefixes + carried.count; prefix++) {
        const size_t length = strlen(prefix->text);
        prefix->by_blank = total(prefix) * step[0];
        if (length)
            prefix->by_character *= step[ctc_class(prefix->text[length - 1])];
    }
    Beam next = {.count = 0};
    for (int class = 1; class < CTC_CLASSES; class++)
        for (int i = 0; step[class] >= LEAST_STEP && i < beam->count; i++)
            extend(&beam->prefixes[i], CTC_ALPHABET[class - 1], step[class], &carried, &next);
    for (int i = 0; i < carried.count; i++)
        offer(&next, &carried.prefixes[i]);
    return next;
}

int ctc_class(char character) {
    return (int)(strchr(CTC_ALPHABET, character) - CTC_ALPHABET) + 1;
}

int ctc_decode(const float *steps, int count, VigilReading texts[CTC_BEAM]) {
    Beam beam = {{{.by_blank = 1}}, 1};
    for (size_t step = 0; step < (size_t)count && beam.count; step++)
        beam = advance(&beam, steps + step * CTC_CLASSES);
    for (int i = 0; i < beam.count; i++) {
        memcpy(texts[i].text, beam.prefixes[i].text, VIGIL_PLATE_SIZE);
        texts[i].probability = total(&beam.prefixes[i]);
    }
    return beam.count;
}
