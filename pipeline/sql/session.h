/* A session gives one SQLite connection Vigil's functions and types. One thread at a time.
 *
 *   bool  0 or 1
 *   time  text from vigil_time_format()
 *   box   the JSON text [x,y,width,height]
 *   blob  a short SQL BLOB that names it; any other SQL BLOB is taken as the bytes themselves */
#ifndef VIGIL_SQL_SESSION_H
#define VIGIL_SQL_SESSION_H

#include <sqlite3.h>
#include <vigil/function.h>

typedef struct SqlSession SqlSession;

/* Declare a time column with this collation, and it compares rightly with any spelling that
 * vigil_time_parse() reads, through its indexes too. A session redefines one of SQLite's own, which
 * orders stored times alike, so that other programs can still open the database. */
#define SQL_TIME_COLLATION "COLLATE RTRIM"

/* Finds a stored blob. `*blob` is owned; it stays nullptr if the bytes are not a reference. */
typedef VigilError *(*SqlResolver)(void *data, const uint8_t *bytes, size_t length,
                                   VigilBlob **blob);

/* Owned; it borrows `db`, and is freed just before that closes. Also turns double-quoted strings
 * off. `functions` and `resolve` may be nullptr. */
SqlSession *sql_session_new(sqlite3 *db, VigilFunctions *functions, SqlResolver resolve,
                            void *data);
void sql_session_free(SqlSession *session);

/* `*name` is borrowed until the next call: a reference that the resolver will find again. */
typedef VigilError *(*SqlNamer)(void *data, VigilBlob *blob, const char **name);

/* From now on `namer`, given the resolver's data, holds and names blobs in place of the session. An
 * error of its own fails the current or next sql_step(). */
void sql_session_set_namer(SqlSession *session, SqlNamer namer);

/* `*statement` is owned, or nullptr if `sql` holds none. A second statement is an error. Loads the
 * plugins that it needs, and its errors say what would fit. */
VigilError *sql_prepare(SqlSession *session, const char *sql, sqlite3_stmt **statement);

/* As sqlite3_step(), but also fails if a time was compared with what is not one. */
VigilError *sql_step(SqlSession *session, sqlite3_stmt *statement, bool *has_row);

/* Converts to null or `type`; VIGIL_TYPE_ANY gives an int, double, text or blob. Text is borrowed
 * from `from`, and a blob is owned: pass every value to sql_value_clear(). */
VigilError *sql_value_read(SqlSession *session, sqlite3_value *from, VigilType type,
                           VigilValue *value);
void sql_value_clear(VigilValue *value);

/* Text is copied. A blob becomes a temporary reference, so bind a stored one yourself; the session
 * may be nullptr for other types. Returns SQLite's status. */
int sql_bind(SqlSession *session, sqlite3_stmt *statement, int index, const VigilValue *value);

/* The same, as the result of a function or of a virtual table's column. */
void sql_return(SqlSession *session, sqlite3_context *context, const VigilValue *value);

/* Lets go of the temporary blobs. Call it when a statement has been reset or finalized. */
void sql_release_blobs(SqlSession *session);

#endif
