/* A pin keeps on disk the packs that one snapshot of the index names, in whatever process. Each
 * replaced pack ends a generation, and a reader locks one byte of the format file for its own
 * generation and each later one. Any thread. */
#ifndef VIGIL_ARCHIVE_PIN_H
#define VIGIL_ARCHIVE_PIN_H

#include <vigil/error.h>

typedef struct Pin Pin;

/* `*pin` is owned, and holds every generation. Take it before the snapshot. */
VigilError *pin_new(const char *folder, Pin **pin);

/* Lets go of the generations before this one. */
void pin_narrow(Pin *pin, int64_t generation);

/* Both accept nullptr. */
Pin *pin_ref(Pin *pin);
void pin_unref(Pin *pin);

/* Whether any reader may still need a pack of this generation. */
bool pin_is_held(const char *folder, int64_t generation);

#endif
