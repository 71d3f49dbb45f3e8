/* Finds plates with either kind of detector. Any thread, once open. */
#ifndef PLATES_FINDER_H
#define PLATES_FINDER_H

#include "model.h"
#include "scope.h"

constexpr double FINDER_MIN_WIDTH = 0.03;
constexpr double FINDER_THRESHOLD = 0.4;

typedef struct {
    Model model;
    double min_width; /* of the frame's width */
    double threshold;
} Finder;

/* A nullptr `path` means the shipped detector. Close the model even on failure. */
VigilError *finder_open(Finder *finder, const char *path, const char *provider);

VigilError *finder_find(const Finder *finder, VigilBlob *frame, const Scope *scope,
                        Detections *plates);

/* Whether the quads are the plates' corners, rather than boxes around them. */
bool finder_gives_corners(const Finder *finder);

#endif
