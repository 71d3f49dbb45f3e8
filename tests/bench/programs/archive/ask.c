/* archive-ask FOLDER SQL [PLATE]: opens an archive and runs a query, several times. Prints its
 * rows, the bytes that it read, and its median seconds of CPU and of wall time. With a plate, the
 * @ in the SQL becomes the condition that finds it. */
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <vigil/archive.h>
#include <vigil/registry.h>

enum { RUNS = 9 };

static void must(VigilError *error) {
    if (error)
        g_error("%s", vigil_error_message(error));
}

static int64_t bytes_read() {
    g_autofree char *counters = nullptr;
    g_assert_true(g_file_get_contents("/proc/self/io", &counters, nullptr, nullptr));
    return g_ascii_strtoll(counters + strlen("rchar: "), nullptr, 10);
}

static int count_rows(const char *folder, const VigilQuery *query) {
    VigilArchive *archive;
    VigilRows *rows;
    must(vigil_archive_open(folder, VIGIL_ARCHIVE_READ, &archive));
    must(vigil_archive_query(archive, query, &rows));
    int count = 0;
    for (const VigilValue *row; must(vigil_rows_next(rows, &row)), row;)
        count++;
    vigil_rows_free(rows);
    vigil_archive_close(archive);
    return count;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double seconds[RUNS]) {
    qsort(seconds, RUNS, sizeof *seconds, compare);
    return seconds[RUNS / 2];
}

int main(int argc, char **argv) {
    g_assert_true(argc >= 3);
    VigilRegistry *registry;
    must(vigil_registry_new(&registry));
    g_autoptr(GString) sql = g_string_new(argv[2]);
    if (argc > 3) {
        VigilPlateSearch search;
        must(vigil_archive_plate_search("visits", argv[3], false, &search));
        g_string_replace(sql, "@", search.condition, 1);
    }
    VigilQuery query = {sql->str, .functions = vigil_registry_functions(registry)};
    double cpu[RUNS], wall[RUNS];
    int64_t before = bytes_read();
    int rows = 0;
    for (int i = 0; i < RUNS; i++) {
        clock_t cpu_start = clock();
        int64_t start = g_get_monotonic_time();
        rows = count_rows(argv[1], &query);
        cpu[i] = (double)(clock() - cpu_start) / CLOCKS_PER_SEC;
        wall[i] = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    }
    printf("%d %" G_GINT64_FORMAT " %f %f\n", rows, (bytes_read() - before) / RUNS, median(cpu),
           median(wall));
    vigil_registry_free(registry);
    return 0;
}
