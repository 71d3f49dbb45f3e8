/* Matching by probability: each likely reading of a plate is looked up, and a reading other than
 * the best counts only if it clears a bar that rises with the size of the list. */
#include <string.h>

#include "list.h"

constexpr double LIKELY = 0.5;

/* A longer list is hit more often by chance, in proportion to its size. The bar goes from its floor
 * towards LIKELY, which only a best reading can reach, and is halfway at this many entries. */
constexpr double BAR_FLOOR = 0.05;
constexpr double BAR_HALFWAY_ENTRIES = 1e6;

typedef struct {
    VigilReading reading;
    char folded[VIGIL_PLATE_SIZE];
} Candidate;

const char *vigil_match_kind_name(VigilMatchKind kind) {
    static const char *const names[] = {"exact", "probable", "possible", "pattern"};
    return names[kind];
}

double vigil_watchlist_bar(const VigilWatchlist *list) {
    double size = list->info.entry_count;
    return BAR_FLOOR + (LIKELY - BAR_FLOOR) * size / (size + BAR_HALFWAY_ENTRIES);
}

/* Readings that differ only in O and 0, or I and 1, are one candidate. The best stays first. */
static int gather(const VigilListQuery *query, Candidate candidates[VIGIL_MAX_READINGS]) {
    int count = 0;
    for (int i = 0; i < MIN(query->reading_count, VIGIL_MAX_READINGS); i++) {
        Candidate *next = &candidates[count];
        if (!vigil_plate_normalise(query->readings[i].text, next->reading.text))
            continue;
        vigil_plate_fold(memcpy(next->folded, next->reading.text, VIGIL_PLATE_SIZE));
        next->reading.probability = 0;
        Candidate *same = candidates;
        while (strcmp(same->folded, next->folded) != 0)
            same++;
        same->reading.probability += query->readings[i].probability;
        count += same == next;
    }
    return count;
}

static uint32_t find_valid(const VigilWatchlist *list, const Candidate *candidate,
                           const VigilListQuery *query) {
    uint32_t entry = list_find(list, list_key(candidate->folded));
    while (entry != NO_ENTRY && !list_is_valid(list, entry, query))
        entry = list_find_next(list, entry);
    return entry;
}

static int match_plates(const VigilWatchlist *list, const VigilListQuery *query,
                        const Candidate *candidates, int candidate_count, VigilMatch *matches) {
    uint32_t entry = find_valid(list, &candidates[0], query);
    if (entry != NO_ENTRY) {
        bool likely = candidates[0].reading.probability >= LIKELY;
        matches[0] = (VigilMatch){(int)entry, likely ? VIGIL_MATCH_EXACT : VIGIL_MATCH_PROBABLE,
                                  candidates[0].reading};
        return 1; /* one car is not also its listed neighbour */
    }
    int count = 0;
    for (int i = 1; i < candidate_count && !query->exact; i++) {
        if (candidates[i].reading.probability < vigil_watchlist_bar(list))
            continue;
        entry = find_valid(list, &candidates[i], query);
        if (entry != NO_ENTRY)
            matches[count++] =
                (VigilMatch){(int)entry, VIGIL_MATCH_POSSIBLE, candidates[i].reading};
    }
    return count;
}

static bool fits(const Pattern *pattern, const Candidate *candidate) {
    return g_regex_match(pattern->regex, candidate->folded, 0, nullptr) ||
           (strcmp(candidate->folded, candidate->reading.text) != 0 &&
            g_regex_match(pattern->regex, candidate->reading.text, 0, nullptr));
}

int vigil_watchlist_match(const VigilWatchlist *list, const VigilListQuery *query,
                          VigilMatch matches[VIGIL_MAX_MATCHES]) {
    Candidate candidates[VIGIL_MAX_READINGS];
    int candidate_count = gather(query, candidates);
    if (!candidate_count || (query->exact && candidates[0].reading.probability < LIKELY))
        return 0;
    int count = match_plates(list, query, candidates, candidate_count, matches);
    for (guint i = 0; i < list->patterns->len && count < VIGIL_MAX_MATCHES; i++) {
        const Pattern *pattern = &g_array_index(list->patterns, Pattern, i);
        if (fits(pattern, &candidates[0]) && list_is_valid(list, pattern->entry, query))
            matches[count++] =
                (VigilMatch){(int)pattern->entry, VIGIL_MATCH_PATTERN, candidates[0].reading};
    }
    return count;
}
