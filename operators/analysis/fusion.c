/* Each text is scored by its weighted geometric mean probability over the reads. Frames of one
 * plate share their faults, so many reads sharpen the result only as much as a few independent ones
 * would. One read gives back the reader's own probabilities. */
#include "fusion.h"

#include <glib.h>
#include <math.h>

constexpr int CANDIDATES_A_READ = 4;
constexpr int MAX_CANDIDATES = FUSION_MAX_READS * CANDIDATES_A_READ + VIGIL_MAX_READINGS;

constexpr double BLUNDER = 0.001;    /* any read may be of something else altogether */
constexpr double INDEPENDENCE = 0.3; /* independent reads gained by doubling the frames */
constexpr double SCATTER = 0.05;     /* chance that two reads mean the same text by "some other" */
/* What a read keeps of its weight with each new one, so that none stays for ever. */
constexpr double FADING = 0.98;
/* A reader that misjudges a plate does so in every frame, so agreement multiplies the odds of the
 * best read by no more than this. */
constexpr double MAX_ODDS_GAIN = 2.5;
constexpr double MAX_CONFIDENCE = 0.999;

const char *read_text(const Read *read) {
    return read->count ? read->readings[0].text : "";
}

double read_confidence(const Read *read) {
    return read->count ? read->readings[0].probability : 0;
}

typedef struct {
    char text[VIGIL_PLATE_SIZE];
    uint8_t length;
} Folded;

static Folded fold(const char *plate) {
    Folded folded = {};
    g_strlcpy(folded.text, plate, sizeof folded.text);
    folded.length = strlen(folded.text);
    vigil_plate_fold(folded.text);
    return folded;
}

