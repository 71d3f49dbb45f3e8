#include "picture.h"

#include <glib.h>
#include <vigil/frame.h>

#include "thumbnail.h"

/* An approaching plate improves with every frame, and each copy costs. */
constexpr double WORTH_A_COPY = 1.3;

static double merit_of(const Detection *detection) {
    double merit = detection->box.width * (0.05 + read_confidence(&detection->read));
    return detection->wholeness == PLATE_WHOLE ? merit : merit / 4;
}

VigilError *picture_offer(Picture *picture, const Look *look, const Detection *detection,
                          VigilBlob **copy) {
    double merit = merit_of(detection);
    if (merit <= picture->merit * WORTH_A_COPY)
        return nullptr;
    if (!*copy)
        VIGIL_TRY(vigil_frame_copy(look->frame, copy));
    uint64_t digest;
    VIGIL_TRY(vigil_frame_digest(look->frame, &digest));
    picture_clear(picture);
    *picture = (Picture){.frame = vigil_blob_ref(*copy),
                         .box = detection->box,
                         .file = g_strdup(look->file),
                         .position = look->position,
                         .merit = merit,
                         .digest = digest};
    return nullptr;
}

VigilError *picture_crop(Picture *picture, VigilBlob **crop) {
    VigilBox box = picture->box;
    VigilView view = {VIGIL_RGB, vigil_box_grow(box, box.width / 8, box.height / 4)};
    if (!picture->crop)
        VIGIL_TRY(vigil_frame_crop(picture->frame, &view, &picture->crop));
    *crop = picture->crop;
    return nullptr;
}

bool picture_is_decoded(const Picture *picture) {
    return picture->frame && frame_is_decoded(picture->frame);
}

VigilError *picture_compact(Picture *picture) {
    VigilBlob *crop, *jpeg;
    VIGIL_TRY(picture_crop(picture, &crop));
    VIGIL_TRY(vigil_frame_jpeg(picture->frame, &jpeg));
    vigil_blob_unref(picture->frame);
    picture->frame = jpeg;
    return nullptr;
}

void picture_clear(Picture *picture) {
    vigil_blob_unref(picture->frame);
    vigil_blob_unref(picture->crop);
    g_free(picture->file);
    *picture = (Picture){};
}
