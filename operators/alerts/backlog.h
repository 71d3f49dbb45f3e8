/* The undelivered events of one outbox. Their order is kept in memory and their content on disk, or
 * in memory too for as long as the disk fails. One thread at a time. */
#ifndef ALERTS_BACKLOG_H
#define ALERTS_BACKLOG_H

#include "store.h"

typedef struct {
    GQueue waiting; /* Events, oldest first */
    GQueue aside;   /* those that the receiver refused, by when they are due */
    int64_t size;
    GPtrArray *unsaved; /* the Events that are only in memory, oldest first */

    const char *name;
    char *folder, *prefix;
    Store *store;    /* nullptr while none can be made */
    GArray *removed; /* numbers that are still to be deleted from it */
    int64_t last_number;
    bool disk_failing;
} Backlog;

/* Borrows `name`, the stage's. A nullptr `folder` is the default one. */
void backlog_open(Backlog *backlog, const char *name, const char *folder, const char *destination);
void backlog_close(Backlog *backlog);

guint backlog_count(const Backlog *backlog);

/* If there is nothing else to do, takes over a backlog that an ended process left. */
void backlog_adopt(Backlog *backlog);

/* Takes `content`. Returns the event, borrowed. */
Event *backlog_add(Backlog *backlog, Content *content);

/* Frees the event. */
void backlog_remove(Backlog *backlog, Event *event);

/* Brings the disk up to date, if it can. */
void backlog_save(Backlog *backlog);

/* `*content` is owned. */
VigilError *backlog_read(Backlog *backlog, const Event *event, Content **content);

#endif
