/* The TIFF structure inside an EXIF segment, which is put in a JPEG header that is otherwise sound.
 */
#include "fuzz.h"

#include <math.h>
#include <vigil/exif.h>

static VigilBlob *wrap_in_jpeg(const uint8_t *tiff, size_t length) {
    static const char signature[] = "Exif\0";
    static const uint8_t end[] = {0xff, 0xc0, 0, 7, 8, 0, 16, 0, 16, 0xff, 0xda, 0, 2};
    length = MIN(length, G_MAXUINT16 - 2 - sizeof signature);
    size_t segment = 2 + sizeof signature + length;
    const uint8_t start[] = {0xff, 0xd8, 0xff, 0xe1, segment >> 8, segment & 0xff};
    g_autoptr(GByteArray) jpeg = g_byte_array_new();
    g_byte_array_append(jpeg, start, sizeof start);
    g_byte_array_append(jpeg, (const uint8_t *)signature, sizeof signature);
    g_byte_array_append(jpeg, tiff, length);
    g_byte_array_append(jpeg, end, sizeof end);
    return vigil_blob_new(VIGIL_MEDIA_JPEG, jpeg->data, jpeg->len);
}

void fuzz_exif(const uint8_t *bytes, size_t length) {
    static const char *const names[] = {"Make",      "Orientation",  "UserComment", "ExifVersion",
                                        "XPTitle",   "GPSLatitude",  "GPSSpeed",    "MakerNote",
                                        "SceneType", "ExposureTime", "LensModel"};
    g_autoptr(VigilBlob) jpeg = wrap_in_jpeg(bytes, length);
    const VigilExif *exif;
    must(vigil_exif_read(jpeg, &exif)); /* bad tags must not cost the picture */
    g_assert_cmpint(exif->width, ==, 16);
    g_assert_true(fabs(exif->latitude.number) <= 90 && fabs(exif->longitude.number) <= 180);
    g_assert_true(!exif->make.text || g_utf8_validate(exif->make.text, -1, nullptr));
    VigilTime time;
    vigil_exif_time(jpeg, "Europe/Madrid", &time);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        int tag;
        must(vigil_exif_find_tag(names[i], &tag));
        g_autofree char *text = vigil_exif_tag(exif, tag);
        g_assert_true(!text || g_utf8_validate(text, -1, nullptr));
    }
}
