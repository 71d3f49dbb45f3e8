/* Plate texts: one normal form for readings and lists, and the text form of readings. */
#include <vigil/plate.h>

#include <glib.h>
#include <string.h>

enum { DROPPED = 0, NO_MATCH = -1 };

/* Capitals that Unicode does not decompose: Cyrillic, Greek, then Latin with a stroke. */
static const gunichar look_alikes[] = U"АВЕКМНОРСТУХІЈЅ"
                                      U"ΑΒΕΖΗΙΚΜΝΟΡΤΥΧ"
                                      U"ØĐÐŁĦ";
static const char latin[] = "ABEKMHOPCTYXIJS"
                            "ABEZHIKMNOPTYX"
                            "ODDLH";
G_STATIC_ASSERT(G_N_ELEMENTS(look_alikes) == sizeof latin);

static int to_plate_character(gunichar character) {
    if (!g_unichar_validate(character) || character == 0xFFFD)
        return NO_MATCH;
    if (!g_unichar_isalnum(character))
        return DROPPED;
    if (g_unichar_isdigit(character))
        return '0' + g_unichar_digit_value(character);

    gunichar parts[G_UNICHAR_MAX_DECOMPOSITION_LENGTH];
    size_t count = g_unichar_fully_decompose(character, true, parts, G_N_ELEMENTS(parts));
    if (count > 1 && !g_unichar_ismark(parts[1]))
        return NO_MATCH;
    gunichar base = g_unichar_toupper(parts[0]);
    if (base < 0x80)
        return g_ascii_isalnum(base) ? (int)base : NO_MATCH;
    for (size_t i = 0; look_alikes[i]; i++)
        if (look_alikes[i] == base)
            return latin[i];
    return NO_MATCH;
}

bool vigil_plate_normalise(const char *text, char plate[VIGIL_PLATE_SIZE]) {
    int length = 0;
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        int character = DROPPED;
        if (*at & 0x80)
            character = to_plate_character(g_utf8_get_char_validated(at, -1));
        else if (g_ascii_isalnum(*at))
            character = g_ascii_islower(*at) ? *at - 'a' + 'A' : *at;
        if (character == DROPPED)
            continue;
        if (character == NO_MATCH || length == VIGIL_PLATE_SIZE - 1) {
            length = 0;
            break;
        }
        plate[length++] = (char)character;
    }
    plate[length] = '\0';
    return length > 0;
}

void vigil_plate_fold(char *plate) {
    for (; *plate; plate++) {
        if (*plate == 'O')
            *plate = '0';
        else if (*plate == 'I')
            *plate = '1';
    }
}

const char *vigil_readings_format(const VigilReading *readings, int count,
                                  char text[VIGIL_READINGS_TEXT_SIZE]) {
    int length = 0;
    text[0] = '\0';
    for (int i = 0; i < MIN(count, VIGIL_MAX_READINGS); i++) {
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        double probability = readings[i].probability > 1e-9 ? MIN(readings[i].probability, 1) : 0;
        g_ascii_formatd(number, sizeof number, "%.4g", probability);
        length += g_snprintf(text + length, VIGIL_READINGS_TEXT_SIZE - length, "%s%s:%s",
                             i ? " " : "", readings[i].text, number);
    }
    return text;
}

int vigil_readings_parse(const char *text, VigilReading readings[VIGIL_MAX_READINGS]) {
    int count = 0;
    while (text && count < VIGIL_MAX_READINGS) {
        text += strspn(text, " ");
        size_t length = strcspn(text, ": ");
        if (length == 0 || length >= VIGIL_PLATE_SIZE || text[length] != ':')
            break;
        char *end;
        double probability = g_ascii_strtod(text + length + 1, &end);
        if (end == text + length + 1 || (*end && *end != ' ') ||
            !(probability >= 0 && probability <= 1))
            break;
        readings[count] = (VigilReading){.probability = probability};
        memcpy(readings[count++].text, text, length);
        text = end;
    }
    return count;
}
