/* Loads a list and looks up each line of a second file, and prints what both cost, as JSON. */
#include <glib.h>
#include <stdio.h>
#include <time.h>
#include <vigil/watchlist.h>

static double cpu_seconds() {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static GArray *read_plates(const char *path) {
    GArray *readings = g_array_new(false, false, sizeof(VigilReading));
    g_autofree char *text = nullptr;
    g_file_get_contents(path, &text, nullptr, nullptr);
    g_auto(GStrv) lines = g_strsplit_set(text ? text : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        VigilReading reading = {.probability = 1};
        if (vigil_plate_normalise(*line, reading.text))
            g_array_append_val(readings, reading);
    }
    return readings;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: bench_lookup LIST PLATES\n", stderr);
        return 2;
    }
    double start = cpu_seconds();
    VigilWatchlist *list;
    VigilError *error = vigil_watchlist_load(argv[1], nullptr, &list);
    if (error) {
        fprintf(stderr, "%s\n", vigil_error_message(error));
        return 1;
    }
    double load = cpu_seconds() - start;

    g_autoptr(GArray) readings = read_plates(argv[2]);
    VigilListQuery query = {.reading_count = 1, .time = g_get_real_time()};
    VigilMatch matches[VIGIL_MAX_MATCHES];
    int found = 0;
    start = cpu_seconds();
    for (guint i = 0; i < readings->len; i++) {
        query.readings = &g_array_index(readings, VigilReading, i);
        found += vigil_watchlist_match(list, &query, matches) > 0;
    }
    printf("{\"entries\": %d, \"load\": %g, \"lookup\": %g, \"found\": %d}\n",
           vigil_watchlist_info(list)->entry_count, load,
           (cpu_seconds() - start) / MAX(readings->len, 1), found);
    vigil_watchlist_unref(list);
    return 0;
}
