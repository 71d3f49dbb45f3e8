/* Users' YOLO detectors: Ultralytics' two layouts and fast-alpr's. Any thread. */
#ifndef PLATES_YOLO_H
#define PLATES_YOLO_H

#include "detections.h"
#include "model.h"

bool yolo_fits(const Model *model);

/* Adds what scores at least `threshold` in this part of the frame. */
VigilError *yolo_detect(const Model *model, VigilBlob *frame, VigilBox region, double threshold,
                        Detections *found);

#endif
