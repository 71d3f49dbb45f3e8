/* Memory for decoded pictures that lets them be handed on without copying. Any thread. */
#ifndef SOURCES_PICTURE_POOL_H
#define SOURCES_PICTURE_POOL_H

#include <gst/gst.h>

/* Adds it to an allocation query. Only for a decoder that never changes a picture once it has given
 * it out, as those of H.264 and H.265 never do. */
void picture_pool_offer(GstQuery *query, size_t picture_size);

#endif
