/* Finding plates by their shape: their text with the characters that readers confuse made one. */
#ifndef VIGIL_ARCHIVE_PLATES_H
#define VIGIL_ARCHIVE_PLATES_H

#include <sqlite3.h>

/* Follows a table's name, to name the table of its plates' shapes. */
#define PLATE_SHAPES "(plate shapes)"

/* Adds the SQL functions plate_folded(plate) and plate_shapes(plate, readings). The second gives a
 * JSON array of the shapes of the plate and of its other likely readings. */
void plates_install(sqlite3 *db);

#endif
