#include "thumbnail.h"

#include <string.h>

VigilError *thumbnail_of(VigilBlob *frame, VigilImage *thumbnail) {
    if (!frame)
        return vigil_error_new("the tuple has no frame");
    VigilView view = {.format = VIGIL_LUMA};
    VIGIL_TRY(vigil_frame_size(frame, &view.width, &view.height));
    /* Halving is what JPEG decoders and scalers do fastest. */
    while (view.width > THUMBNAIL_MAX_SIDE || view.height > THUMBNAIL_MAX_SIDE) {
        view.width = (view.width + 1) / 2;
        view.height = (view.height + 1) / 2;
    }
    return vigil_frame_view(frame, &view, thumbnail);
}

bool frame_is_decoded(const VigilBlob *frame) {
    return strcmp(vigil_blob_media_type(frame), VIGIL_MEDIA_RAW_FRAME) == 0;
}