static int distance(const Folded *a, const Folded *b) {
    int row[VIGIL_PLATE_SIZE] = {};
    for (int j = 0; j <= b->length; j++)
        row[j] = j;
    for (int i = 1; i <= a->length; i++) {
        int diagonal = row[0];
        row[0] = i;
        for (int j = 1; j <= b->length; j++) {
            int replaced = diagonal + (a->text[i - 1] != b->text[j - 1]);
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[b->length];
}

static bool is_end_of(const Folded *part, const Folded *whole) {
    return part->length >= 2 && part->length < whole->length &&
           (g_str_has_prefix(whole->text, part->text) || g_str_has_suffix(whole->text, part->text));
}

int plate_distance(const char *a, const char *b) {
    Folded first = fold(a), second = fold(b);
    return distance(&first, &second);
}

double plate_likeness(const char *a, const char *b) {
    Folded first = fold(a), second = fold(b);
    if (first.length == 0 || second.length == 0)
        return 0;
    double likeness = 1 - (double)distance(&first, &second) / MAX(first.length, second.length);
    return is_end_of(&first, &second) || is_end_of(&second, &first) ? fmax(likeness, 0.7)
                                                                    : likeness;
}

typedef struct {
    Folded folded;
    const char *spelling;
    double spelling_support, score;
    double best; /* its likelihood in the read that favours it most */
} Candidate;

/* A read, ready to be asked about many texts. */
typedef struct {
    Folded texts[VIGIL_MAX_READINGS];
    const Read *read;
    double unlisted; /* the probability of all other texts together */
} Evidence;

static Evidence evidence_of(const Read *read) {
    Evidence evidence = {.read = read, .unlisted = 1};
    for (int i = 0; i < read->count; i++) {
        evidence.texts[i] = fold(read->readings[i].text);
        evidence.unlisted -= read->readings[i].probability;
    }
    evidence.unlisted = fmax(evidence.unlisted, 1 - MAX_CONFIDENCE);
    return evidence;
}

static double likelihood(const Evidence *evidence, const Folded *text) {
    const Read *read = evidence->read;
    double listed = 0;
    for (int i = 0; i < read->count; i++)
        if (memcmp(evidence->texts[i].text, text->text, sizeof text->text) == 0)
            listed += read->readings[i].probability;
    /* A pole or another car can hide an end of the plate, but seldom just one character. */
    const Folded *best = &evidence->texts[0];
    if (is_end_of(best, text) && text->length - best->length > 1)
        return fmax(listed, 0.3 * read_confidence(read));
    if (listed > 0)
        return listed;
    double at_most = fmin(evidence->unlisted, read->readings[read->count - 1].probability);
    return fmax(at_most * pow(0.4, distance(best, text)), BLUNDER);
}

/* Texts that differ only in O and 0, or I and 1, are one candidate with the best-supported
 * spelling.
 */
static int gather(const Fusion *fusion, const Evidence *evidence, Candidate *candidates) {
    int count = 0, depth = fusion->count == 1 ? VIGIL_MAX_READINGS : CANDIDATES_A_READ;
    for (int r = 0; r < fusion->count; r++)
        for (int i = 0; i < MIN(fusion->reads[r].count, depth); i++) {
            int at = 0;
            while (at < count && strcmp(candidates[at].folded.text, evidence[r].texts[i].text) != 0)
                at++;
            if (at == count)
                candidates[count++] = (Candidate){.folded = evidence[r].texts[i]};
            const VigilReading *reading = &fusion->reads[r].readings[i];
            double support = reading->probability * fusion->weights[r];
            if (support >= candidates[at].spelling_support) {
                candidates[at].spelling = reading->text;
                candidates[at].spelling_support = support;
            }
        }
    return count;
}

static int by_score(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    return a->score != b->score ? (a->score < b->score) - (a->score > b->score)
                                : strcmp(a->folded.text, b->folded.text);
}

static void fuse(Fusion *fusion) {
    Evidence evidence[FUSION_MAX_READS];
    double total = 0, squares = 0;
    for (int r = 0; r < fusion->count; r++) {
        evidence[r] = evidence_of(&fusion->reads[r]);
        total += fusion->weights[r];
        squares += fusion->weights[r] * fusion->weights[r];
    }
    double independent = 1 + INDEPENDENCE * log2(total * total / squares);
    Candidate candidates[MAX_CANDIDATES];
    int count = gather(fusion, evidence, candidates);

    double sum = pow(SCATTER, independent - 1);
    for (int r = 0; r < fusion->count; r++)
        sum *= pow(evidence[r].unlisted, independent * fusion->weights[r] / total);
    for (Candidate *c = candidates; c < candidates + count; c++) {
        for (int r = 0; r < fusion->count; r++) {
            double chance = likelihood(&evidence[r], &c->folded);
            c->score += fusion->weights[r] * log(chance);
            c->best = fmax(c->best, chance);
        }
        c->score = exp(independent * c->score / total);
        sum += c->score;
    }
    for (Candidate *c = candidates; c < candidates + count; c++)
        c->score =
            fmin(c->score / sum, MAX_ODDS_GAIN * c->best / (1 + (MAX_ODDS_GAIN - 1) * c->best));
    qsort(candidates, count, sizeof *candidates, by_score);
    fusion->result.count = 0;
    for (int i = 0; i < MIN(count, VIGIL_MAX_READINGS); i++) {
        double probability = fmin(candidates[i].score, MAX_CONFIDENCE);
        if (i > 0 && probability < 1 - MAX_CONFIDENCE)
            break;
        VigilReading *reading = &fusion->result.readings[fusion->result.count++];
        g_strlcpy(reading->text, candidates[i].spelling, sizeof reading->text);
        reading->probability = probability;
    }
}

void fusion_add(Fusion *fusion, const Read *read, double clarity) {
    double weight = clarity * read_confidence(read);
    if (!(weight > 0))
        return;
    int weakest = 0;
    for (int r = 0; r < fusion->count; r++) {
        fusion->weights[r] *= FADING;
        if (fusion->weights[r] < fusion->weights[weakest])
            weakest = r;
    }
    if (fusion->count == FUSION_MAX_READS && weight < fusion->weights[weakest])
        return;
    int place = fusion->count < FUSION_MAX_READS ? fusion->count++ : weakest;
    fusion->reads[place] = *read;
    fusion->weights[place] = weight;
    fuse(fusion);
}
