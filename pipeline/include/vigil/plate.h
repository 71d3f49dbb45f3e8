/* Plate texts, as readers, trackers, watchlists and searches all treat them. Any thread. */
#ifndef VIGIL_PLATE_H
#define VIGIL_PLATE_H

#include <vigil/api.h>

VIGIL_BEGIN_DECLS

#define VIGIL_PLATE_SIZE 16 /* at most 15 characters */
#define VIGIL_MAX_READINGS 8

/* Keeps upper-case letters and digits. Drops spaces and punctuation, and maps accented letters and
 * look-alikes of other alphabets to A to Z. False if nothing is left, too much is, or a character
 * has no such match. */
VIGIL_API bool vigil_plate_normalise(const char *text, char plate[VIGIL_PLATE_SIZE]);

/* Turns O into 0 and I into 1 in place, since many plates do not tell them apart. */
VIGIL_API void vigil_plate_fold(char *plate);

typedef struct {
    char text[VIGIL_PLATE_SIZE];
    double probability;
} VigilReading;

/* The field `readings` holds the likeliest texts, best first: "AB12CD:0.91 A812CD:0.06". */
#define VIGIL_READINGS_TEXT_SIZE (VIGIL_MAX_READINGS * (VIGIL_PLATE_SIZE + 12))

/* Writes the first VIGIL_MAX_READINGS at most, and returns `text`. */
VIGIL_API const char *vigil_readings_format(const VigilReading *readings, int count,
                                            char text[VIGIL_READINGS_TEXT_SIZE]);

/* Returns how many it read, stopping at anything malformed. `text` may be nullptr. */
VIGIL_API int vigil_readings_parse(const char *text, VigilReading readings[VIGIL_MAX_READINGS]);

VIGIL_END_DECLS

#endif
