/* Sends a finished query to where the rows are. The commands that ask know nothing more of it. */
#ifndef VIGIL_CLI_ASK_H
#define VIGIL_CLI_ASK_H

#include "cli.h"

#include <glib.h>
#include <vigil/archive.h>
#include <vigil/autoptr.h>

/* Where rows go. The columns are borrowed until the last row, and each row for its call. */
typedef struct {
    /* Once for each result, before its rows. */
    VigilError *(*begin)(void *data, const VigilColumn *columns, int count);
    VigilError *(*row)(void *data, const VigilValue *row);
    void *data;
    const bool *has_enough; /* ends the result early once true; may be nullptr */
} RowSink;

typedef struct Nodes Nodes;

/* Begins as {0}, with `plugin_dirs` and `cluster` from the command line. */
typedef struct {
    GStrv plugin_dirs;
    char *cluster; /* the servers of the nodes to ask, instead of an archive */
    Nodes *nodes;
    VigilRegistry *registry;
    VigilArchive *archive;
} Asker;

/* Borrows from up to two `arguments`: the folder, unless a cluster is asked, and then what to ask,
 * or nullptr. */
VigilError *asker_split(const Asker *asker, char *const *arguments, const char **folder,
                        const char **question);

/* Both return the exit status, having said what went wrong. A cluster has no `folder`. */
int asker_open(Asker *asker, const char *folder, VigilArchiveMode mode);
int asker_ask(const Asker *asker, const char *sql, const RowSink *sink);

void asker_clear(Asker *asker);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Asker, asker_clear)

/* `*columns` is owned: a table's VigilColumn, with interned names. */
VigilError *asker_describe(const Asker *asker, const char *table, GArray **columns);

/* A VigilRowsReceiver: passes all the rows to the RowSink `sink`. */
VigilError *pass_rows(void *sink, VigilRows *rows);

#endif
