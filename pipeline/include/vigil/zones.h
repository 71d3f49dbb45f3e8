/* Zones and masks of one camera, as the `zones` stage attaches them to its frames. Points and boxes
 * are in fractions of the frame, so they survive a change of size. Any thread. */
#ifndef VIGIL_ZONES_H
#define VIGIL_ZONES_H

#include <vigil/blob.h>
#include <vigil/box.h>

VIGIL_BEGIN_DECLS

typedef struct VigilZones VigilZones;

/* Borrowed from the blob in a tuple's `zones` field. A NULL blob gives NULL, which the calls below
 * take as "everywhere, with no masks". */
VIGIL_API const VigilZones *vigil_zones_of(VigilBlob *blob);

/* Whether a point is under no mask and, if there are zones, in one of them. */
VIGIL_API bool vigil_zones_allow(const VigilZones *zones, double x, double y);

/* The smallest box around everything allowed. */
VIGIL_API VigilBox vigil_zones_bounds(const VigilZones *zones);

/* Borrowed: the name of the first zone that holds the point, or NULL. */
VIGIL_API const char *vigil_zones_name_at(const VigilZones *zones, double x, double y);

VIGIL_END_DECLS

#endif
