#include <math.h>
#include <vigil/box.h>

double vigil_box_area(VigilBox box) {
    return box.width * box.height;
}

bool vigil_box_intersects(VigilBox a, VigilBox b) {
    return a.x <= b.x + b.width && b.x <= a.x + a.width && a.y <= b.y + b.height &&
           b.y <= a.y + a.height;
}

VigilBox vigil_box_intersection(VigilBox a, VigilBox b) {
    if (!vigil_box_intersects(a, b))
        return (VigilBox){};
    double x = fmax(a.x, b.x), y = fmax(a.y, b.y);
    return (VigilBox){x, y, fmin(a.x + a.width, b.x + b.width) - x,
                      fmin(a.y + a.height, b.y + b.height) - y};
}

VigilBox vigil_box_union(VigilBox a, VigilBox b) {
    double x = fmin(a.x, b.x), y = fmin(a.y, b.y);
    return (VigilBox){x, y, fmax(a.x + a.width, b.x + b.width) - x,
                      fmax(a.y + a.height, b.y + b.height) - y};
}

double vigil_box_overlap(VigilBox a, VigilBox b) {
    double shared = vigil_box_area(vigil_box_intersection(a, b));
    return shared > 0 ? shared / (vigil_box_area(a) + vigil_box_area(b) - shared) : 0;
}

VigilBox vigil_box_grow(VigilBox box, double margin_x, double margin_y) {
    return (VigilBox){box.x - margin_x, box.y - margin_y, box.width + 2 * margin_x,
                      box.height + 2 * margin_y};
}
