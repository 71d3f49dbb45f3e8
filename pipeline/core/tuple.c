/* A derived tuple copies its parent's values but not what they point to: one reference to the
 * parent keeps all of that alive, however many fields there are. */
#include "core/tuple.h"
#include "core/schema.h"

#include <glib.h>
#include <string.h>

typedef enum { BORROWED, OWNED, ABSENT } Holding;

struct VigilTuple {
    atomic_int references;
    int count;
    VigilSchema *schema;
    VigilTuple *parent;
    uint8_t *holdings; /* a Holding for each value, stored after them */
    VigilValue values[];
};

static const VigilValue null_value;

/* Leaves the first `inherited` values unset. */
static VigilTuple *allocate(const VigilSchema *schema, const VigilTuple *parent, int inherited) {
    size_t count = schema->count;
    VigilTuple *tuple = g_malloc(sizeof *tuple + count * (sizeof(VigilValue) + 1));
    *tuple = (VigilTuple){
        .references = 1,
        .count = schema->count,
        .schema = vigil_schema_ref(schema),
        .parent = vigil_tuple_ref(parent),
        .holdings = (uint8_t *)(tuple->values + count),
    };
    memset(tuple->values + inherited, 0, (count - inherited) * sizeof(VigilValue) + count);
    return tuple;
}

VigilTuple *vigil_tuple_new(const VigilSchema *schema) {
    return allocate(schema, nullptr, 0);
}

static Holding inherited_holding(const VigilTuple *parent, VigilField field) {
    return parent->holdings[field] == ABSENT ? ABSENT : BORROWED;
}

VigilTuple *vigil_tuple_derive(const VigilTuple *parent, const VigilSchema *schema) {
    g_assert(schema->count >= parent->count);
    VigilTuple *tuple = allocate(schema, parent, parent->count);
    memcpy(tuple->values, parent->values, parent->count * sizeof(VigilValue));
    for (int i = 0; i < parent->count; i++)
        tuple->holdings[i] = inherited_holding(parent, i);
    return tuple;
}

VigilTuple *tuple_rearrange(const VigilTuple *parent, const VigilSchema *schema,
                            const VigilField *slots) {
    VigilTuple *tuple = allocate(schema, parent, 0);
    memset(tuple->holdings, ABSENT, tuple->count);
    for (int i = 0; i < parent->count; i++) {
        tuple->values[slots[i]] = parent->values[i];
        tuple->holdings[slots[i]] = inherited_holding(parent, i);
    }
    return tuple;
}

void tuple_set_base(VigilTuple *tuple, const VigilValue values[VIGIL_BASE_FIELDS]) {
    for (int i = 0; i < VIGIL_BASE_FIELDS; i++) {
        tuple->values[i] = values[i];
        tuple->holdings[i] = values[i].type == VIGIL_TYPE_NULL ? ABSENT : BORROWED;
    }
}

uint64_t tuple_blob_bytes(const VigilTuple *tuple) {
    uint64_t bytes = 0;
    for (int i = VIGIL_BASE_FIELDS; i < tuple->count; i++)
        if (tuple->values[i].type == VIGIL_TYPE_BLOB)
            bytes += vigil_blob_length(tuple->values[i].blob);
    return bytes;
}

VigilTuple *vigil_tuple_ref(const VigilTuple *tuple) {
    VigilTuple *owned = (VigilTuple *)tuple;
    if (owned)
        atomic_fetch_add_explicit(&owned->references, 1, memory_order_relaxed);
    return owned;
}

static void release_value(VigilTuple *tuple, VigilField field) {
    if (tuple->holdings[field] != OWNED)
        return;
    if (tuple->values[field].type == VIGIL_TYPE_TEXT)
        g_free((char *)tuple->values[field].text);
    else
        vigil_blob_unref(tuple->values[field].blob);
}

void vigil_tuple_unref(VigilTuple *tuple) {
    while (tuple && atomic_fetch_sub_explicit(&tuple->references, 1, memory_order_acq_rel) == 1) {
        VigilTuple *parent = tuple->parent;
        for (int i = 0; i < tuple->count; i++)
            release_value(tuple, i);
        vigil_schema_unref(tuple->schema);
        g_free(tuple);
        tuple = parent;
    }
}

const VigilSchema *vigil_tuple_schema(const VigilTuple *tuple) {
    return tuple->schema;
}

bool vigil_tuple_has(const VigilTuple *tuple, VigilField field) {
    return field >= 0 && field < tuple->count && tuple->holdings[field] != ABSENT;
}

const VigilValue *vigil_tuple_value(const VigilTuple *tuple, VigilField field) {
    return field >= 0 && field < tuple->count ? &tuple->values[field] : &null_value;
}

