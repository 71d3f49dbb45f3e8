/* Demuxers take the end of a cut file for the end of the video, so its stated length is checked. */
#ifndef VIGIL_SOURCES_CONTAINER_H
#define VIGIL_SOURCES_CONTAINER_H

#include <vigil/blob.h>

/* Fails if an MP4, AVI or Matroska file is shorter than it says. */
VigilError *container_check(VigilBlob *file);

#endif
