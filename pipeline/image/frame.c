/* Frames: works out what a view means, and has the planes or the JPEG draw it. */
#include "image/decoded.h"
#include "image/encode.h"
#include "image/planes.h"

#include <string.h>
#include <xxhash.h>

static const char wrapped_key, views_key, jpeg_key;

typedef struct {
    VigilPlanes planes;
    VigilRelease release;
    void *data;
} Wrapped;

/* A frame of either kind. */
typedef struct {
    VigilBlob *blob;
    const VigilPlanes *planes; /* or else a header */
    const Header *header;
    int width, height; /* upright */
    Turn turn;
} Picture;

/* A view with nothing left open. */
typedef struct {
    Rect region; /* upright */
    int width, height;
    VigilPixelFormat format;
} Plan;

typedef struct View View;
struct View {
    View *next;
    Plan plan;
    uint8_t pixels[];
};

typedef struct {
    GMutex lock;
    View *first;
} Views;

static VigilError *check_size(const char *what, double width, double height) {
    if (width < 1 || height < 1)
        return vigil_error_new("a %s of %.0fx%.0f has no pixels", what, width, height);
    if (width * height > VIGIL_FRAME_MAX_PIXELS)
        return vigil_error_new("a %s of %.0fx%.0f is over the limit of %d megapixels", what, width,
                               height, VIGIL_FRAME_MAX_PIXELS / 1000000);
    return nullptr;
}

static VigilError *read_wrapped(void *data, uint64_t offset, void *buffer, size_t length) {
    planes_read(&((Wrapped *)data)->planes, offset, buffer, length);
    return nullptr;
}

static void release_wrapped(void *data) {
    Wrapped *wrapped = data;
    if (wrapped->release)
        wrapped->release(wrapped->data);
    g_free(wrapped);
}

VigilError *vigil_frame_wrap(const VigilPlanes *planes, VigilRelease release, void *data,
                             VigilBlob **frame) {
    static const VigilBlobBackend backend = {read_wrapped, release_wrapped};
    Wrapped *wrapped = g_memdup2(&(Wrapped){*planes, release, data}, sizeof(Wrapped));
    VigilError *error = check_size("picture", planes->width, planes->height);
    if (!error)
        error = planes_check(planes);
    if (error) {
        release_wrapped(wrapped);
        return error;
    }
    *frame = vigil_blob_lazy(VIGIL_MEDIA_RAW_FRAME, planes_length(planes), &backend, wrapped);
    vigil_blob_attach(*frame, &wrapped_key, &wrapped->planes, nullptr);
    header_attach_size(*frame, planes->width, planes->height);
    return nullptr;
}

static VigilError *picture_of(VigilBlob *frame, Picture *picture) {
    *picture = (Picture){.blob = frame};
    VIGIL_TRY(header_read(frame, &picture->header));
    picture->planes = vigil_blob_attached(frame, &wrapped_key);
    const VigilExif *stored = &picture->header->exif;
    picture->turn =
        turn_of(picture->planes ? picture->planes->orientation : stored->orientation.integer);
    picture->width = picture->turn.transposed ? stored->height : stored->width;
    picture->height = picture->turn.transposed ? stored->width : stored->height;
    return check_size("picture", stored->width, stored->height);
}

VigilError *vigil_frame_size(VigilBlob *frame, int *width, int *height) {
    Picture picture;
    VigilError *error = picture_of(frame, &picture);
    *width = picture.width;
    *height = picture.height;
    return error;
}

static VigilError *plan_region(const Picture *picture, VigilBox box, Rect *region) {
    *region = (Rect){0, 0, picture->width, picture->height};
    if (!isfinite(box.x + box.y + box.width + box.height))
        return vigil_error_new("the region is not made of finite numbers");
    if (box.width <= 0 || box.height <= 0)
        return nullptr;
    double left = MAX(floor(box.x), 0), right = MIN(ceil(box.x + box.width), picture->width);
    double top = MAX(floor(box.y), 0), bottom = MIN(ceil(box.y + box.height), picture->height);
    if (right <= left || bottom <= top)
        return vigil_error_new("the region [%g, %g, %g, %g] is outside the picture of %dx%d", box.x,
                               box.y, box.width, box.height, picture->width, picture->height);
    *region = rect_around((VigilBox){left, top, right - left, bottom - top});
    return nullptr;
}

