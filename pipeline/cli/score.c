/* vigil score: accuracy on a labelled folder. */
#include "plates/labels.h"
#include "plates/sheet.h"

#include <jansson.h>
#include <stdio.h>

constexpr double SAME_PLACE = 0.3; /* box overlap; people box a plate more and less tightly */

typedef enum { RIGHT, WRONG, UNREADABLE, MISSED, FOUND, OTHER, VERDICTS } Verdict;

static const struct {
    const char *name, *meaning;
} verdicts[] = {
    {"right", "read as labelled, taking O as 0 and I as 1"},
    {"wrong", "read as something else"},
    {"unreadable", "found, but not read"},
    {"missed", "not found"},
    {"found", "found, and labelled with no text to compare"},
    {"others", "read where no plate is labelled"},
};

static const double band_starts[] = {0, 0.5, 0.8, 0.95, 0.99};
constexpr int BANDS = G_N_ELEMENTS(band_starts);

typedef struct {
    const Labels *labels;
    Sheet sheet;
    int pictures, plates, strict, counts[VERDICTS];
    struct {
        int readings, right;
        double confidence; /* their sum */
    } bands[BANDS];
} Score;

static bool same_text(Plate a, Plate b) {
    vigil_plate_fold(a.text);
    vigil_plate_fold(b.text);
    return a.text[0] && g_str_equal(a.text, b.text);
}

/* Takes from `unclaimed` the plate with the label's text, else the one in its place. */
static bool claim(GArray *unclaimed, const Plate *label, Plate *read) {
    double best = SAME_PLACE;
    int chosen = -1;
    for (unsigned i = 0; i < unclaimed->len; i++) {
        const Plate *plate = &g_array_index(unclaimed, Plate, i);
        const double place = label->box.width > 0 ? vigil_box_overlap(plate->box, label->box) : 0.5;
        const double fit = same_text(*plate, *label) + place;
        if (fit > best) {
            best = fit;
            chosen = (int)i;
        }
    }
    if (chosen < 0)
        return false;
    *read = g_array_index(unclaimed, Plate, chosen);
    g_array_remove_index(unclaimed, (unsigned)chosen);
    return true;
}

static Verdict judge(const Plate *label, const Plate *read) {
    if (!read)
        return MISSED;
    if (!label->text[0])
        return FOUND;
    if (!read->text[0])
        return UNREADABLE;
    return same_text(*label, *read) ? RIGHT : WRONG;
}

static VigilError *count(Score *score, const Still *still, const Plate *label, const Plate *read) {
    const Verdict verdict = label ? judge(label, read) : OTHER;
    score->counts[verdict]++;
    if (label && read && (verdict == RIGHT || verdict == WRONG)) {
        int band = BANDS - 1;
        while (read->confidence < band_starts[band])
            band--;
        score->bands[band].readings++;
        score->bands[band].right += verdict == RIGHT;
        score->bands[band].confidence += read->confidence;
        score->strict += g_str_equal(label->text, read->text);
    }
    if (verdict == RIGHT || verdict == FOUND)
        return nullptr;
    return sheet_add(&score->sheet, still, verdicts[verdict].name, label, read);
}

static bool is_read(const Still *still, const Plate *label) {
    for (unsigned i = 0; i < still->plates->len; i++)
        if (same_text(g_array_index(still->plates, Plate, i), *label))
            return true;
    return false;
}

static VigilError *receive(const Still *still, void *data) {
    Score *score = data;
    const GArray *labels = g_ptr_array_index(score->labels->plates, still->number);
    g_autoptr(GArray) unclaimed = g_array_copy(still->plates);
    score->pictures++;
    score->plates += (int)labels->len;
    /* Labels that were read go first, so that one with no box can't claim another's plate. */
    for (int pass = 0; pass < 2; pass++) {
        for (unsigned i = 0; i < labels->len; i++) {
            const Plate *label = &g_array_index(labels, Plate, i);
            Plate read;
            if (is_read(still, label) == (pass == 0))
                VIGIL_TRY(
                    count(score, still, label, claim(unclaimed, label, &read) ? &read : nullptr));
        }
    }
    for (unsigned i = 0; i < unclaimed->len; i++)
        if (g_array_index(unclaimed, Plate, i).text[0])
            VIGIL_TRY(count(score, still, nullptr, &g_array_index(unclaimed, Plate, i)));
    return nullptr;
}

