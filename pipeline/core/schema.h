/* A schema's layout, for the tuples that are built on it. */
#ifndef VIGIL_CORE_SCHEMA_H
#define VIGIL_CORE_SCHEMA_H

#include <stdatomic.h>
#include <vigil/schema.h>

typedef struct {
    char *name;
    VigilType type;
} SchemaField;

struct VigilSchema {
    atomic_int references;
    int count;
    SchemaField *fields;
};

/* Whether the name is a letter or `_`, and then letters, digits and `_`. */
bool is_identifier(const char *name);

#endif
