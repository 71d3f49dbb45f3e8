/* What a source's `run` uses to bring tuples in. Any thread may make these calls until `run`
 * returns, but calls on one camera must not overlap. */
#ifndef VIGIL_SOURCE_H
#define VIGIL_SOURCE_H

#include <vigil/tuple.h>

VIGIL_BEGIN_DECLS

typedef struct VigilSource VigilSource;

/* One ordered sequence of tuples and ticks. A source may have any number. */
typedef struct VigilCamera VigilCamera;

typedef enum {
    VIGIL_PACE_FILE,   /* waits for room; time moves only with tuples and ticks */
    VIGIL_PACE_LIVE,   /* never waits, but sheds; time also moves while it is silent */
    VIGIL_PACE_UPLOAD, /* waits for room; time also moves while it is silent */
} VigilPace;

typedef struct {
    const char *id;
    const char *time_zone; /* nullptr for UTC */
    bool located;
    double latitude, longitude;
    VigilPace pace;
} VigilCameraInfo;

#define VIGIL_MAX_CAMERAS 10000 /* at one time, in one source */

/* `*camera` is borrowed until it is ended or `run` returns. An id that this source already has
 * gives that camera again. */
VIGIL_API VigilError *vigil_source_camera(VigilSource *source, const VigilCameraInfo *info,
                                          VigilCamera **camera);

/* Sleeps, or for 0 only asks. False once the source should return from `run`. */
VIGIL_API bool vigil_source_wait(VigilSource *source, double seconds);

/* How much of a finite input is done, from 0 to 1. */
VIGIL_API void vigil_source_progress(VigilSource *source, double done);

/* Owned: a tuple for the source's output number `output`, with its base fields set. */
VIGIL_API VigilTuple *vigil_camera_tuple(VigilCamera *camera, int output, VigilTime time);

/* Takes `tuple` and moves the camera's time on to it. Only tuples of the first output are ever
 * shed. Cheap stages may run on this thread, so hold no lock that a stage needs. False once the
 * source should return from `run`. */
VIGIL_API bool vigil_camera_emit(VigilCamera *camera, VigilTuple *tuple);

/* As vigil_camera_emit(), but time stays where it is: for a source that relays its own ticks. */
VIGIL_API bool vigil_camera_relay(VigilCamera *camera, VigilTuple *tuple);

/* While a camera is muted, what it emits runs through the stages but reaches no sink, and nor does
 * its end. Emitting again what has been handled, muted, rebuilds the stages' state. */
VIGIL_API void vigil_camera_mute(VigilCamera *camera, bool muted);

/* Moves the camera's time on without a tuple. Time never moves back. */
VIGIL_API void vigil_camera_tick(VigilCamera *camera, VigilTime time);

/* Calls `done(data)`, on any thread, once every stage has handled and flushed all that the camera
 * has emitted so far. `done` must not block or call the camera. */
VIGIL_API void vigil_camera_when_done(VigilCamera *camera, VigilRelease done, void *data);

/* Whether a live camera has been shedding for a while, and should drop frames before its decoder.
 * This call and the next may overlap with any other. */
VIGIL_API bool vigil_camera_overloaded(VigilCamera *camera);

/* Counts frames that the source dropped itself. */
VIGIL_API void vigil_camera_shed(VigilCamera *camera, int frames);

/* Ticks to the end, waits for that to pass every stage, and gives the camera up. Returning from
 * `run` does this for all that are left.
 */
VIGIL_API void vigil_camera_end(VigilCamera *camera);

VIGIL_END_DECLS

#endif
