/* EXIF tags, through libexif. Cameras write them in every format, so each read checks first. */
#include "image/header.h"

#include <math.h>
#include <string.h>

/* GPS tag numbers collide with others, so a tag's number says which table it is from. */
constexpr int GPS_TABLE = 0x10000;
#define GPS(name) (GPS_TABLE | EXIF_TAG_GPS_##name)

static const ExifEntry *find(const Header *header, int tag) {
    static const ExifIfd directories[] = {EXIF_IFD_EXIF, EXIF_IFD_0, EXIF_IFD_INTEROPERABILITY};
    if (!header->tags)
        return nullptr;
    if (tag & GPS_TABLE)
        return exif_content_get_entry(header->tags->ifd[EXIF_IFD_GPS], tag & ~GPS_TABLE);
    const ExifEntry *entry = nullptr;
    for (size_t i = 0; i < G_N_ELEMENTS(directories) && !entry; i++)
        entry = exif_content_get_entry(header->tags->ifd[directories[i]], tag);
    return entry;
}

/* Not finite if the entry has no such number, or a fraction divides by zero. */
static double number_at(const Header *header, const ExifEntry *entry, size_t index) {
    size_t size = entry ? exif_format_get_size(entry->format) : 0;
    if (!size || !entry->data || (index + 1) * size > entry->size)
        return NAN;
    const unsigned char *at = entry->data + index * size;
    ExifByteOrder order = exif_data_get_byte_order(header->tags);
    switch (entry->format) {
    case EXIF_FORMAT_BYTE:
        return *at;
    case EXIF_FORMAT_SHORT:
        return exif_get_short(at, order);
    case EXIF_FORMAT_SSHORT:
        return exif_get_sshort(at, order);
    case EXIF_FORMAT_LONG:
        return exif_get_long(at, order);
    case EXIF_FORMAT_SLONG:
        return exif_get_slong(at, order);
    case EXIF_FORMAT_RATIONAL:
        return (double)exif_get_long(at, order) / exif_get_long(at + 4, order);
    case EXIF_FORMAT_SRATIONAL:
        return (double)exif_get_slong(at, order) / exif_get_slong(at + 4, order);
    default:
        return NAN;
    }
}

static double number(const Header *header, int tag) {
    return number_at(header, find(header, tag), 0);
}

/* Owned, or nullptr if nothing but padding is there. */
static char *tidy_text(const void *bytes, size_t length) {
    char *text = g_strchomp(g_utf8_make_valid(bytes, strnlen(bytes, length)));
    if (!*text)
        g_clear_pointer(&text, g_free);
    return text;
}

static char *text_of(const ExifEntry *entry) {
    if (!entry || !entry->data ||
        (entry->format != EXIF_FORMAT_ASCII && entry->format != EXIF_FORMAT_UNDEFINED))
        return nullptr;
    return tidy_text(entry->data, entry->size);
}

static VigilValue text_value(Header *header, int tag) {
    char *text = text_of(find(header, tag));
    if (!text)
        return (VigilValue){};
    g_ptr_array_add(header->texts, text);
    return (VigilValue){VIGIL_TYPE_TEXT, .text = text};
}

static VigilValue double_value(double value) {
    return isfinite(value) ? (VigilValue){VIGIL_TYPE_DOUBLE, .number = value} : (VigilValue){};
}

static VigilValue int_value(double value) {
    return isfinite(value) ? (VigilValue){VIGIL_TYPE_INT, .integer = (int64_t)value}
                           : (VigilValue){};
}

static double degrees(const Header *header, int tag, int side_tag, char negative_side) {
    const ExifEntry *entry = find(header, tag);
    double minutes = number_at(header, entry, 1), seconds = number_at(header, entry, 2);
    /* Receivers that give decimal minutes may leave the seconds out, or write 0/0. */
    double value = number_at(header, entry, 0) + (isnan(minutes) ? 0 : minutes / 60) +
                   (isnan(seconds) ? 0 : seconds / 3600);
    g_autofree char *side = text_of(find(header, side_tag));
    return side && g_ascii_toupper(*side) == negative_side ? -fabs(value) : value;
}

static void parse_position(Header *header) {
    double latitude = degrees(header, GPS(LATITUDE), GPS(LATITUDE_REF), 'S');
    double longitude = degrees(header, GPS(LONGITUDE), GPS(LONGITUDE_REF), 'W');
    /* All zero is what a receiver with no fix writes. */
    if (!(fabs(latitude) <= 90 && fabs(longitude) <= 180) || (latitude == 0 && longitude == 0))
        return;
    header->exif.latitude = double_value(latitude);
    header->exif.longitude = double_value(longitude);
    bool below_sea = number(header, GPS(ALTITUDE_REF)) == 1;
    header->exif.altitude = double_value(number(header, GPS(ALTITUDE)) * (below_sea ? -1 : 1));
}

