/* The state of one `camera` stage, which every kind of source shares. */
#ifndef VIGIL_SOURCES_INPUT_H
#define VIGIL_SOURCES_INPUT_H

#include <glib.h>
#include <vigil/autoptr.h>
#include <vigil/operator.h>

#include "address.h"

enum { OUTPUT_FRAMES, OUTPUT_EVENTS, OUTPUT_RECORDING };

enum { EMIT_FRAMES, EMIT_RECORDING, EMIT_BOTH };

enum { TRANSPORT_TCP, TRANSPORT_UDP };

constexpr int USUAL_FPS = 25; /* for a stream that states no rate */

typedef struct {
    VigilField frame, file, position, number, still;
} FrameFields;

typedef struct {
    VigilField event, id, detail;
} EventFields;

typedef struct {
    VigilField frame, file, position, still, format, pts, dts, orientation, keyframe, opening;
} RecordingFields;

/* How far the input has been played. Its cameras share it, so that they stay in step. */
typedef struct {
    int64_t deadline; /* on the monotonic clock, or 0 */
    int64_t due;      /* when the latest packet was due, on the monotonic clock */
    VigilTime latest; /* of all packets so far */
    int64_t step;     /* between the latest two, in microseconds */
    int64_t played;   /* microseconds */
    int64_t shift;    /* added to the times of a repeat */
    int64_t packets, bytes;
    bool rewound, stopped;
} Playback;

typedef struct {
    /* Options. */
    const VigilNode *source;
    const char *id, *time_zone, *start, *since, *until, *table, *user, *password;
    const char *const *cameras;
    double latitude, longitude, fps, speed, timeout, frozen_after, duration;
    int64_t max_size;
    int emit, transport;
    bool follow, loop, verify_tls;

    /* From setup. */
    FrameFields frame_fields;
    EventFields event_fields;
    RecordingFields recording_fields;
    Address *address;
    VigilStage *stage;
    VigilTime start_time, since_time, until_time;
    bool renamed; /* `id` is the user's choice, not the default */
    bool batch;   /* it has an end, and is read flat out */

    /* From run. */
    VigilSource *engine;
    Playback playback;
    int part, parts; /* which of a folder's videos this is, for progress */
} Input;

/* Sleeps, or for 0 only asks. False once the input should end. */
bool input_wait(Input *input, double seconds);

/* Moves `*time` to where a repeat has it, and waits until it is due; `lead` is by how much a packet
 * comes ahead of its time. False if the packet is past a limit, or the input should end. */
bool input_admit(Input *input, VigilTime *time, int64_t lead, uint64_t bytes, bool live);

/* Whether to play the input once more. */
bool input_rewind(Input *input);

/* From now on `duration` is measured on the clock, so that it also ends a silent camera. */
void input_go_live(Input *input);

/* Whether a live input has had all of its `duration`. */
bool input_ran_out(const Input *input);

void input_progress(const Input *input, double done);

#endif
