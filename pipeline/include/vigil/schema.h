/* Schemas: the named, typed fields of a stream. One thread builds a schema; once it has a tuple it
 * is fixed, and any thread may use it. */
#ifndef VIGIL_SCHEMA_H
#define VIGIL_SCHEMA_H

#include <vigil/value.h>

VIGIL_BEGIN_DECLS

typedef struct VigilSchema VigilSchema;

/* The slot of a field. Names are looked up once, before frames flow. */
typedef int VigilField;

/* Every schema begins with these, so they reach every tuple. */
enum {
    VIGIL_FIELD_NONE = -1, /* an optional field that is not there; it reads as null */
    VIGIL_FIELD_CAMERA,    /* `camera`, text */
    VIGIL_FIELD_TIME,      /* `time` */
    VIGIL_FIELD_TIME_ZONE, /* `time_zone`, text; absent for UTC */
    VIGIL_FIELD_LATITUDE,  /* `camera_latitude`, double; absent unless configured */
    VIGIL_FIELD_LONGITUDE, /* `camera_longitude` */
    VIGIL_BASE_FIELDS,
};

#define VIGIL_MAX_FIELDS 1000

/* Owned, with only the base fields. */
VIGIL_API VigilSchema *vigil_schema_new();

/* Owned: the same fields in the same slots, open to more. */
VIGIL_API VigilSchema *vigil_schema_copy(const VigilSchema *schema);

/* Returns `schema`, now also owned by the caller. */
VIGIL_API VigilSchema *vigil_schema_ref(const VigilSchema *schema);
VIGIL_API void vigil_schema_unref(VigilSchema *schema);

/* Adds a field, or gives the slot of the one that has this name and type, to be overwritten. A name
 * is letters, digits and `_`, and as in SQL its case does not matter. `field` may be nullptr. */
VIGIL_API VigilError *vigil_schema_add(VigilSchema *schema, const char *name, VigilType type,
                                       VigilField *field);

/* The slot, or VIGIL_FIELD_NONE. */
VIGIL_API VigilField vigil_schema_find(const VigilSchema *schema, const char *name);

/* Finds a field that must be there with this type; the error lists the fields that are. */
VIGIL_API VigilError *vigil_schema_require(const VigilSchema *schema, const char *name,
                                           VigilType type, VigilField *field);

VIGIL_API int vigil_schema_count(const VigilSchema *schema);

/* Borrowed from the schema. */
VIGIL_API const char *vigil_schema_name(const VigilSchema *schema, VigilField field);
VIGIL_API VigilType vigil_schema_type(const VigilSchema *schema, VigilField field);

/* Whether both have the same fields in the same slots. */
VIGIL_API bool vigil_schema_equal(const VigilSchema *a, const VigilSchema *b);

VIGIL_END_DECLS

#endif
