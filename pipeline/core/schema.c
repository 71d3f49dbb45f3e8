#include "core/schema.h"
#include "core/suggest.h"

#include <string.h>

static const SchemaField base_fields[VIGIL_BASE_FIELDS] = {
    [VIGIL_FIELD_CAMERA] = {"camera", VIGIL_TYPE_TEXT},
    [VIGIL_FIELD_TIME] = {"time", VIGIL_TYPE_TIME},
    [VIGIL_FIELD_TIME_ZONE] = {"time_zone", VIGIL_TYPE_TEXT},
    [VIGIL_FIELD_LATITUDE] = {"camera_latitude", VIGIL_TYPE_DOUBLE},
    [VIGIL_FIELD_LONGITUDE] = {"camera_longitude", VIGIL_TYPE_DOUBLE},
};

static VigilSchema *schema_of(const SchemaField *fields, int count) {
    VigilSchema *schema = g_new(VigilSchema, 1);
    *schema = (VigilSchema){.references = 1, .count = count, .fields = g_new(SchemaField, count)};
    for (int i = 0; i < count; i++)
        schema->fields[i] = (SchemaField){g_strdup(fields[i].name), fields[i].type};
    return schema;
}

VigilSchema *vigil_schema_new() {
    return schema_of(base_fields, VIGIL_BASE_FIELDS);
}

VigilSchema *vigil_schema_copy(const VigilSchema *schema) {
    return schema_of(schema->fields, schema->count);
}

VigilSchema *vigil_schema_ref(const VigilSchema *schema) {
    VigilSchema *owned = (VigilSchema *)schema;
    atomic_fetch_add_explicit(&owned->references, 1, memory_order_relaxed);
    return owned;
}

void vigil_schema_unref(VigilSchema *schema) {
    if (!schema || atomic_fetch_sub_explicit(&schema->references, 1, memory_order_acq_rel) > 1)
        return;
    for (int i = 0; i < schema->count; i++)
        g_free(schema->fields[i].name);
    g_free(schema->fields);
    g_free(schema);
}

bool is_identifier(const char *name) {
    return *name && !g_ascii_isdigit(*name) &&
           !name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")];
}

VigilError *vigil_schema_add(VigilSchema *schema, const char *name, VigilType type,
                             VigilField *field) {
    if (!is_identifier(name))
        return vigil_error_new("'%s' can't name a field; use letters, digits and _", name);
    if (type < VIGIL_TYPE_BOOL || type > VIGIL_TYPE_BLOB)
        return vigil_error_new("field '%s' can't have the type %s", name, vigil_type_name(type));
    VigilField slot = vigil_schema_find(schema, name);
    if (slot == VIGIL_FIELD_NONE) {
        if (schema->count == VIGIL_MAX_FIELDS)
            return vigil_error_new("a stream can have at most %d fields", VIGIL_MAX_FIELDS);
        slot = schema->count++;
        schema->fields = g_renew(SchemaField, schema->fields, schema->count);
        schema->fields[slot] = (SchemaField){g_strdup(name), type};
    }
    if (schema->fields[slot].type != type)
        return vigil_error_new("field '%s' is already %s, so it can't also be %s", name,
                               vigil_type_name(schema->fields[slot].type), vigil_type_name(type));
    if (field)
        *field = slot;
    return nullptr;
}

VigilField vigil_schema_find(const VigilSchema *schema, const char *name) {
    for (int i = 0; i < schema->count; i++)
        if (g_ascii_strcasecmp(schema->fields[i].name, name) == 0)
            return i;
    return VIGIL_FIELD_NONE;
}

VigilError *vigil_schema_require(const VigilSchema *schema, const char *name, VigilType type,
                                 VigilField *field) {
    *field = vigil_schema_find(schema, name);
    if (*field == VIGIL_FIELD_NONE) {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (int i = 0; i < schema->count; i++)
            g_ptr_array_add(names, schema->fields[i].name);
        g_autofree char *hint = suggest(name, names, "upstream provides");
        return vigil_error_new("no field '%s'; %s", name, hint);
    }
    VigilType actual = schema->fields[*field].type;
    if (type != VIGIL_TYPE_ANY && actual != type)
        return vigil_error_new("field '%s' is %s, but must be %s", name, vigil_type_name(actual),
                               vigil_type_name(type));
    return nullptr;
}

int vigil_schema_count(const VigilSchema *schema) {
    return schema->count;
}

const char *vigil_schema_name(const VigilSchema *schema, VigilField field) {
    return field >= 0 && field < schema->count ? schema->fields[field].name : nullptr;
}

VigilType vigil_schema_type(const VigilSchema *schema, VigilField field) {
    return field >= 0 && field < schema->count ? schema->fields[field].type : VIGIL_TYPE_NULL;
}

bool vigil_schema_equal(const VigilSchema *a, const VigilSchema *b) {
    if (a->count != b->count)
        return false;
    for (int i = 0; i < a->count; i++)
        if (a->fields[i].type != b->fields[i].type ||
            strcmp(a->fields[i].name, b->fields[i].name) != 0)
            return false;
    return true;
}
