/* Packets as the rows of a recording. */
#ifndef VIGIL_SOURCES_RECORDING_H
#define VIGIL_SOURCES_RECORDING_H

#include <vigil/archive.h>

#include "input.h"
#include "packet.h"

/* The format is long, so only a keyframe or a `new_format` states it. */
void recording_write(const RecordingFields *fields, const Packet *packet, bool new_format,
                     VigilTuple *tuple);

/* The places of a table's columns; -1 for one that it lacks. */
typedef struct {
    int camera, time, time_zone, latitude, longitude;
    RecordingFields fields;
    bool holds_events; /* whose pictures are no sequence */
} RecordingColumns;

/* Fails unless the rows have at least a camera, a time and a frame. */
VigilError *recording_columns(const VigilRows *rows, RecordingColumns *columns);

/* These borrow from `row`. The packet has no bytes if the row has no frame, and its format only
 * if the row states it. */
Packet recording_read(const RecordingColumns *columns, const VigilValue *row);
VigilCameraInfo recording_camera(const RecordingColumns *columns, const VigilValue *row);

#endif
