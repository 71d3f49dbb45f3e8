#include "pictures.h"

#include <libexif/exif-data.h>
#include <string.h>
#include <vigil/exif.h>

/* A text, or else three fractions. */
typedef struct {
    ExifIfd directory;
    int tag;
    const char *text;
    ExifRational fractions[3];
} Tag;

static void add_tag(ExifData *data, const Tag *tag) {
    ExifEntry *entry = exif_entry_new();
    entry->tag = tag->tag;
    entry->format = tag->text ? EXIF_FORMAT_ASCII : EXIF_FORMAT_RATIONAL;
    entry->components = tag->text ? strlen(tag->text) + 1 : 3;
    entry->size = entry->components * exif_format_get_size(entry->format);
    entry->data = g_memdup2(tag->text ? (const void *)tag->text : tag->fractions, entry->size);
    for (size_t i = 0; !tag->text && i < 3; i++)
        exif_set_rational(entry->data + 8 * i, exif_data_get_byte_order(data), tag->fractions[i]);
    exif_content_add_entry(data->ifd[tag->directory], entry);
    exif_entry_unref(entry);
}

static VigilBlob *tagged(const Tag *tags) {
    ExifData *data = exif_data_new();
    for (; tags->tag; tags++)
        add_tag(data, tags);
    g_autofree unsigned char *bytes = nullptr;
    unsigned length = 0;
    exif_data_save_data(data, &bytes, &length);
    exif_data_unref(data);
    g_autoptr(GByteArray) segment = g_byte_array_new();
    g_byte_array_append(segment, (uint8_t[]){0xff, 0xe1, (length + 2) >> 8, length + 2}, 4);
    g_byte_array_append(segment, bytes, length);
    g_autoptr(VigilBlob) still = still_frame();
    return with_inserted(still, segment->data, segment->len);
}

static const VigilExif *exif_of(VigilBlob *frame) {
    const VigilExif *exif = nullptr;
    assert_ok(vigil_exif_read(frame, &exif));
    return exif;
}

static void expect_time(const char *taken, const char *offset, const char *expected) {
    g_autoptr(VigilBlob) frame = tagged((Tag[]){
        {EXIF_IFD_EXIF, EXIF_TAG_DATE_TIME_ORIGINAL, taken},
        {EXIF_IFD_EXIF, EXIF_TAG_SUB_SEC_TIME_ORIGINAL, "25"},
        {EXIF_IFD_EXIF, EXIF_TAG_OFFSET_TIME_ORIGINAL, offset},
        {},
    });
    VigilTime time;
    char text[VIGIL_TIME_TEXT_SIZE];
    bool known = vigil_exif_time(frame, "Europe/Oslo", &time);
    assert_string_equal(known ? vigil_time_format(time, text) : "none", expected);
}

static void an_offset_wins_over_the_cameras_zone(void **state) {
    expect_time("2024:07:01 12:00:00", "-03:00", "2024-07-01T15:00:00.250000Z");
    expect_time("2024:07:01 12:00:00", "", "2024-07-01T10:00:00.250000Z");
    expect_time("2024:07:01 12:00:00", "   :  ", "2024-07-01T10:00:00.250000Z");
    expect_time("0000:00:00 00:00:00", "", "none");
}

static VigilValue latitude_of(ExifRational degrees, ExifRational seconds) {
    g_autoptr(VigilBlob) frame = tagged((Tag[]){
        {EXIF_IFD_GPS, EXIF_TAG_GPS_LATITUDE_REF, "S"},
        {EXIF_IFD_GPS, EXIF_TAG_GPS_LATITUDE, nullptr, {degrees, {0, 1}, seconds}},
        {EXIF_IFD_GPS, EXIF_TAG_GPS_LONGITUDE, nullptr, {degrees, {0, 1}, seconds}},
        {},
    });
    return exif_of(frame)->latitude;
}

static void a_receiver_with_no_fix_gives_no_position(void **state) {
    const ExifRational none = {0, 0}, zero = {0, 1}, ten = {10, 1}, far = {91, 1};
    assert_float_equal(latitude_of(ten, (ExifRational){1800, 1}).number, -10.5, 1e-6);
    assert_float_equal(latitude_of(ten, none).number, -10, 1e-6);
    assert_int_equal(latitude_of(none, none).type, VIGIL_TYPE_NULL);
    assert_int_equal(latitude_of(zero, zero).type, VIGIL_TYPE_NULL);
    assert_int_equal(latitude_of(far, zero).type, VIGIL_TYPE_NULL);
}

static void tags_in_the_wrong_format_are_null(void **state) {
    g_autoptr(VigilBlob) frame = tagged((Tag[]){
        {EXIF_IFD_0, EXIF_TAG_MAKE, nullptr, {{1, 2}}},
        {EXIF_IFD_0, EXIF_TAG_MODEL, "caf\xe9  "},
        {EXIF_IFD_0, EXIF_TAG_ORIENTATION, "6"},
        {},
    });
    assert_int_equal(exif_of(frame)->make.type, VIGIL_TYPE_NULL);
    assert_int_equal(exif_of(frame)->orientation.type, VIGIL_TYPE_NULL);
    assert_string_equal(exif_of(frame)->model.text, "caf\uFFFD");
}

static void gps_tags_are_not_taken_for_others(void **state) {
    g_autoptr(VigilBlob) frame = tagged((Tag[]){
        {EXIF_IFD_INTEROPERABILITY, EXIF_TAG_INTEROPERABILITY_INDEX, "R98"},
        {EXIF_IFD_GPS, EXIF_TAG_GPS_TIME_STAMP, nullptr, {{14, 1}, {5, 1}, {15, 2}}},
        {},
    });
    int tag = 0;
    assert_ok(vigil_exif_find_tag("GPSLatitudeRef", &tag));
    assert_null(vigil_exif_tag(exif_of(frame), tag));
    assert_ok(vigil_exif_find_tag("gpstimestamp", &tag));
    g_autofree char *text = vigil_exif_tag(exif_of(frame), tag);
    assert_string_equal(text, "14 5 7.5");
    assert_fails(vigil_exif_find_tag("Colour", &tag), "no EXIF tag 'Colour'");
}

typedef struct {
    VigilBlob *source;
    size_t bytes;
} Meter;

static VigilError *read_metered(void *data, uint64_t offset, void *buffer, size_t length) {
    Meter *meter = data;
    meter->bytes += length;
    return vigil_blob_read(meter->source, offset, buffer, length);
}

static void only_the_header_is_read(void **state) {
    static const VigilBlobBackend metered = {read_metered};
    g_autoptr(VigilBlob) source = tagged((Tag[]){{EXIF_IFD_0, EXIF_TAG_MAKE, "Acme"}, {}});
    Meter meter = {source};
    g_autoptr(VigilBlob) frame =
        vigil_blob_lazy(VIGIL_MEDIA_JPEG, vigil_blob_length(source), &metered, &meter);
    assert_string_equal(exif_of(frame)->make.text, "Acme");
    int width, height;
    assert_ok(vigil_frame_size(frame, &width, &height));
    assert_in_range(meter.bytes, 1, MIN(4096, vigil_blob_length(source) / 4));
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_offset_wins_over_the_cameras_zone),
        cmocka_unit_test(a_receiver_with_no_fix_gives_no_position),
        cmocka_unit_test(tags_in_the_wrong_format_are_null),
        cmocka_unit_test(gps_tags_are_not_taken_for_others),
        cmocka_unit_test(only_the_header_is_read),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
