/* query: brings the rows of an archive query into a pipeline, to run new stages over old frames. */
#include <glib.h>
#include <vigil/archive.h>
#include <vigil/operator.h>

typedef struct {
    const char *folder, *sql;
    const VigilNode *types;
    VigilStage *stage;
    VigilArchive *archive;
    VigilField *fields; /* of each column */
    int count;
} Query;

static const VigilOption options[] = {
    {VIGIL_OPTION_PATH(Query, folder), .required = true, .help = "The archive"},
    {VIGIL_OPTION_TEXT(Query, sql, nullptr), .required = true,
     .help = "A SELECT, in order of time for each camera; its columns become fields"},
    {VIGIL_OPTION_NODE(Query, types),
     .help = "Types for computed columns, as {still: bool}; by default those of the first row"},
    {},
};

static VigilError *begin(const Query *self, VigilRows **rows) {
    VigilQuery query = {self->sql, .functions = vigil_stage_functions(self->stage)};
    return vigil_stage_blame(self->stage, "sql", vigil_archive_query(self->archive, &query, rows));
}

/* `*type` stays VIGIL_TYPE_ANY if only a value can tell. */
static VigilError *declared_type(const Query *self, const VigilColumn *column, VigilType *type) {
    const VigilSchema *schema = vigil_stage_output(self->stage, 0);
    const VigilNode *given = vigil_node_get(self->types, column->name);
    VigilField base = vigil_schema_find(schema, column->name);
    *type = base == VIGIL_FIELD_NONE ? column->type : vigil_schema_type(schema, base);
    if (!vigil_node_text(given))
        return nullptr;
    return vigil_node_blame(given, vigil_type_parse(vigil_node_text(given), type));
}

static VigilError *add_fields(Query *self, VigilRows *rows) {
    const VigilColumn *columns = vigil_rows_columns(rows, &self->count);
    const VigilValue *first = nullptr;
    self->fields = g_new(VigilField, self->count);
    for (int i = 0; i < self->count; i++) {
        VigilType type;
        VIGIL_TRY(declared_type(self, &columns[i], &type));
        if (type == VIGIL_TYPE_ANY && !first)
            VIGIL_TRY(vigil_rows_next(rows, &first));
        if (type == VIGIL_TYPE_ANY)
            type = first && first[i].type ? first[i].type : VIGIL_TYPE_TEXT;
        VIGIL_TRY(vigil_schema_add(vigil_stage_output(self->stage, 0), columns[i].name, type,
                                   &self->fields[i]));
    }
    return nullptr;
}

static VigilError *setup(void *state, VigilStage *stage) {
    Query *self = state;
    self->stage = stage;
    vigil_stage_set_batch(stage);
    VIGIL_TRY(vigil_stage_blame(
        stage, "folder", vigil_archive_open(self->folder, VIGIL_ARCHIVE_READ, &self->archive)));
    VigilRows *rows;
    VIGIL_TRY(begin(self, &rows));
    VigilError *error = add_fields(self, rows);
    vigil_rows_free(rows);
    return vigil_stage_blame(stage, "sql", error);
}

static void teardown(void *state) {
    Query *self = state;
    vigil_archive_close(self->archive);
    g_free(self->fields);
}

static VigilError *set_field(VigilTuple *tuple, VigilField field, const VigilValue *value) {
    const VigilSchema *schema = vigil_tuple_schema(tuple);
    VigilType type = vigil_schema_type(schema, field);
    VigilValue converted = *value;
    g_autofree char *text = value->type == type ? nullptr : vigil_value_format(value);
    if (text)
        VIGIL_TRY(vigil_error_prefix(vigil_value_parse(text, type, &converted), "column '%s'",
                                     vigil_schema_name(schema, field)));
    vigil_tuple_set(tuple, field, &converted);
    return nullptr;
}

static VigilCameraInfo camera_of(const Query *self, const VigilValue *row) {
    VigilCameraInfo info = {vigil_stage_name(self->stage)};
    for (int i = 0; i < self->count; i++) {
        if (self->fields[i] == VIGIL_FIELD_CAMERA && row[i].type == VIGIL_TYPE_TEXT)
            info.id = row[i].text;
    }
    return info;
}

static VigilError *emit_row(const Query *self, VigilSource *source, const VigilValue *row) {
    VigilCameraInfo info = camera_of(self, row);
    VigilCamera *camera;
    VIGIL_TRY(vigil_source_camera(source, &info, &camera));
    VigilTuple *tuple = vigil_camera_tuple(camera, 0, 0);
    VigilError *error = nullptr;
    for (int i = 0; i < self->count && !error; i++)
        if (row[i].type)
            error = set_field(tuple, self->fields[i], &row[i]);
    if (error)
        vigil_tuple_unref(tuple);
    else
        vigil_camera_emit(camera, tuple);
    return error;
}

static VigilError *run(void *state, VigilSource *source) {
    Query *self = state;
    VigilRows *rows;
    VIGIL_TRY(begin(self, &rows));
    int count;
    vigil_rows_columns(rows, &count);
    VigilError *error =
        count == self->count ? nullptr : vigil_error_new("the table's columns have just changed");
    for (const VigilValue *row;
         !error && vigil_source_wait(source, 0) && !(error = vigil_rows_next(rows, &row)) && row;)
        vigil_stage_report(self->stage, emit_row(self, source, row));
    vigil_rows_free(rows);
    return error;
}

const VigilOperator vigil_operator_query = {
    .name = "query",
    .summary = "Read the rows of a SQL query over an archive, with their blobs",
    .state_size = sizeof(Query),
    .options = options,
    .setup = setup,
    .teardown = teardown,
    .run = run,
};
