#include "recording.h"

#include <math.h>

void recording_write(const RecordingFields *fields, const Packet *packet, bool new_format,
                     VigilTuple *tuple) {
    vigil_tuple_set_blob(tuple, fields->frame, packet->bytes);
    vigil_tuple_set_text(tuple, fields->file, packet->file);
    vigil_tuple_set_bool(tuple, fields->still, packet->still);
    vigil_tuple_set_bool(tuple, fields->keyframe, packet->key);
    vigil_tuple_set_bool(tuple, fields->opening, packet->first);
    if (packet->position != NO_STAMP)
        vigil_tuple_set_double(tuple, fields->position, (double)packet->position / VIGIL_SECOND);
    if (packet->pts != NO_STAMP)
        vigil_tuple_set_int(tuple, fields->pts, packet->pts);
    if (packet->dts != NO_STAMP)
        vigil_tuple_set_int(tuple, fields->dts, packet->dts);
    if (packet->orientation > 1)
        vigil_tuple_set_int(tuple, fields->orientation, packet->orientation);
    if (packet->key || new_format)
        vigil_tuple_set_text(tuple, fields->format, packet->format);
}

static int find(const VigilRows *rows, const char *name, VigilType type) {
    int count;
    const VigilColumn *columns = vigil_rows_columns(rows, &count);
    const VigilColumn *column = vigil_column_find(columns, count, name, type);
    return column ? (int)(column - columns) : -1;
}

VigilError *recording_columns(const VigilRows *rows, RecordingColumns *columns) {
    *columns = (RecordingColumns){
        .camera = find(rows, "camera", VIGIL_TYPE_TEXT),
        .time = find(rows, "time", VIGIL_TYPE_TIME),
        .time_zone = find(rows, "time_zone", VIGIL_TYPE_TEXT),
        .latitude = find(rows, "camera_latitude", VIGIL_TYPE_DOUBLE),
        .longitude = find(rows, "camera_longitude", VIGIL_TYPE_DOUBLE),
        .holds_events = find(rows, "visit", VIGIL_TYPE_TEXT) >= 0,
        .fields.frame = find(rows, "frame", VIGIL_TYPE_BLOB),
        .fields.file = find(rows, "file", VIGIL_TYPE_TEXT),
        .fields.position = find(rows, "position", VIGIL_TYPE_DOUBLE),
        .fields.still = find(rows, "still", VIGIL_TYPE_BOOL),
        .fields.format = find(rows, "format", VIGIL_TYPE_TEXT),
        .fields.pts = find(rows, "pts", VIGIL_TYPE_INT),
        .fields.dts = find(rows, "dts", VIGIL_TYPE_INT),
        .fields.orientation = find(rows, "orientation", VIGIL_TYPE_INT),
        .fields.keyframe = find(rows, "keyframe", VIGIL_TYPE_BOOL),
        .fields.opening = find(rows, "opening", VIGIL_TYPE_BOOL),
    };
    if (columns->camera < 0 || columns->time < 0 || columns->fields.frame < 0)
        return vigil_error_new("a recording needs the columns camera, time and frame");
    return nullptr;
}

/* SQLite lets any column hold any type, so a value of another counts as null. */
static VigilValue cell(const VigilValue *row, int column, VigilType type) {
    return column >= 0 && row[column].type == type ? row[column] : (VigilValue){};
}

static int64_t stamp(const VigilValue *row, int column) {
    VigilValue value = cell(row, column, VIGIL_TYPE_INT);
    return value.type ? value.integer : NO_STAMP;
}

Packet recording_read(const RecordingColumns *columns, const VigilValue *row) {
    const RecordingFields *fields = &columns->fields;
    VigilValue position = cell(row, fields->position, VIGIL_TYPE_DOUBLE);
    VigilValue key = cell(row, fields->keyframe, VIGIL_TYPE_BOOL);
    return (Packet){
        .bytes = cell(row, fields->frame, VIGIL_TYPE_BLOB).blob,
        .format = cell(row, fields->format, VIGIL_TYPE_TEXT).text,
        .file = cell(row, fields->file, VIGIL_TYPE_TEXT).text,
        .time = cell(row, columns->time, VIGIL_TYPE_TIME).time,
        .position = position.type ? llround(position.number * VIGIL_SECOND) : NO_STAMP,
        .pts = stamp(row, fields->pts),
        .dts = stamp(row, fields->dts),
        .orientation = (int)cell(row, fields->orientation, VIGIL_TYPE_INT).integer,
        .key = !key.type || key.boolean,
        .first = cell(row, fields->opening, VIGIL_TYPE_BOOL).boolean,
        .still = columns->holds_events || cell(row, fields->still, VIGIL_TYPE_BOOL).boolean,
    };
}

VigilCameraInfo recording_camera(const RecordingColumns *columns, const VigilValue *row) {
    VigilValue latitude = cell(row, columns->latitude, VIGIL_TYPE_DOUBLE);
    return (VigilCameraInfo){
        .id = cell(row, columns->camera, VIGIL_TYPE_TEXT).text,
        .time_zone = cell(row, columns->time_zone, VIGIL_TYPE_TEXT).text,
        .located = latitude.type != VIGIL_TYPE_NULL,
        .latitude = latitude.number,
        .longitude = cell(row, columns->longitude, VIGIL_TYPE_DOUBLE).number,
        .pace = VIGIL_PACE_FILE,
    };
}
