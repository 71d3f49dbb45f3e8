/* Walks a folder and those inside it, leaving out hidden names and links to folders. */
#ifndef VIGIL_SOURCES_LISTING_H
#define VIGIL_SOURCES_LISTING_H

#include <glib.h>
#include <vigil/error.h>

/* Each array holds paths, in name order. */
typedef struct {
    GPtrArray *jpegs, *videos, *folders;
    guint others;
} Listing;

/* With `by_number`, "2.jpg" comes before "10.jpg". Clear the listing even after an error. */
VigilError *listing_read(Listing *listing, const char *folder, bool by_number);

void listing_clear(Listing *listing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Listing, listing_clear)

#endif
