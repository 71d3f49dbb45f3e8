/* The blobs that a running statement has named and that are not stored. One thread at a time. */
#ifndef VIGIL_ARCHIVE_TEMPORARIES_H
#define VIGIL_ARCHIVE_TEMPORARIES_H

#include <vigil/blob.h>

typedef struct Temporaries Temporaries;

/* Owned. */
Temporaries *temporaries_new();
void temporaries_free(Temporaries *set);

/* Takes a reference to `blob`. */
void temporaries_hold(Temporaries *set, const VigilHash *hash, VigilBlob *blob);

/* Holds a copy, which keeps no decoded picture or larger blob alive. A statement can make millions,
 * so past a few megabytes they go to a nameless file. */
VigilError *temporaries_hold_copy(Temporaries *set, const VigilHash *hash, VigilBlob *blob);

/* Borrowed, or nullptr. */
VigilBlob *temporaries_find(Temporaries *set, const VigilHash *hash);

void temporaries_remove(Temporaries *set, const VigilHash *hash);
void temporaries_clear(Temporaries *set);

#endif
