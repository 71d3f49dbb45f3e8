/* Users' tables, and what the archive keeps beside each. Failures stick to the index. */
#ifndef VIGIL_ARCHIVE_TABLES_H
#define VIGIL_ARCHIVE_TABLES_H

#include "archive/index.h"

/* Whether a table, index or trigger of this name would be the archive's own. */
bool name_is_reserved(const char *name);

/* Owned: the names of users' tables. */
GStrv tables_list(Index *index);

/* Owned: VigilColumn, with interned names. Empty if there is no such table. */
GArray *table_columns(Index *index, const char *table);

/* vigil_column_find() in such an array. */
const VigilColumn *column_find(const GArray *columns, const char *name, VigilType type);

/* Borrowed: the name of the column that gives a row its age, or nullptr. */
const char *column_of_time(const GArray *columns);

/* Static: how a column of this type is declared. */
const char *type_declaration(VigilType type);

/* Adds the SQL function vigil_time(text), which spells a time as it is stored, or fails. */
void tables_install(sqlite3 *db);

/* Gives a table the indexes and triggers that its columns call for. */
void table_equip(Index *index, const char *table);
bool table_is_equipped(Index *index, const char *table);

/* Takes away the triggers, before the table's columns change. Its indexes stay right only if the
 * change is to add a column. */
void table_unequip(Index *index, const char *table, bool keep_indexes);

/* Counts the uses of blobs by the rows of a table that has no triggers, or takes them back. */
void table_count_blobs(Index *index, const char *table, bool keep);

#endif
