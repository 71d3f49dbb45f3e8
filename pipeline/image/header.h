/* A JPEG's header: everything before its first scan. Any thread. */
#ifndef VIGIL_IMAGE_HEADER_H
#define VIGIL_IMAGE_HEADER_H

#include <glib.h>
#include <libexif/exif-data.h>
#include <vigil/exif.h>

typedef struct {
    VigilExif exif;      /* first, so that a pointer to it leads back here */
    ExifData *tags;      /* or nullptr */
    GPtrArray *texts;    /* owns the texts of `exif` */
    int precision;       /* bits a sample */
    bool lacks_tables;   /* as MJPEG frames may: the standard Huffman tables are implied */
    uint64_t first_scan; /* the offset of its marker */
} Header;

/* `*header` is borrowed from `frame`. No byte of picture data is loaded beyond one small read. */
VigilError *header_read(VigilBlob *frame, const Header **header);

/* Gives a decoded frame a header that holds only its size. */
void header_attach_size(VigilBlob *frame, int width, int height);

/* Fills in `exif`, `tags` and `texts` from the body of an EXIF segment. */
void header_parse_exif(Header *header, const uint8_t *bytes, size_t length);

#endif
