/* A JPEG: our walk of its header, our reading of its block means, and views of it. */
#include "fuzz.h"

#include <vigil/frame.h>

enum {
    MOST_PIXELS = 200000 /* a larger picture only makes each try slower */
};

static void look(VigilBlob *jpeg, VigilView view) {
    VigilImage image;
    if (!succeeds(vigil_frame_view(jpeg, &view, &image)))
        return;
    size_t row = (size_t)image.width * (view.format == VIGIL_RGB ? 3 : 1);
    g_free(g_memdup2(image.pixels, (size_t)image.stride * (image.height - 1) + row));
}

/* The JPEG that is stored or sent must be the same frame. */
static void check_sent(VigilBlob *jpeg) {
    g_autoptr(VigilBlob) sent = nullptr;
    uint64_t digest, sent_digest;
    must(vigil_frame_jpeg(jpeg, &sent));
    must(vigil_frame_digest(jpeg, &digest));
    must(vigil_frame_digest(sent, &sent_digest));
    g_assert_cmpuint(digest, ==, sent_digest);
}

void fuzz_jpeg(const uint8_t *bytes, size_t length) {
    g_autoptr(VigilBlob) jpeg = vigil_blob_wrap(VIGIL_MEDIA_JPEG, bytes, length, nullptr, nullptr);
    int width, height;
    if (!succeeds(vigil_frame_size(jpeg, &width, &height)) || width * height > MOST_PIXELS)
        return;
    look(jpeg, (VigilView){.width = MAX(width / 8, 1), .height = MAX(height / 8, 1)});
    VigilBox middle = {width / 3.0, height / 3.0, width / 2.0, height / 2.0};
    look(jpeg, (VigilView){.region = middle, .width = 3, .height = 2});
    look(jpeg, (VigilView){.format = length % 2 ? VIGIL_RGB : VIGIL_LUMA, .region = middle});
    check_sent(jpeg);
}
