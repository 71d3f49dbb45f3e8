#include "scenery.h"

#include <glib.h>
#include <math.h>

#include "thumbnail.h"
#include "trail.h"

struct Scenery {
    int width, height;
    uint8_t pixels[];
};

static bool try_thumbnail(VigilBlob *frame, VigilImage *image) {
    VigilError *error = thumbnail_of(frame, image);
    bool decoded = !error;
    vigil_error_free(error);
    return decoded;
}

Scenery *scenery_new(VigilBlob *frame) {
    VigilImage image;
    if (!try_thumbnail(frame, &image))
        return nullptr;
    Scenery *scenery = g_rc_box_alloc(sizeof(Scenery) + (size_t)image.width * image.height);
    *scenery = (Scenery){image.width, image.height};
    for (int y = 0; y < image.height; y++)
        memcpy(scenery->pixels + y * image.width, image.pixels + y * image.stride, image.width);
    return scenery;
}

Scenery *scenery_ref(Scenery *scenery) {
    return scenery ? g_rc_box_acquire(scenery) : nullptr;
}

void scenery_unref(Scenery *scenery) {
    if (scenery)
        g_rc_box_release(scenery);
}

double scenery_difference(const Scenery *scenery, VigilBlob *frame, VigilBox plate) {
    VigilImage image;
    if (!scenery || !try_thumbnail(frame, &image) || image.width != scenery->width ||
        image.height != scenery->height)
        return NAN;
    VigilBox around =
        box_scale(vigil_box_grow(plate, plate.width, plate.width / 2),
                  image.width / image.region.width, image.height / image.region.height);
    around = vigil_box_intersection(around, (VigilBox){0, 0, image.width, image.height});
    int sum = 0, count = 0;
    for (int y = around.y; y < (int)(around.y + around.height); y++)
        for (int x = around.x; x < (int)(around.x + around.width); x++, count++)
            sum += abs(image.pixels[y * image.stride + x] - scenery->pixels[y * image.width + x]);
    return count ? (double)sum / count : NAN;
}