bool vigil_tuple_is_null(const VigilTuple *tuple, VigilField field) {
    return vigil_tuple_value(tuple, field)->type == VIGIL_TYPE_NULL;
}

static const VigilValue *typed(const VigilTuple *tuple, VigilField field, VigilType type) {
    const VigilValue *value = vigil_tuple_value(tuple, field);
    return value->type == type ? value : &null_value;
}

bool vigil_tuple_bool(const VigilTuple *tuple, VigilField field) {
    return typed(tuple, field, VIGIL_TYPE_BOOL)->boolean;
}

int64_t vigil_tuple_int(const VigilTuple *tuple, VigilField field) {
    return typed(tuple, field, VIGIL_TYPE_INT)->integer;
}

double vigil_tuple_double(const VigilTuple *tuple, VigilField field) {
    return typed(tuple, field, VIGIL_TYPE_DOUBLE)->number;
}

const char *vigil_tuple_text(const VigilTuple *tuple, VigilField field) {
    return typed(tuple, field, VIGIL_TYPE_TEXT)->text;
}

VigilTime vigil_tuple_time(const VigilTuple *tuple, VigilField field) {
    return typed(tuple, field, VIGIL_TYPE_TIME)->time;
}

VigilBox vigil_tuple_box(const VigilTuple *tuple, VigilField field) {
    return typed(tuple, field, VIGIL_TYPE_BOX)->box;
}

VigilBlob *vigil_tuple_blob(const VigilTuple *tuple, VigilField field) {
    return typed(tuple, field, VIGIL_TYPE_BLOB)->blob;
}

void vigil_tuple_set(VigilTuple *tuple, VigilField field, const VigilValue *value) {
    if (field == VIGIL_FIELD_NONE)
        return;
    g_assert(field >= 0 && field < tuple->count);
    VigilValue kept = value ? *value : null_value;
    const SchemaField *declared = &tuple->schema->fields[field];
    if (kept.type != VIGIL_TYPE_NULL && kept.type != declared->type)
        g_error("field '%s' is %s, but was set to %s", declared->name,
                vigil_type_name(declared->type), vigil_type_name(kept.type));

    Holding holding = BORROWED;
    if (kept.type == VIGIL_TYPE_TEXT)
        holding = (kept.text = g_strdup(kept.text)) ? OWNED : BORROWED;
    else if (kept.type == VIGIL_TYPE_BLOB)
        holding = vigil_blob_ref(kept.blob) ? OWNED : BORROWED;
    bool points_nowhere =
        holding == BORROWED && (kept.type == VIGIL_TYPE_TEXT || kept.type == VIGIL_TYPE_BLOB);

    release_value(tuple, field); /* last, since `value` may be this very field */
    tuple->values[field] = points_nowhere ? null_value : kept;
    tuple->holdings[field] = holding;
}

void vigil_tuple_set_bool(VigilTuple *tuple, VigilField field, bool value) {
    vigil_tuple_set(tuple, field, &(VigilValue){VIGIL_TYPE_BOOL, .boolean = value});
}

void vigil_tuple_set_int(VigilTuple *tuple, VigilField field, int64_t value) {
    vigil_tuple_set(tuple, field, &(VigilValue){VIGIL_TYPE_INT, .integer = value});
}

void vigil_tuple_set_double(VigilTuple *tuple, VigilField field, double value) {
    vigil_tuple_set(tuple, field, &(VigilValue){VIGIL_TYPE_DOUBLE, .number = value});
}

void vigil_tuple_set_text(VigilTuple *tuple, VigilField field, const char *value) {
    vigil_tuple_set(tuple, field, &(VigilValue){VIGIL_TYPE_TEXT, .text = value});
}

void vigil_tuple_set_time(VigilTuple *tuple, VigilField field, VigilTime value) {
    vigil_tuple_set(tuple, field, &(VigilValue){VIGIL_TYPE_TIME, .time = value});
}

void vigil_tuple_set_box(VigilTuple *tuple, VigilField field, VigilBox value) {
    vigil_tuple_set(tuple, field, &(VigilValue){VIGIL_TYPE_BOX, .box = value});
}

void vigil_tuple_set_blob(VigilTuple *tuple, VigilField field, VigilBlob *value) {
    vigil_tuple_set(tuple, field, &(VigilValue){VIGIL_TYPE_BLOB, .blob = value});
}

void vigil_tuple_set_absent(VigilTuple *tuple, VigilField field) {
    vigil_tuple_set(tuple, field, nullptr);
    if (field != VIGIL_FIELD_NONE)
        tuple->holdings[field] = ABSENT;
}
