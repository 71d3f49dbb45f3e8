/* Frames: blobs that are pictures, either JPEG bytes as the camera sent them or decoded planes.
 * Every size and box is in upright pixels. Any thread. */
#ifndef VIGIL_FRAME_H
#define VIGIL_FRAME_H

#include <vigil/blob.h>
#include <vigil/box.h>

VIGIL_BEGIN_DECLS

/* The media type of a decoded frame. To store or send one, ask for vigil_frame_jpeg(). */
#define VIGIL_MEDIA_RAW_FRAME "video/x-raw"

/* A larger picture is refused before anything is allocated for it. */
#define VIGIL_FRAME_MAX_PIXELS 100000000

typedef enum {
    VIGIL_PLANES_GREY,
    VIGIL_PLANES_I420,
    VIGIL_PLANES_NV12,
    VIGIL_PLANES_RGB,
} VigilPlanesFormat;

typedef struct {
    VigilPlanesFormat format;
    int width, height; /* as stored */
    const uint8_t *data[3];
    int stride[3];
    bool limited_range; /* luma spans 16 to 235, as in most video */
    int orientation;    /* as in EXIF, 1 to 8; 0 means 1 */
} VigilPlanes;

/* `*frame` is owned: the planes without a copy. `release(data)` is called once they are no longer
 * needed, also on failure. */
VIGIL_API VigilError *vigil_frame_wrap(const VigilPlanes *planes, VigilRelease release, void *data,
                                       VigilBlob **frame);

/* Reads no more than the header. */
VIGIL_API VigilError *vigil_frame_size(VigilBlob *frame, int *width, int *height);

typedef enum { VIGIL_LUMA, VIGIL_RGB } VigilPixelFormat;

/* What to look at. All zero is the whole frame's luma at full size. */
typedef struct {
    VigilPixelFormat format;
    VigilBox region;   /* widened to whole pixels and cut to the frame; no area means all of it */
    int width, height; /* of the result; one 0 keeps the aspect ratio, two keep the size */
} VigilView;

/* Upright, full-range pixels of one or three bytes. */
typedef struct {
    const uint8_t *pixels;
    int width, height, stride;
    VigilPixelFormat format;
    VigilBox region; /* the part of the frame that it shows */
} VigilImage;

/* The pixels are borrowed from the frame, and shared with every stage that asks for this view. It
 * decodes as little as will serve, and its pixels do not depend on what was asked before. */
VIGIL_API VigilError *vigil_frame_view(VigilBlob *frame, const VigilView *view, VigilImage *image);

/* As vigil_frame_view(), but into the caller's memory, such as a model's input. The view states
 * both its width and its height. */
VIGIL_API VigilError *vigil_frame_render(VigilBlob *frame, const VigilView *view, uint8_t *pixels,
                                         int stride);

/* `*copy` is owned: a decoded frame that holds only this view, and does not keep `frame` alive. */
VIGIL_API VigilError *vigil_frame_crop(VigilBlob *frame, const VigilView *view, VigilBlob **copy);

/* `*copy` is owned: the same frame, holding on to no decoder's buffer, file or view. */
VIGIL_API VigilError *vigil_frame_copy(VigilBlob *frame, VigilBlob **copy);

/* `*jpeg` is owned: a JPEG frame itself, or a decoded frame encoded once and shared. An MJPEG frame
 * that leaves out its Huffman tables gets them, since some browsers need them. */
VIGIL_API VigilError *vigil_frame_jpeg(VigilBlob *frame, VigilBlob **jpeg);

/* A cheap digest of the picture's content, the same on every run and on replay. */
VIGIL_API VigilError *vigil_frame_digest(VigilBlob *frame, uint64_t *digest);

VIGIL_END_DECLS

#endif