static VigilError *plan_view(VigilBlob *frame, const VigilView *view, Picture *picture,
                             Plan *plan) {
    *plan = (Plan){.format = view->format == VIGIL_RGB ? VIGIL_RGB : VIGIL_LUMA};
    VIGIL_TRY(picture_of(frame, picture));
    VIGIL_TRY(plan_region(picture, view->region, &plan->region));
    double width = view->width, height = view->height;
    if (width == 0 && height == 0)
        width = plan->region.width;
    if (width == 0)
        width = MAX(1, round(height * plan->region.width / plan->region.height));
    if (height == 0)
        height = MAX(1, round(width * plan->region.height / plan->region.width));
    VIGIL_TRY(check_size("view", width, height));
    plan->width = (int)width;
    plan->height = (int)height;
    return nullptr;
}

static Rect stored_region(const Picture *picture, Rect rect) {
    if (picture->turn.transposed)
        rect = (Rect){rect.y, rect.x, rect.height, rect.width};
    if (picture->turn.flip_x)
        rect.x = picture->header->exif.width - rect.x - rect.width;
    if (picture->turn.flip_y)
        rect.y = picture->header->exif.height - rect.y - rect.height;
    return rect;
}

static Target packed(const Plan *plan, uint8_t *pixels) {
    return (Target){pixels, plan->width, plan->height, plan->width * pixel_bytes(plan->format)};
}

static size_t packed_size(const Plan *plan) {
    return (size_t)plan->width * plan->height * pixel_bytes(plan->format);
}

static VigilError *draw(const Picture *picture, const Plan *plan, Target to) {
    Rect region = stored_region(picture, plan->region);
    if (!picture->planes)
        return decoded_render(picture->blob, picture->header, region, plan->format, to);
    planes_render(picture->planes, rect_shrunk(region, 1), plan->format, to);
    return nullptr;
}

VigilError *vigil_frame_render(VigilBlob *frame, const VigilView *view, uint8_t *pixels,
                               int stride) {
    Picture picture;
    Plan plan;
    VIGIL_TRY(plan_view(frame, view, &picture, &plan));
    if (!view->width || !view->height || stride < packed(&plan, pixels).stride)
        return vigil_error_new("rendering needs a width, a height and a stride of at least a row");
    return draw(&picture, &plan, (Target){pixels, plan.width, plan.height, stride});
}

static void views_free(void *data) {
    Views *views = data;
    for (View *view = views->first, *next; view; view = next) {
        next = view->next;
        g_free(view);
    }
    g_mutex_clear(&views->lock);
    g_free(views);
}

static Views *views_of(VigilBlob *frame) {
    Views *views = vigil_blob_attached(frame, &views_key);
    if (views)
        return views;
    views = g_new0(Views, 1);
    g_mutex_init(&views->lock);
    return vigil_blob_attach(frame, &views_key, views, views_free);
}

static VigilError *find_or_draw(const Picture *picture, const Plan *plan, const uint8_t **pixels) {
    Views *views = views_of(picture->blob);
    g_autoptr(GMutexLocker) locker [[maybe_unused]] = g_mutex_locker_new(&views->lock);
    View *view = views->first;
    while (view && memcmp(&view->plan, plan, sizeof *plan) != 0)
        view = view->next;
    if (!view) {
        g_autofree View *made = g_malloc(sizeof(View) + packed_size(plan));
        *made = (View){views->first, *plan};
        VIGIL_TRY(draw(picture, plan, packed(plan, made->pixels)));
        view = views->first = g_steal_pointer(&made);
    }
    *pixels = view->pixels;
    return nullptr;
}

/* Whether the first plane already holds the view. */
static bool needs_no_drawing(const Picture *picture, const Plan *plan) {
    const VigilPlanes *planes = picture->planes;
    return planes && planes->orientation <= 1 && !planes->limited_range &&
           (planes->format == VIGIL_PLANES_RGB) == (plan->format == VIGIL_RGB) &&
           plan->width == plan->region.width && plan->height == plan->region.height;
}

