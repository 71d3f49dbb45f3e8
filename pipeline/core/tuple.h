/* What the engine does with tuples beyond the public calls. */
#ifndef VIGIL_CORE_TUPLE_H
#define VIGIL_CORE_TUPLE_H

#include <vigil/tuple.h>

/* Owned: the values of `parent` under another schema, where its field `i` is in `slots[i]`. All
 * other fields are absent. */
VigilTuple *tuple_rearrange(const VigilTuple *parent, const VigilSchema *schema,
                            const VigilField *slots);

/* Sets base fields to `values`, whose text must last as long as the process. Nulls are absent. */
void tuple_set_base(VigilTuple *tuple, const VigilValue values[VIGIL_BASE_FIELDS]);

/* The lengths of its blobs, added up. */
uint64_t tuple_blob_bytes(const VigilTuple *tuple);

#endif
