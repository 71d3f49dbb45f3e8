/* Archives: folders of tables whose blobs are stored by reference, and asked in SQL.
 * Any thread, and calls may overlap, except that one VigilRows belongs to one thread at a time. */
#ifndef VIGIL_ARCHIVE_H
#define VIGIL_ARCHIVE_H

#include <vigil/function.h>

VIGIL_BEGIN_DECLS

typedef struct VigilArchive VigilArchive;

typedef enum {
    VIGIL_ARCHIVE_READ,   /* works while any process writes */
    VIGIL_ARCHIVE_WRITE,  /* also reads; refused while another process writes */
    VIGIL_ARCHIVE_CREATE, /* writes, and first makes the archive if there is none */
} VigilArchiveMode;

/* Whether `folder` is an archive, of any version and in any state. */
VIGIL_API bool vigil_archive_exists(const char *folder);

/* Whether another process has it open for writing. */
VIGIL_API bool vigil_archive_is_taken(const char *folder);

/* `*archive` is owned. All who write to a folder from one process share one writer, and their
 * writes take turns. */
VIGIL_API VigilError *vigil_archive_open(const char *folder, VigilArchiveMode mode,
                                         VigilArchive **archive);

/* Free its rows first. Its blobs stay readable. */
VIGIL_API void vigil_archive_close(VigilArchive *archive);

/* Asking */

typedef struct {
    const char *name;
    VigilType type; /* VIGIL_TYPE_ANY for the result of an expression */
} VigilColumn;

/* The type that a SQL declaration, which may be nullptr, stands for; else VIGIL_TYPE_ANY. */
VIGIL_API VigilType vigil_column_type(const char *declaration);

/* Borrowed: the first such column, or nullptr. A nullptr name or VIGIL_TYPE_ANY takes any. */
VIGIL_API const VigilColumn *vigil_column_find(const VigilColumn *columns, int count,
                                               const char *name, VigilType type);

typedef struct {
    const char *sql;
    const VigilValue *parameters; /* for ?1, ?2, ...; copied */
    int parameter_count;
    VigilFunctions *functions; /* borrowed while it runs; nullptr for only SQLite's own */
    double seconds;            /* it fails once this long has passed; 0 for no limit */
} VigilQuery;

typedef struct VigilRows VigilRows;

/* `*rows` is owned: the result of one statement, over the archive as it is at this moment. The
 * statement can change nothing and can open no other file, so it may come from anyone. */
VIGIL_API VigilError *vigil_archive_query(VigilArchive *archive, const VigilQuery *query,
                                          VigilRows **rows);
VIGIL_API void vigil_rows_free(VigilRows *rows);

/* Borrowed from the rows. */
VIGIL_API const VigilColumn *vigil_rows_columns(const VigilRows *rows, int *count);

/* `*row` has a value for each column and is borrowed until the next call; nullptr after the last. A
 * blob that is given a reference of its own stays readable, even if it is pruned meanwhile. */
VIGIL_API VigilError *vigil_rows_next(VigilRows *rows, const VigilValue **row);

/* Room for "blob:" and 32 hexadecimal digits, which depend on the content alone. */
#define VIGIL_REFERENCE_SIZE 38

/* Borrowed from the blob: how SQL names a blob of a row. nullptr for a blob from anywhere else. */
VIGIL_API const char *vigil_archive_reference(const VigilBlob *blob);

/* `*blob` is owned, and nullptr if nothing stored has this reference. Reading a range of it touches
 * only that range's chunks, and fails rather than give a damaged byte. */
VIGIL_API VigilError *vigil_archive_blob(VigilArchive *archive, const char *reference,
                                         VigilBlob **blob);

/* Owned: a row as a JSON object on one line, with each blob as its reference. */
VIGIL_API char *vigil_archive_row_json(const VigilColumn *columns, const VigilValue *row,
                                       int count);

/* SQL that finds a plate through the index of a table with a `plate` column. The query must call
 * the table by its own name: SELECT *, <match> FROM visits WHERE <condition> ORDER BY time DESC. */
typedef struct {
    char condition[512];
    char match[256]; /* gives 'exact', or 'possible' for a likely misreading */
} VigilPlateSearch;

/* `pattern` is a plate as people type it, with `*` for any characters and `?` for any one. Nothing
 * of it but letters, digits and those two reaches the SQL. `exact` leaves out misreadings. */
VIGIL_API VigilError *vigil_archive_plate_search(const char *table, const char *pattern, bool exact,
                                                 VigilPlateSearch *search);

/* Writing. Each call is atomic with its blobs, and is on disk when it returns. */

/* Fails, saying what would fit, unless rows can be appended to a table of this name. */
VIGIL_API VigilError *vigil_archive_check_table_name(const char *table);

/* Stores `row_count` rows of `column_count` values each, first adding the table or any column that
 * is missing. A decoded frame is stored as JPEG. A row whose `id` the table has is passed over. */
VIGIL_API VigilError *vigil_archive_append(VigilArchive *archive, const char *table,
                                           const VigilColumn *columns, int column_count,
                                           const VigilValue *rows, size_t row_count);

/* Is given the borrowed result of a statement that has one. It must not write to the archive. */
typedef VigilError *(*VigilRowsReceiver)(void *data, VigilRows *rows);

/* Runs any number of statements that may change tables, all or none. Columns are declared BOOL,
 * INT, DOUBLE, TEXT, TIME, BOX or BLOB. `receive` and `changed`, a count of rows, may be nullptr.
 */
VIGIL_API VigilError *vigil_archive_execute(VigilArchive *archive, const VigilQuery *query,
                                            VigilRowsReceiver receive, void *data,
                                            int64_t *changed);

/* The size at which this writer begins a new pack file. */
VIGIL_API void vigil_archive_set_pack_size(VigilArchive *archive, int64_t bytes);

VIGIL_END_DECLS

#endif
