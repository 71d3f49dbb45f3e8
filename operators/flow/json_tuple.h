/* Fields from JSON. */
#ifndef VIGIL_FLOW_JSON_TUPLE_H
#define VIGIL_FLOW_JSON_TUPLE_H

#include <jansson.h>
#include <vigil/tuple.h>

/* What the values of one line are relative to. */
typedef struct {
    const char *folder;    /* of a blob's path */
    const char *time_zone; /* of a time with no offset; nullptr for UTC */
} JsonContext;

/* A time is text, or seconds since 1970. */
VigilError *time_from_json(const json_t *json, const JsonContext *context, VigilTime *time);

/* A blob is text, or an object with `text`, `base64` or `path`, and optionally `type`. */
VigilError *field_from_json(VigilTuple *tuple, VigilField field, const json_t *json,
                            const JsonContext *context);

#endif