VigilError *vigil_frame_view(VigilBlob *frame, const VigilView *view, VigilImage *image) {
    Picture picture;
    Plan plan;
    VIGIL_TRY(plan_view(frame, view, &picture, &plan));
    *image = (VigilImage){
        .width = plan.width,
        .height = plan.height,
        .stride = packed(&plan, nullptr).stride,
        .format = plan.format,
        .region = rect_shrunk(plan.region, 1),
    };
    if (!needs_no_drawing(&picture, &plan))
        return find_or_draw(&picture, &plan, &image->pixels);
    image->stride = picture.planes->stride[0];
    image->pixels = picture.planes->data[0] + (size_t)plan.region.y * image->stride +
                    plan.region.x * pixel_bytes(plan.format);
    return nullptr;
}

/* `drawn->pixels` is owned. */
static VigilError *draw_apart(VigilBlob *frame, const VigilView *view, Target *drawn) {
    Picture picture;
    Plan plan;
    VIGIL_TRY(plan_view(frame, view, &picture, &plan));
    g_autofree uint8_t *pixels = g_malloc(packed_size(&plan));
    VIGIL_TRY(draw(&picture, &plan, packed(&plan, pixels)));
    *drawn = packed(&plan, g_steal_pointer(&pixels));
    return nullptr;
}

VigilError *vigil_frame_crop(VigilBlob *frame, const VigilView *view, VigilBlob **copy) {
    Target drawn = {};
    VIGIL_TRY(draw_apart(frame, view, &drawn));
    VigilPlanes planes = {
        .format = view->format == VIGIL_RGB ? VIGIL_PLANES_RGB : VIGIL_PLANES_GREY,
        .width = drawn.width,
        .height = drawn.height,
        .data = {drawn.pixels},
        .stride = {drawn.stride},
    };
    return vigil_frame_wrap(&planes, g_free, drawn.pixels, copy);
}

VigilError *vigil_frame_copy(VigilBlob *frame, VigilBlob **copy) {
    const VigilPlanes *planes = vigil_blob_attached(frame, &wrapped_key);
    if (!planes)
        return vigil_blob_copy(frame, copy);
    VigilPlanes copied;
    uint8_t *memory = planes_copy(planes, &copied);
    return vigil_frame_wrap(&copied, g_free, memory, copy);
}

static VigilError *make_jpeg(const Picture *picture, VigilBlob **jpeg) {
    if (!picture->planes)
        return encode_with_tables(picture->blob, picture->header->first_scan, jpeg);
    VigilPlanesFormat format = picture->planes->format;
    if ((format == VIGIL_PLANES_I420 || format == VIGIL_PLANES_NV12) &&
        picture->planes->orientation <= 1)
        return encode_video(picture->planes, jpeg);
    VigilView view = {format == VIGIL_PLANES_GREY ? VIGIL_LUMA : VIGIL_RGB};
    Target drawn = {};
    VIGIL_TRY(draw_apart(picture->blob, &view, &drawn));
    VigilError *error = encode_pixels(drawn, view.format, jpeg);
    g_free(drawn.pixels);
    return error;
}

static void release_blob(void *blob) {
    vigil_blob_unref(blob);
}

VigilError *vigil_frame_jpeg(VigilBlob *frame, VigilBlob **jpeg) {
    Picture picture;
    VIGIL_TRY(picture_of(frame, &picture));
    VigilBlob *shared = frame;
    if (picture.planes || picture.header->lacks_tables)
        shared = vigil_blob_attached(frame, &jpeg_key);
    if (!shared) {
        VIGIL_TRY(make_jpeg(&picture, &shared));
        shared = vigil_blob_attach(frame, &jpeg_key, shared, release_blob);
    }
    *jpeg = vigil_blob_ref(shared);
    return nullptr;
}

VigilError *vigil_frame_digest(VigilBlob *frame, uint64_t *digest) {
    Picture picture;
    VIGIL_TRY(picture_of(frame, &picture));
    if (picture.planes) {
        *digest = planes_digest(picture.planes);
        return nullptr;
    }
    /* Only the scans, so that a frame whose tables were put in is still the same frame. */
    const uint8_t *bytes;
    VIGIL_TRY(vigil_blob_bytes(frame, &bytes));
    uint64_t start = picture.header->first_scan;
    *digest = XXH3_64bits(bytes + start, vigil_blob_length(frame) - start);
    return nullptr;
}
