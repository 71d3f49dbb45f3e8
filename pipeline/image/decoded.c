/* Entropy decoding is most of a JPEG's cost, and every pass pays it from the top of the picture.
 * So a pass decodes somewhat more than was asked, and its pixels are kept for the next view.
 *
 * They are ten times the size of the JPEG, which is all that a pipeline's budget counts, so the
 * process keeps only the newest. Losing them costs time, and never changes a view. */
#include "image/decoded.h"

#include "image/decode.h"
#include "image/planes.h"

enum {
    KEPT_BYTES = 96 << 20,
    MARGIN = 48,              /* a plate is cut out with some room around where it was found */
    GLANCE_PIXELS = 64 << 10, /* a view this small is for motion, and is seldom followed by more */
    HUGE_PIXELS = 32000000,   /* a picture this large is cheaper to pass twice than to hold */
    REDUCTIONS = 4,
};

typedef struct Slot Slot;

/* Reference counted. */
typedef struct {
    Part part;
    Pixels pixels;
    Slot *slot;
    GList link; /* in `kept` */
} Decoded;

struct Slot {
    Decoded *decoded; /* under `kept_lock` */
};

/* What one JPEG has decoded. */
typedef struct {
    GMutex decoding; /* so that two stages that ask at once decode once */
    Slot slots[VIGIL_RGB + 1][REDUCTIONS];
} Shelf;

static const char shelf_key;

static GMutex kept_lock;
static GQueue kept; /* oldest first */
static size_t kept_bytes;

static size_t size_of(const Decoded *decoded) {
    return (size_t)decoded->pixels.stride * decoded->part.rect.height;
}

static void free_pixels(void *decoded) {
    g_free(((Decoded *)decoded)->pixels.memory);
}

static void decoded_unref(Decoded *decoded) {
    g_atomic_rc_box_release_full(decoded, free_pixels);
}

/* Under `kept_lock`. */
static void vacate(Slot *slot) {
    Decoded *decoded = g_steal_pointer(&slot->decoded);
    if (!decoded)
        return;
    g_queue_unlink(&kept, &decoded->link);
    kept_bytes -= size_of(decoded);
    decoded_unref(decoded);
}

static void keep(Slot *slot, Decoded *decoded) {
    g_mutex_lock(&kept_lock);
    vacate(slot);
    while (kept.head && kept_bytes + size_of(decoded) > KEPT_BYTES)
        vacate(((Decoded *)kept.head->data)->slot);
    slot->decoded = g_atomic_rc_box_acquire(decoded);
    decoded->slot = slot;
    decoded->link.data = decoded;
    g_queue_push_tail_link(&kept, &decoded->link);
    kept_bytes += size_of(decoded);
    g_mutex_unlock(&kept_lock);
}

/* Owned, or nullptr. */
static Decoded *kept_in(const Slot *slot) {
    g_mutex_lock(&kept_lock);
    Decoded *decoded = slot->decoded ? g_atomic_rc_box_acquire(slot->decoded) : nullptr;
    g_mutex_unlock(&kept_lock);
    return decoded;
}

static void shelf_free(void *data) {
    Shelf *shelf = data;
    g_mutex_lock(&kept_lock);
    for (int format = 0; format <= VIGIL_RGB; format++)
        for (int i = 0; i < REDUCTIONS; i++)
            vacate(&shelf->slots[format][i]);
    g_mutex_unlock(&kept_lock);
    g_mutex_clear(&shelf->decoding);
    g_free(shelf);
}

static Shelf *shelf_of(VigilBlob *jpeg) {
    Shelf *shelf = vigil_blob_attached(jpeg, &shelf_key);
    if (shelf)
        return shelf;
    shelf = g_new0(Shelf, 1);
    g_mutex_init(&shelf->decoding);
    return vigil_blob_attach(jpeg, &shelf_key, shelf, shelf_free);
}

