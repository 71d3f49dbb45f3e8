/* What GStreamer's demuxers miss or get wrong in a file. */
#ifndef VIGIL_SOURCES_CONTAINER_H
#define VIGIL_SOURCES_CONTAINER_H

#include <gst/gst.h>
#include <vigil/blob.h>

/* Fails if an MP4, AVI or Matroska file is shorter than it says, which a demuxer takes for the end
 * of the video. */
VigilError *container_check(VigilBlob *file);

/* In an MP4 that was trimmed between keyframes, qtdemux 1.22 measures the edit's length from the
 * start of the media, and silently ends early. This makes `reader`, the source that reads `file`,
 * state such edits as very long. */
void container_lengthen_edits(VigilBlob *file, GstElement *reader);

#endif