static void print_json(const Score *score) {
    json_t *result = json_pack("{si si si}", "pictures", score->pictures, "plates", score->plates,
                               "strict", score->strict);
    for (int i = 0; i < VERDICTS; i++)
        json_object_set_new(result, verdicts[i].name, json_integer(score->counts[i]));
    json_t *bands = json_array();
    for (int i = 0; i < BANDS; i++)
        if (score->bands[i].readings)
            json_array_append_new(bands,
                                  json_pack("{sf si si sf}", "from", band_starts[i], "readings",
                                            score->bands[i].readings, "right",
                                            score->bands[i].right, "confidence",
                                            score->bands[i].confidence / score->bands[i].readings));
    json_object_set_new(result, "calibration", bands);
    json_dumpf(result, stdout, JSON_COMPACT | JSON_REAL_PRECISION(4));
    json_decref(result);
    putchar('\n');
}

static void print_text(const Score *score) {
    printf("pictures   %6d\nplates     %6d\n", score->pictures, score->plates);
    for (int i = 0; i < VERDICTS; i++) {
        const double percent = 100.0 * score->counts[i] / MAX(score->plates, 1);
        if (i == OTHER)
            printf("%-10s %6d          %s\n", verdicts[i].name, score->counts[i],
                   verdicts[i].meaning);
        else if (i != FOUND || score->counts[i])
            printf("%-10s %6d  %5.1f%%  %s\n", verdicts[i].name, score->counts[i], percent,
                   verdicts[i].meaning);
        if (i == RIGHT)
            printf("  strictly %6d  %5.1f%%\n", score->strict,
                   100.0 * score->strict / MAX(score->plates, 1));
    }
    if (score->counts[RIGHT] + score->counts[WRONG])
        printf("\nconfidence  readings  expected   right\n");
    for (int i = 0; i < BANDS; i++) {
        const int readings = score->bands[i].readings;
        if (readings)
            printf("from %-6.2f %8d  %7.1f%%  %5.1f%%\n", band_starts[i], readings,
                   100 * score->bands[i].confidence / readings,
                   100.0 * score->bands[i].right / readings);
    }
}

static int run(const Command *self, int argc, char **argv) {
    gboolean json = FALSE;
    g_autofree char *split = nullptr;
    g_autofree char *sheet = nullptr;
    g_auto(Labels) labels = {};
    g_autoptr(GString) figures = g_string_new("");
    Score score = {.labels = &labels, .sheet.figures = figures};
    g_auto(Stills) stills = {.receive = receive, .data = &score};
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "The figures as one JSON object", nullptr},
        {"split", 0, 0, G_OPTION_ARG_FILENAME, &split, "Only the lines with this `split`", "NAME"},
        {"sheet", 0, 0, G_OPTION_ARG_FILENAME, &sheet,
         "Where to save the mistakes (default: vigil-mistakes.html)", "FILE"},
        {},
    };
    g_autofree GOptionEntry *shared = stills_options(&stills);
    g_auto(GStrv) folder = cli_parse(self, entries, shared, argc, argv, 1, 1);
    if (!folder)
        return EXIT_USAGE;
    VigilError *error = labels_load(folder[0], split, &labels);
    if (error)
        return cli_fail(error, EXIT_FAILED);
    stills.files = g_ptr_array_ref(labels.files);
    stills.crops = labels.crops;
    const int status = stills_read(&stills);
    if (status == EXIT_USAGE)
        return status;
    (json ? print_json : print_text)(&score);
    fflush(stdout);
    const char *path = sheet ? sheet : "vigil-mistakes.html";
    error = sheet_save(&score.sheet, folder[0], path);
    if (error)
        return cli_fail(error, EXIT_FAILED);
    vigil_log(VIGIL_LOG_INFO, "mistakes: %d, in %s", score.sheet.count, path);
    return status;
}

const Command command_score = {
    .name = "score",
    .arguments = "DIR",
    .summary = "Measure accuracy on a folder with a labels.jsonl, and save a sheet of the mistakes",
    .examples = "  vigil score gate-photos/\n"
                "  vigil score gate-photos/ --split dev --recogniser tuned/recogniser.onnx\n"
                "Each line of labels.jsonl is a scene or a crop:\n"
                "  {\"file\": \"a.jpg\", \"plates\": [{\"text\": \"AB12CDE\", \"box\": [40, 90, "
                "120, 30]}]}\n"
                "  {\"file\": \"b.jpg\", \"text\": \"AB12CDE\"}\n",
    .run = run,
};
