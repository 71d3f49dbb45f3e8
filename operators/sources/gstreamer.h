/* What the users of GStreamer share. */
#ifndef VIGIL_SOURCES_GSTREAMER_H
#define VIGIL_SOURCES_GSTREAMER_H

#include <gst/gst.h>
#include <vigil/error.h>

/* Call it before anything else of GStreamer's. Only the first call costs time. */
VigilError *gstreamer_start();

/* `*element` is floating. This starts GStreamer if need be. */
VigilError *gstreamer_make(const char *factory, GstElement **element);

/* `*element` is borrowed from `bin`, to which it is added. */
VigilError *gstreamer_add(GstElement *bin, const char *factory, GstElement **element);

/* Makes the output of `last` that of `bin`, which holds it. */
void gstreamer_expose(GstElement *bin, GstElement *last);

/* The cause in an error message. */
VigilError *gstreamer_error(GstMessage *message);

/* Says which package would read `caps`. */
VigilError *gstreamer_missing_codec(const GstCaps *caps);

const char *gstreamer_media_type(const GstCaps *caps);

/* Sets a property from text, if `object` has it. */
void gstreamer_set(void *object, const char *property, const char *value);

/* Owned: `buffer`, or a copy if holding it for long would starve a device of its few buffers. */
GstBuffer *gstreamer_keep(GstBuffer *buffer);

#endif
