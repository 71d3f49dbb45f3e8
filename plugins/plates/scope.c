#include "scope.h"

#include <math.h>

/* Of the frame's width: context for a plate at the edge of the moving part or of a zone. */
constexpr double MARGIN = 0.03;

VigilError *scope_of(VigilBlob *frame, VigilBox look_box, VigilBlob *zones, Scope *scope) {
    *scope = (Scope){.zones = vigil_zones_of(zones)};
    VIGIL_TRY(frame_box(frame, &scope->frame));
    const double width = scope->frame.width;
    const double height = scope->frame.height;
    const VigilBox bounds = vigil_zones_bounds(scope->zones);
    VigilBox wanted = {bounds.x * width, bounds.y * height, bounds.width * width,
                       bounds.height * height};
    if (vigil_box_area(look_box) > 0)
        wanted = vigil_box_intersection(wanted, look_box);
    if (vigil_box_area(wanted) > 0)
        scope->region =
            pixels_under(vigil_box_grow(wanted, MARGIN * width, MARGIN * width), scope->frame);
    return nullptr;
}

void scope_filter(const Scope *scope, double threshold, Detections *list) {
    int kept = 0;
    for (const Detection *next = list->items; next < list->items + list->count; next++) {
        const Point centre = quad_point(next->quad, 0.5, 0.5);
        if (next->score >= threshold &&
            vigil_box_intersects(scope->region, (VigilBox){centre.x, centre.y}) &&
            vigil_zones_allow(scope->zones, centre.x / scope->frame.width,
                              centre.y / scope->frame.height))
            list->items[kept++] = *next;
    }
    list->count = kept;
}

VigilBox scope_box(const Scope *scope, const Detection *detection) {
    const VigilBox box = vigil_box_intersection(quad_bounds(detection->quad), scope->frame);
    const double left = round(box.x);
    const double top = round(box.y);
    return (VigilBox){left, top, round(box.x + box.width) - left, round(box.y + box.height) - top};
}
