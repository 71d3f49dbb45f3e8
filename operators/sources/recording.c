#include "recording.h"

#include <math.h>
#include <string.h>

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
