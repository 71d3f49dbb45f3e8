/* Writes whole lines in batches, so that two stages that share standard output never mix theirs. */
#ifndef VIGIL_SINKS_WRITER_H
#define VIGIL_SINKS_WRITER_H

#include <glib.h>
#include <stdio.h>
#include <vigil/operator.h>

typedef struct {
    VigilStage *stage;
    FILE *file;
    const char *name;
    GString *pending; /* append a line here, then call writer_end_line() */
    bool reader_left;
} Writer;

/* Takes `file`, unless it is standard output. */
Writer writer_open(VigilStage *stage, FILE *file, const char *name);

/* Accepts a zeroed writer. */
void writer_close(Writer *writer);

VigilError *writer_end_line(Writer *writer);

/* A pipe that was closed, as by `head`, stops the run without an error. */
VigilError *writer_flush(Writer *writer);

#endif
