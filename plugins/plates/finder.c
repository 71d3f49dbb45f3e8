#include "finder.h"

#include "detector.h"
#include "yolo.h"

/* No camera gives a picture this wide and low, so it may be a plate that was already cut out. It
 * starts with a score that passes only if the close look agrees. */
constexpr double CROP_ASPECT = 1.9;
constexpr int CROP_HEIGHT = 300;
constexpr double CROP_SCORE = 0.75;

VigilError *finder_open(Finder *finder, const char *path, const char *provider) {
    VIGIL_TRY(model_open(&finder->model, path, "plates/models/detector.onnx", provider));
    if (!detector_fits(&finder->model) && !yolo_fits(&finder->model))
        return model_mismatch(&finder->model, "Vigil's, fast-alpr's or an Ultralytics detector");
    return nullptr;
}

bool finder_gives_corners(const Finder *finder) {
    return detector_fits(&finder->model);
}

static VigilError *search_and_refine(const Finder *finder, VigilBlob *frame, const Scope *scope,
                                     Detections *plates) {
    Detections rough;
    rough.count = 0;
    VIGIL_TRY(detector_search(&finder->model, frame, scope->region,
                              finder->min_width * scope->frame.width, &rough));
    if (scope->frame.width >= CROP_ASPECT * scope->frame.height &&
        scope->frame.height < CROP_HEIGHT)
        detections_add(&rough, (Detection){quad_of_box(scope->frame), CROP_SCORE});
    scope_filter(scope, 0, &rough);
    detections_suppress(&rough, vigil_box_overlap, SAME_PLATE);
    for (Detection *plate = rough.items; plate < rough.items + rough.count; plate++) {
        VIGIL_TRY(detector_refine(&finder->model, frame, plate));
        detections_add(plates, *plate);
    }
    detections_suppress(plates, box_containment, SAME_PLATE);
    return nullptr;
}

VigilError *finder_find(const Finder *finder, VigilBlob *frame, const Scope *scope,
                        Detections *plates) {
    plates->count = 0;
    if (scope->region.width == 0)
        return nullptr;
    if (finder_gives_corners(finder))
        VIGIL_TRY(search_and_refine(finder, frame, scope, plates));
    else
        VIGIL_TRY(yolo_detect(&finder->model, frame, scope->region, finder->threshold, plates));
    scope_filter(scope, finder->threshold, plates);
    return nullptr;
}
