/* A test case: a config, an input, and what one stream is expected to carry. */
#ifndef VIGIL_CLI_CASE_H
#define VIGIL_CLI_CASE_H

#include "cli.h"

#include <jansson.h>

typedef struct {
    const char *config, *input, *stage, *expected;
    const VigilNode *set, *tolerance;
    const char *const *fields, *const *ignore;
    int64_t failures;
    double timeout;

    const char *path;
    VigilNode *root;
    char *expected_path;
} Case;

/* One tuple of the stream. */
typedef struct {
    json_t *values; /* the compared fields */
    char *camera;
    char *frame; /* says, for people, which frame it came from */
} Result;

/* Clear the case afterwards, also on failure. */
VigilError *case_load(const char *path, Case *test);
void case_clear(Case *test);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Case, case_clear)

/* How far a field's numbers, box edges or seconds may be off. */
double case_tolerance(const Case *test, const char *field);

/* Replays the input. `*results` is owned, and in order of camera. An error means that the case or
 * its config is wrong; what went wrong during the run is added to `problems`, as owned texts. */
VigilError *case_run(const Case *test, VigilRegistry *registry, int threads, GArray **results,
                     GPtrArray *problems);

#endif
