/* A folder's labels.jsonl: scenes, with a list of `plates`, or crops, with a `text`. */
#ifndef VIGIL_CLI_LABELS_H
#define VIGIL_CLI_LABELS_H

#include "stills.h"

typedef struct {
    GPtrArray *files;  /* paths */
    GPtrArray *plates; /* for each file, a GArray of Plate, whose text or box may be empty */
    bool crops;
} Labels;

/* With a `split`, only the lines of that split. Clear `labels` even on failure. */
VigilError *labels_load(const char *folder, const char *split, Labels *labels);

void labels_clear(Labels *labels);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Labels, labels_clear)

#endif
