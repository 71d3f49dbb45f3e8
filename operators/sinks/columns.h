/* The fields that a sink writes. */
#ifndef VIGIL_SINKS_COLUMNS_H
#define VIGIL_SINKS_COLUMNS_H

#include <vigil/operator.h>

typedef struct {
    VigilField *fields; /* owned, for free() */
    int count;
} Columns;

/* The fields in `names`, which is the stage's option `fields` and must be of `type`. With no names,
 * those that `by_default` picks. */
VigilError *columns_choose(VigilStage *stage, const char *const *names, VigilType type,
                           bool (*by_default)(const VigilSchema *schema, VigilField field),
                           Columns *columns);

/* Whether a field is neither a blob nor one of the camera's settings. */
bool is_plain_field(const VigilSchema *schema, VigilField field);

#endif
