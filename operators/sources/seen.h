/* What a followed folder has already given, kept between runs in the user's state folder. It holds
 * between one and two million keys; the one least lately asked for is forgotten first. */
#ifndef VIGIL_SOURCES_SEEN_H
#define VIGIL_SOURCES_SEEN_H

#include <vigil/source.h>

typedef struct Seen Seen;

/* `owner` is any text that tells this use from others. */
Seen *seen_open(const char *owner);
void seen_close(Seen *seen);

/* Borrowed: the file in which it is kept. */
const char *seen_path(const Seen *seen);

bool seen_has(Seen *seen, uint64_t key);

/* Later runs know the key only once all that `camera` has emitted is handled, so that a crash loses
 * no picture. */
void seen_add(Seen *seen, uint64_t key, VigilCamera *camera);

#endif
