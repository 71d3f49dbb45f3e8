/* Tuples: one value for each field of a schema. Whoever makes a tuple sets its fields; once it is
 * emitted it never changes, and any thread may read it. */
#ifndef VIGIL_TUPLE_H
#define VIGIL_TUPLE_H

#include <vigil/schema.h>

VIGIL_BEGIN_DECLS

typedef struct VigilTuple VigilTuple;

/* Owned, with every field null. */
VIGIL_API VigilTuple *vigil_tuple_new(const VigilSchema *schema);

/* Owned: the values of `parent`, shared, under a schema that begins with the parent's fields. It
 * keeps `parent` alive, and so all of its blobs. */
VIGIL_API VigilTuple *vigil_tuple_derive(const VigilTuple *parent, const VigilSchema *schema);

/* Returns `tuple`, now also owned by the caller, who must not change it. nullptr stays nullptr. */
VIGIL_API VigilTuple *vigil_tuple_ref(const VigilTuple *tuple);
VIGIL_API void vigil_tuple_unref(VigilTuple *tuple);

/* Borrowed from the tuple. */
VIGIL_API const VigilSchema *vigil_tuple_schema(const VigilTuple *tuple);

/* False for a field that is absent, not merely null: after a merge, one that only another input
 * has. It reads as null, and JSON leaves it out. */
VIGIL_API bool vigil_tuple_has(const VigilTuple *tuple, VigilField field);
VIGIL_API bool vigil_tuple_is_null(const VigilTuple *tuple, VigilField field);

/* Values, texts and blobs are borrowed from the tuple. Null reads as false, zero or nullptr. */
VIGIL_API const VigilValue *vigil_tuple_value(const VigilTuple *tuple, VigilField field);
VIGIL_API bool vigil_tuple_bool(const VigilTuple *tuple, VigilField field);
VIGIL_API int64_t vigil_tuple_int(const VigilTuple *tuple, VigilField field);
VIGIL_API double vigil_tuple_double(const VigilTuple *tuple, VigilField field);
VIGIL_API const char *vigil_tuple_text(const VigilTuple *tuple, VigilField field);
VIGIL_API VigilTime vigil_tuple_time(const VigilTuple *tuple, VigilField field);
VIGIL_API VigilBox vigil_tuple_box(const VigilTuple *tuple, VigilField field);
VIGIL_API VigilBlob *vigil_tuple_blob(const VigilTuple *tuple, VigilField field);

/* Text is copied and a blob gains a reference; nullptr sets null. Setting VIGIL_FIELD_NONE does
 * nothing. A value that is neither null nor of the field's type is a bug, and aborts. */
VIGIL_API void vigil_tuple_set(VigilTuple *tuple, VigilField field, const VigilValue *value);
VIGIL_API void vigil_tuple_set_bool(VigilTuple *tuple, VigilField field, bool value);
VIGIL_API void vigil_tuple_set_int(VigilTuple *tuple, VigilField field, int64_t value);
VIGIL_API void vigil_tuple_set_double(VigilTuple *tuple, VigilField field, double value);
VIGIL_API void vigil_tuple_set_text(VigilTuple *tuple, VigilField field, const char *value);
VIGIL_API void vigil_tuple_set_time(VigilTuple *tuple, VigilField field, VigilTime value);
VIGIL_API void vigil_tuple_set_box(VigilTuple *tuple, VigilField field, VigilBox value);
VIGIL_API void vigil_tuple_set_blob(VigilTuple *tuple, VigilField field, VigilBlob *value);
VIGIL_API void vigil_tuple_set_absent(VigilTuple *tuple, VigilField field);

/* Owned: a JSON object on one line, of the `count` given fields in that order. With nullptr
 * `fields` it has all but the blobs, `event` and `id` first. */
VIGIL_API char *vigil_tuple_json(const VigilTuple *tuple, const VigilField *fields, int count);

VIGIL_END_DECLS

#endif
