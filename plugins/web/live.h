/* What the page shows of the present: each camera's last frame, and the latest events. Until
 * someone asks, a frame costs one reference. Any thread. */
#ifndef VIGIL_WEB_LIVE_H
#define VIGIL_WEB_LIVE_H

#include <jansson.h>
#include <vigil/tuple.h>

typedef struct Live Live;

/* Owned. */
Live *live_new();
void live_free(Live *live);

void live_see_frame(Live *live, const char *camera, VigilTime time, VigilBlob *frame);

/* A nullptr `box` says that the frame at `time` was searched and has no plate. */
void live_see_plate(Live *live, const char *camera, VigilTime time, const VigilBox *box,
                    const char *plate);
void live_set_state(Live *live, const char *camera, const char *state, const char *detail);
void live_forget_camera(Live *live, const char *camera);

/* Adds `state`, `detail` and `time` to a camera's object. */
void live_describe_camera(Live *live, const char *camera, json_t *object);

typedef struct {
    VigilBlob *frame; /* owned; nullptr if there is none yet */
    json_t *plates;   /* owned */
    uint64_t version;
} Picture;

Picture live_picture(Live *live, const char *camera);

enum { EVENT_PICTURES = 2 };
extern const char *const event_picture_names[EVENT_PICTURES];

/* Keeps a copy of `event`, and takes `pictures`, any of which may be nullptr. */
void live_add_event(Live *live, const json_t *event, VigilBlob *const pictures[EVENT_PICTURES]);

/* Owned: the events that are kept, newest first. */
json_t *live_events(Live *live);

/* Owned, or nullptr. */
VigilBlob *live_event_picture(Live *live, const char *id, const char *name);

/* Merges `changes`, which may be nullptr, into the event of this kind and id. False if none is
 * kept.
 */
bool live_amend(Live *live, const char *kind, const char *id, json_t *changes);

#endif
