/* What a JPEG says about itself. Only its header is read, once for each blob. Any thread. */
#ifndef VIGIL_EXIF_H
#define VIGIL_EXIF_H

#include <vigil/value.h>

VIGIL_BEGIN_DECLS

/* A tag that is absent or makes no sense is a null value. Text is as written, without padding. */
typedef struct {
    int width, height;      /* as stored, before the picture is turned upright */
    VigilValue orientation; /* int, as written */
    VigilValue make, model; /* text */
    VigilValue taken;       /* text: DateTimeOriginal */
    VigilValue offset;      /* text: OffsetTimeOriginal */
    /* Doubles: degrees north and east, metres, seconds, a ratio, millimetres. */
    VigilValue latitude, longitude, altitude, exposure, f_number, focal_length;
    VigilValue iso; /* int */
} VigilExif;

/* `*exif` is borrowed from `frame`. A decoded frame has a size and nothing else. */
VIGIL_API VigilError *vigil_exif_read(VigilBlob *frame, const VigilExif **exif);

/* When the picture was taken, with its fraction of a second. A time without an offset of its own is
 * in `time_zone`; nullptr means UTC. False if the frame does not say, or is no JPEG. */
VIGIL_API bool vigil_exif_time(VigilBlob *frame, const char *time_zone, VigilTime *time);

/* Finds a tag by its name in the EXIF standard, such as "LensModel", in any letter case. */
VIGIL_API VigilError *vigil_exif_find_tag(const char *name, int *tag);

/* Owned, or nullptr if absent: a tag's text, or its numbers with spaces between them. */
VIGIL_API char *vigil_exif_tag(const VigilExif *exif, int tag);

VIGIL_END_DECLS

#endif
