#include "running/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <vigil/text.h>

#define CLEAR_LINE "\033[K"

enum { MOST_SOURCE_ROWS = 8 };

static void log_over_progress(VigilLogLevel level, const char *line, void *unused) {
    fprintf(stderr, CLEAR_LINE "%s\n", line);
}

void report_progress(const VigilStatus *status) {
    vigil_log_set_handler(log_over_progress, nullptr);
    g_autoptr(GString) line = g_string_new(nullptr);
    g_string_printf(line, "%" PRIu64 " frames, %.0f a second", status->frames,
                    (double)status->frames / status->seconds);
    if (status->progress > 0) {
        int left = (int)(status->seconds * (1 - status->progress) / status->progress);
        g_string_append_printf(line, ", %.0f%% done, %d:%02d left", 100 * status->progress,
                               left / 60, left % 60);
    }
    /* The cursor goes back to the start, so that the next result replaces the line. */
    fprintf(stderr, CLEAR_LINE "%s\r", line->str);
}

void report_progress_end() {
    vigil_log_set_handler(nullptr, nullptr);
    fputs(CLEAR_LINE, stderr);
}

static void print_count(uint64_t count) {
    if (count)
        fprintf(stderr, " %10" PRIu64, count);
    else
        fprintf(stderr, " %10s", "-");
}

static void print_row(const VigilStageStatus *stage, int width) {
    g_autofree char *name = vigil_text_printable(stage->name);
    fprintf(stderr, "  %-*s", width, name);
    const uint64_t counts[] = {stage->received, stage->emitted, stage->discarded + stage->shed,
                               stage->failed};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        print_count(counts[i]);
    if (stage->op->run)
        fputs(stage->shed ? "  (shed)\n" : "\n", stderr);
    else
        fprintf(stderr, " %8.2f s\n", stage->seconds);
}

void report_funnel(const VigilStatus *status) {
    VigilStageStatus all_sources = {.name = "all sources"};
    int source_count = 0, width = (int)strlen(all_sources.name);
    for (const VigilStageStatus *stage = status->stages;
         stage < status->stages + status->stage_count; stage++) {
        width = MAX(width, (int)MIN(strlen(stage->name), 40));
        if (!stage->op->run)
            continue;
        source_count++;
        all_sources.op = stage->op;
        all_sources.received += stage->received;
        all_sources.emitted += stage->emitted;
        all_sources.shed += stage->shed;
        all_sources.failed += stage->failed;
    }
    fprintf(stderr, "\n%" PRIu64 " frame%s in %.2f s, with %.2f s of CPU\n", status->frames,
            status->frames == 1 ? "" : "s", status->seconds, (double)clock() / CLOCKS_PER_SEC);
    fprintf(stderr, "  %-*s %10s %10s %10s %10s %10s\n", width, "stage", "in", "out", "discarded",
            "failed", "time");
    if (source_count > MOST_SOURCE_ROWS)
        print_row(&all_sources, width);
    for (int i = 0; i < status->stage_count; i++)
        if (!status->stages[i].op->run || source_count <= MOST_SOURCE_ROWS)
            print_row(&status->stages[i], width);
}
