/* Reads the plates in a list of stills on all cores, for `vigil read` and `vigil score`. */
#ifndef VIGIL_CLI_STILLS_H
#define VIGIL_CLI_STILLS_H

#include "cli.h"

#include <vigil/plate.h>

typedef struct {
    char text[VIGIL_PLATE_SIZE]; /* empty if unreadable */
    double confidence;
    VigilBox box;
    char readings[VIGIL_READINGS_TEXT_SIZE];
} Plate;

typedef struct {
    unsigned number; /* its place in the list */
    const char *file;
    VigilBlob *frame;
    GArray *plates; /* of Plate, surest first */
} Still;

typedef struct {
    /* From the command line, through stills_options(). Numbers stay text for the config to check.
     */
    int threads;
    char *region, *min_width, *min_confidence, *detector, *recogniser, *dictionary, *provider;

    /* From the subcommand. `receive` gets each still that could be read, borrowed, in order. */
    GPtrArray *files;
    bool crops; /* each still is one plate, so there is nothing to find */
    VigilError *(*receive)(const Still *still, void *data);
    void *data;
} Stills;

/* Owned: an options table that fills in `stills`. */
GOptionEntry *stills_options(Stills *stills);

/* Logs what fails, and returns the exit status. */
int stills_read(const Stills *stills);

void stills_clear(Stills *stills);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stills, stills_clear)

#endif
