/* A tuple as one line for people. */
#ifndef VIGIL_SINKS_LINE_H
#define VIGIL_SINKS_LINE_H

#include <glib.h>

#include "columns.h"

/* The fields that events are told by; any may be VIGIL_FIELD_NONE. */
typedef struct {
    VigilField event, plate, confidence, position;
    VigilField list, entry, match, note;
    VigilField first_seen, last_seen, frames, zone, direction;
    VigilField detail;
    bool colour;
} LineStyle;

LineStyle line_style(const VigilSchema *schema, bool colour);

/* Appends `name=value` for each of the columns that the tuple has, except slots before `first`. */
void line_append_fields(GString *line, const VigilTuple *tuple, const Columns *columns,
                        VigilField first);

/* Appends when and where, and then what happened: for an alert, a visit or a camera's event in
 * words, and for any other tuple as its `columns`. */
void line_append_event(GString *line, const LineStyle *style, const VigilTuple *tuple,
                       const Columns *columns);

#endif
