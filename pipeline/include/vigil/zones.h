/* Zones and masks of one camera, as the `zones` stage attaches them to its frames. Points and boxes
 * are in fractions of the frame, so they survive a change of size. Any thread. */
#ifndef VIGIL_ZONES_H
#define VIGIL_ZONES_H

#include <vigil/blob.h>
#include <vigil/box.h>

VIGIL_BEGIN_DECLS

typedef struct VigilZones VigilZones;

/* Borrowed from the blob in a tuple's `zones` field. A nullptr blob gives nullptr, which the calls
 * below take as "everywhere, with no masks". */
VIGIL_API const VigilZones *vigil_zones_of(VigilBlob *blob);

/* Whether a point is under no mask and, if there are zones, in one of them. */
VIGIL_API bool vigil_zones_allow(const VigilZones *zones, double x, double y);

/* The smallest box around everything allowed. */
VIGIL_API VigilBox vigil_zones_bounds(const VigilZones *zones);

/* Borrowed: the name of the first zone that holds the point, or nullptr. */
VIGIL_API const char *vigil_zones_name_at(const VigilZones *zones, double x, double y);

/* Borrowed: the named direction that fits a plate that went from `from` to `to`, or nullptr. */
VIGIL_API const char *vigil_zones_direction(const VigilZones *zones, VigilBox from, VigilBox to);

/* An editor sees one camera's part of a zones file as JSON:
 *     {"zones": {"drive": [[0, 0.5], [1, 0.5], [1, 1]]}, "masks": {},
 *      "directions": {"in": [[0.5, 0.2], [0.5, 0.9]], "out": "up"}}
 * `*json` is owned, and has all three parts. A camera that is not named gets those of "*", and a
 * missing file has none. */
VIGIL_API VigilError *vigil_zones_file_get(const char *path, const char *camera, char **json);

/* Checks `json`, then replaces the file in one step. Other cameras are kept; comments are not. */
VIGIL_API VigilError *vigil_zones_file_set(const char *path, const char *camera, const char *json);

VIGIL_END_DECLS

#endif
