/* Plays `track` what a detector and a reader might have found, and notes what it says. */
#ifndef TEST_ANALYSIS_SCRIPT_H
#define TEST_ANALYSIS_SCRIPT_H

#include <vigil/harness.h>

#include "scene.h"

/* A plate of 80x20 pixels, unless a width is given. */
typedef struct {
    const char *readings; /* "" if unreadable */
    double x, y, width;
    double dx, dy; /* with each look */
} Plate;

typedef struct {
    VigilHarness *harness;
    VigilBlob *frame, *zones;
    VigilBox look_box;
    bool still;
    VigilTime time, period; /* of looks; a tenth of a second at first */
    VigilTime frame_period; /* of the camera; 25 frames a second at first */
    VigilTime ticked;       /* which, as in a pipeline, never moves back */
    GString *said;
    const VigilTuple *sighting, *visit; /* the latest */
} Script;

/* `*state` is a Script whose camera shows an empty street of 640x360. */
int script_set_up(void **state);
int script_tear_down(void **state);
#define SCRIPT_TEST(name) cmocka_unit_test_setup_teardown(name, script_set_up, script_tear_down)

void script_show(Script *script, Scene scene);

/* Makes this many looks, each finding the given plates. */
#define play(script, looks, ...) script_play((script), (looks), (Plate[]){__VA_ARGS__, {}})
#define play_nothing(script, looks) script_play((script), (looks), (Plate[]){{}})
void script_play(Script *script, int looks, const Plate *plates);

/* Time passes with no look. */
void script_wait(Script *script, double seconds);
void script_end(Script *script);

/* Checks, then forgets, the events so far: "+AB12 ~AB13 -AB13" is a sighting, a correction and a
 * visit. A visit with no plate is "-?". */
#define assert_said(script, expected)                                                              \
    do {                                                                                           \
        assert_string_equal(g_strchomp((script)->said->str), (expected));                          \
        g_string_truncate((script)->said, 0);                                                      \
    } while (0)

#endif
