/* A record is what one camera sends at a time: a tick, and perhaps a tuple that follows it. It is
 * one line of JSON and then the bytes of the tuple's blobs; docs/cluster.md has the format. */
#ifndef VIGIL_NATS_RECORD_H
#define VIGIL_NATS_RECORD_H

#include <jansson.h>
#include <vigil/source.h>

/* `*bytes` is owned. `tuple` may be nullptr. A decoded frame travels as JPEG. */
VigilError *record_encode(VigilTime tick, const VigilTuple *tuple, VigilBlob **bytes);

typedef struct {
    VigilTime tick; /* VIGIL_TIME_START if there has been none */
    bool has_tuple;
    VigilCameraInfo camera; /* of the tuple, without an id */

    VigilBlob *bytes;
    json_t *header;
    uint64_t body; /* where the blobs begin */
} Record;

/* Borrows `bytes`. Clear the record even after a failure. */
VigilError *record_decode(VigilBlob *bytes, Record *record);
void record_clear(Record *record);

/* Sets the fields that `tuple` has by their names; those that were not sent are absent. Blobs are
 * slices of the record. */
VigilError *record_fill(const Record *record, VigilTuple *tuple);

#endif