void header_parse_exif(Header *header, const uint8_t *bytes, size_t length) {
    header->tags = exif_data_new();
    /* With these, libexif would drop tags that are there and invent ones that are not. */
    exif_data_unset_option(header->tags, EXIF_DATA_OPTION_IGNORE_UNKNOWN_TAGS);
    exif_data_unset_option(header->tags, EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
    exif_data_load_data(header->tags, bytes, length);

    header->texts = g_ptr_array_new_with_free_func(g_free);
    VigilExif *exif = &header->exif;
    exif->orientation = int_value(number(header, EXIF_TAG_ORIENTATION));
    exif->make = text_value(header, EXIF_TAG_MAKE);
    exif->model = text_value(header, EXIF_TAG_MODEL);
    exif->taken = text_value(header, EXIF_TAG_DATE_TIME_ORIGINAL);
    exif->offset = text_value(header, EXIF_TAG_OFFSET_TIME_ORIGINAL);
    exif->exposure = double_value(number(header, EXIF_TAG_EXPOSURE_TIME));
    exif->f_number = double_value(number(header, EXIF_TAG_FNUMBER));
    exif->focal_length = double_value(number(header, EXIF_TAG_FOCAL_LENGTH));
    exif->iso = int_value(number(header, EXIF_TAG_ISO_SPEED_RATINGS));
    parse_position(header);
}

VigilError *vigil_exif_read(VigilBlob *frame, const VigilExif **exif) {
    const Header *header;
    VIGIL_TRY(header_read(frame, &header));
    *exif = &header->exif;
    return nullptr;
}

static bool succeeded(VigilError *error) {
    bool success = !error;
    vigil_error_free(error);
    return success;
}

static VigilTime fraction_of_second(const Header *header) {
    g_autofree char *digits = text_of(find(header, EXIF_TAG_SUB_SEC_TIME_ORIGINAL));
    VigilTime fraction = 0, unit = VIGIL_SECOND;
    for (const char *at = digits; at && g_ascii_isdigit(*at); at++)
        fraction += (*at - '0') * (unit /= 10);
    return fraction;
}

bool vigil_exif_time(VigilBlob *frame, const char *time_zone, VigilTime *time) {
    const Header *header;
    if (!succeeded(header_read(frame, &header)) || !header->exif.taken.text)
        return false;
    const char *taken = header->exif.taken.text;
    g_autofree char *with_offset = g_strconcat(taken, header->exif.offset.text, nullptr);
    if (!succeeded(vigil_time_parse(with_offset, time_zone, time)) &&
        !succeeded(vigil_time_parse(taken, time_zone, time)))
        return false;
    *time += fraction_of_second(header);
    return true;
}

VigilError *vigil_exif_find_tag(const char *name, int *tag) {
    for (unsigned i = 0; i < exif_tag_table_count(); i++) {
        const char *known = exif_tag_table_get_name(i);
        if (known && g_ascii_strcasecmp(known, name) == 0) {
            *tag = (int)exif_tag_table_get_tag(i);
            if (g_str_has_prefix(known, "GPS") && *tag != EXIF_TAG_GPS_INFO_IFD_POINTER)
                *tag |= GPS_TABLE;
            return nullptr;
        }
    }
    return vigil_error_new(
        "no EXIF tag '%s'; use the standard's names, such as Software, LensModel or GPSSpeed",
        name);
}

static char *numbers_of(const Header *header, const ExifEntry *entry) {
    g_autoptr(GString) text = g_string_new(nullptr);
    for (size_t i = 0; i < entry->components; i++) {
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        double value = number_at(header, entry, i);
        if (!isfinite(value))
            return nullptr;
        g_string_append_printf(text, i ? " %s" : "%s",
                               g_ascii_formatd(digits, sizeof digits, "%.10g", value));
    }
    return tidy_text(text->str, text->len);
}

char *vigil_exif_tag(const VigilExif *exif, int tag) {
    const Header *header = (const Header *)exif;
    const ExifEntry *entry = find(header, tag);
    if (!entry || entry->format == EXIF_FORMAT_ASCII)
        return text_of(entry);
    bool windows_text = tag >= EXIF_TAG_XP_TITLE && tag <= EXIF_TAG_XP_SUBJECT;
    if (entry->format != EXIF_FORMAT_UNDEFINED && !windows_text)
        return numbers_of(header, entry);
    /* Each of these has an encoding of its own, which libexif knows. */
    size_t room = 2 * (size_t)entry->size + 256;
    g_autofree char *text = g_malloc0(room);
    exif_entry_get_value((ExifEntry *)entry, text, room);
    return tidy_text(text, room);
}
