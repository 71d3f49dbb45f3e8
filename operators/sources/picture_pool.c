/* A decoder keeps each picture mapped for writing while it predicts others from it, so GStreamer
 * copies every one before handing it on. Here such a copy shares the pixels, and no buffer is used
 * twice, so they stay as they are. */
#include "picture_pool.h"

#include <gst/video/video.h>
#include <stdint.h>

typedef struct {
    GstMemory memory;
    GBytes *pixels;
} Picture;

typedef GstAllocator VigilPictureAllocator;
typedef GstAllocatorClass VigilPictureAllocatorClass;
G_DEFINE_TYPE(VigilPictureAllocator, vigil_picture_allocator, GST_TYPE_ALLOCATOR)

typedef GstVideoBufferPool VigilPicturePool;
typedef GstVideoBufferPoolClass VigilPicturePoolClass;
G_DEFINE_TYPE(VigilPicturePool, vigil_picture_pool, GST_TYPE_VIDEO_BUFFER_POOL)

static GstMemory *allocate(GstAllocator *allocator, gsize size, GstAllocationParams *wanted) {
    const gsize whole = wanted->prefix + size + wanted->padding;
    /* Aligned by hand, since glibc does not reuse the room of an aligned block for the next. */
    uint8_t *block = g_malloc(whole + wanted->align);
    uint8_t *pixels = block + (-(uintptr_t)block & wanted->align);
    Picture *picture = g_new(Picture, 1);
    picture->pixels = g_bytes_new_with_free_func(pixels, whole, g_free, block);
    gst_memory_init(&picture->memory, 0, allocator, nullptr, whole, wanted->align, wanted->prefix,
                    size);
    return &picture->memory;
}

static GstMemory *share(GstMemory *memory, gssize offset, gssize size) {
    Picture *picture = g_new(Picture, 1);
    picture->pixels = g_bytes_ref(((Picture *)memory)->pixels);
    gst_memory_init(&picture->memory, GST_MEMORY_FLAG_READONLY, memory->allocator, nullptr,
                    memory->maxsize, memory->align, memory->offset + offset,
                    size < 0 ? memory->size - offset : (gsize)size);
    return &picture->memory;
}

static void release(GstAllocator *, GstMemory *memory) {
    g_bytes_unref(((Picture *)memory)->pixels);
    g_free(memory);
}

static void *map(GstMemory *memory, gsize, GstMapFlags) {
    return (void *)g_bytes_get_data(((Picture *)memory)->pixels, nullptr);
}

static void unmap(GstMemory *) {}

static void vigil_picture_allocator_init(VigilPictureAllocator *self) {
    self->mem_type = "VigilPicture";
    self->mem_map = map;
    self->mem_unmap = unmap;
    self->mem_share = self->mem_copy = share;
}

static void vigil_picture_allocator_class_init(VigilPictureAllocatorClass *class) {
    class->alloc = allocate;
    class->free = release;
}

/* A pool frees a buffer that has this flag, rather than keeping it. */
static void discard(GstBufferPool *pool, GstBuffer *buffer) {
    GST_BUFFER_FLAG_SET(buffer, GST_BUFFER_FLAG_TAG_MEMORY);
    GST_BUFFER_POOL_CLASS(vigil_picture_pool_parent_class)->release_buffer(pool, buffer);
}

static void vigil_picture_pool_init(VigilPicturePool *) {}

static void vigil_picture_pool_class_init(VigilPicturePoolClass *class) {
    GST_BUFFER_POOL_CLASS(class)->release_buffer = discard;
}

void picture_pool_offer(GstQuery *query, size_t picture_size) {
    g_autoptr(GstBufferPool) pool =
        gst_object_ref_sink(g_object_new(vigil_picture_pool_get_type(), nullptr));
    g_autoptr(GstAllocator) allocator =
        gst_object_ref_sink(g_object_new(vigil_picture_allocator_get_type(), nullptr));
    gst_query_add_allocation_pool(query, pool, picture_size, 0, 0);
    gst_query_add_allocation_param(query, allocator, nullptr);
}
