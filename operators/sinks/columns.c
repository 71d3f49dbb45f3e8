#include "columns.h"

#include <glib.h>

VigilError *columns_choose(VigilStage *stage, const char *const *names, VigilType type,
                           bool (*by_default)(const VigilSchema *schema, VigilField field),
                           Columns *columns) {
    const VigilSchema *schema = vigil_stage_input(stage);
    int named = names ? (int)g_strv_length((char **)names) : 0;
    columns->fields = g_new(VigilField, named ? named : vigil_schema_count(schema));
    for (int i = 0; i < named; i++)
        VIGIL_TRY(vigil_stage_blame(
            stage, "fields",
            vigil_schema_require(schema, names[i], type, &columns->fields[columns->count++])));
    for (VigilField field = 0; !named && field < vigil_schema_count(schema); field++) {
        if (by_default(schema, field))
            columns->fields[columns->count++] = field;
    }
    return nullptr;
}

bool is_plain_field(const VigilSchema *schema, VigilField field) {
    bool is_setting = field > VIGIL_FIELD_TIME && field < VIGIL_BASE_FIELDS;
    return !is_setting && vigil_schema_type(schema, field) != VIGIL_TYPE_BLOB;
}