static bool contains(Rect outer, Rect inner) {
    return inner.x >= outer.x && inner.x + inner.width <= outer.x + outer.width &&
           inner.y >= outer.y && inner.y + inner.height <= outer.y + outer.height;
}

static Rect with_margin(Rect rect, Rect whole) {
    int x = MAX(rect.x - MARGIN, 0), y = MAX(rect.y - MARGIN, 0);
    return (Rect){x, y, MIN(rect.x + rect.width + MARGIN, whole.width) - x,
                  MIN(rect.y + rect.height + MARGIN, whole.height) - y};
}

/* `*decoded` is owned, and holds at least `wanted`. A second pass takes all, so there is no third.
 */
static VigilError *find_or_decode(VigilBlob *jpeg, Slot *slot, Part wanted, Rect whole,
                                  Decoded **decoded) {
    *decoded = kept_in(slot);
    if (*decoded && contains((*decoded)->part.rect, wanted.rect))
        return nullptr;
    Decoded made = {.part = wanted};
    made.part.rect = *decoded ? whole : with_margin(wanted.rect, whole);
    g_clear_pointer(decoded, decoded_unref);

    VigilError *error = decode_part(jpeg, made.part, &made.pixels);
    if (error && !contains(wanted.rect, made.part.rect)) {
        /* Damage outside the view must not make it depend on what was asked before. */
        vigil_error_free(error);
        made.part = wanted;
        error = decode_part(jpeg, made.part, &made.pixels);
    }
    if (error)
        return error;
    *decoded = g_atomic_rc_box_dup(sizeof made, &made);
    keep(slot, *decoded);
    return nullptr;
}

/* Luma at a half or a quarter saves little, and would need another pass for each plate found in it,
 * so it is made from the full size. */
static int choose_reduction(Rect whole, Rect region, VigilPixelFormat format, int width,
                            int height) {
    double scale = MIN((double)region.width / width, (double)region.height / height);
    int reduction = 1;
    while (reduction < 8 && scale >= 2 * reduction * 0.94) /* sizes are rounded */
        reduction *= 2;
    int pixels = whole.width * whole.height;
    if (region.width * region.height < pixels / 4)
        return 1;
    if (format == VIGIL_RGB || pixels >= HUGE_PIXELS)
        return reduction;
    return reduction == 8 && width * height <= GLANCE_PIXELS ? 8 : 1;
}

VigilError *decoded_render(VigilBlob *jpeg, const Header *header, Rect region,
                           VigilPixelFormat format, Target to) {
    if (header->precision != 8)
        return vigil_error_new("the JPEG has %d bits a sample; only 8 can be decoded",
                               header->precision);
    Rect whole = {0, 0, header->exif.width, header->exif.height};
    int orientation = (int)CLAMP(header->exif.orientation.integer, 0, 9);
    int reduction = turn_of(orientation).transposed
                        ? choose_reduction(whole, region, format, to.height, to.width)
                        : choose_reduction(whole, region, format, to.width, to.height);
    VigilBox window = rect_shrunk(region, reduction);

    Shelf *shelf = shelf_of(jpeg);
    Decoded *decoded;
    g_mutex_lock(&shelf->decoding);
    VigilError *error = find_or_decode(jpeg, &shelf->slots[format][g_bit_storage(reduction) - 1],
                                       (Part){format, reduction, rect_around(window)},
                                       rect_around(rect_shrunk(whole, reduction)), &decoded);
    g_mutex_unlock(&shelf->decoding);
    if (error)
        return error;

    VigilPlanes planes = {
        .format = format == VIGIL_RGB ? VIGIL_PLANES_RGB : VIGIL_PLANES_GREY,
        .data = {decoded->pixels.corner},
        .stride = {decoded->pixels.stride},
        .orientation = orientation,
    };
    planes_render(&planes, box_within(window, decoded->part.rect), format, to);
    decoded_unref(decoded);
    return nullptr;
}
