/* Cuts a record of any size into messages, each labelled "ID PART/PARTS", and joins them again. */
#ifndef VIGIL_NATS_PARTS_H
#define VIGIL_NATS_PARTS_H

#include "spool.h"

/* The id "RUN.NUMBER" counts one camera's records within one run of a sender. */
typedef struct {
    uint64_t run, number;
} Numbering;

Numbering numbering_new();

/* Owned: the next id. */
char *numbering_next(Numbering *numbering);

/* All zero for any other kind of id. */
Numbering numbering_of(const char *id);

VigilError *parts_send(Spool *spool, const char *subject, const char *id, VigilBlob *record);

/* Begins as {0}. */
typedef struct {
    char *id;                /* of the record that was last begun */
    uint64_t first_sequence; /* where it was begun */
    uint64_t received;
    VigilBlobWriter *writer; /* while it is not whole */
} Parts;

/* Takes `message`. `*record` is owned, and stays nullptr until one is whole. A repeat is passed
 * over, and so is a record that lost a part: the numbering then shows the gap. */
VigilError *parts_add(Parts *parts, natsMsg *message, uint64_t sequence, VigilBlob **record);
void parts_clear(Parts *parts);

#endif
