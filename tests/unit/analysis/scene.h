/* Draws grey frames of a street, with cars and weather. */
#ifndef TEST_ANALYSIS_SCENE_H
#define TEST_ANALYSIS_SCENE_H

#include <support.h>
#include <vigil/frame.h>

/* All zero is an empty street of 640x360 by day. Boxes are in fractions of the frame. */
typedef struct {
    int width, height;
    VigilBox car, lorry;
    double gain, gamma; /* exposure */
    bool infrared;      /* each material changes its brightness in its own way */
    double noise;       /* grey levels */
    int raindrops;
    double sway; /* pixels by which the trees in the top third lean */
    double pan;  /* pixels by which the camera has turned */
    uint32_t seed;
    bool jpeg;
} Scene;

/* Owned. */
VigilBlob *scene_draw(Scene scene);

/* How many drawn frames have not been released. */
extern int frames_alive;

/* Owned: the blob that the `zones` stage attaches, given these options. */
VigilBlob *zones_blob(const char *options);

#endif
