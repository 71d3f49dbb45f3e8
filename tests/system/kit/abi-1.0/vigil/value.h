/* Values: what a field or a function argument holds. A value borrows its text or blob.
 * Any thread. */
#ifndef VIGIL_VALUE_H
#define VIGIL_VALUE_H

#include <vigil/blob.h>
#include <vigil/box.h>
#include <vigil/time.h>

VIGIL_BEGIN_DECLS

typedef enum {
    VIGIL_TYPE_NULL,
    VIGIL_TYPE_BOOL,
    VIGIL_TYPE_INT,
    VIGIL_TYPE_DOUBLE,
    VIGIL_TYPE_TEXT,
    VIGIL_TYPE_TIME,
    VIGIL_TYPE_BOX,
    VIGIL_TYPE_BLOB,
    VIGIL_TYPE_ANY, /* only where a field or argument is asked for; no value has it */
} VigilType;

/* All zero is null. */
typedef struct {
    VigilType type;
    union {
        VigilBox box;
        bool boolean;
        int64_t integer;
        double number;
        const char *text;
        VigilTime time;
        VigilBlob *blob;
    };
} VigilValue;

/* Static: "bool", "int", "double", "text", "time", "box", "blob", "null" or "any". */
VIGIL_API const char *vigil_type_name(VigilType type);

/* Reads the name of a type that a field can have. */
VIGIL_API VigilError *vigil_type_parse(const char *name, VigilType *type);

/* Reads a value as people type it; a box is four numbers. Text is borrowed from `text`.
 * Blobs can't be parsed. */
VIGIL_API VigilError *vigil_value_parse(const char *text, VigilType type, VigilValue *value);

/* Owned: the value for people and CSV. Null is empty, and a blob shows its type and length. */
VIGIL_API char *vigil_value_format(const VigilValue *value);

/* Owned: the value as JSON. A blob is {"type", "length"}; a number that is not finite is null. */
VIGIL_API char *vigil_value_json(const VigilValue *value);

VIGIL_END_DECLS

#endif
