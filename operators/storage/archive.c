/* archive: stores a stream as a table. If storing fails, the rest of the pipeline goes on. */
#include <glib.h>
#include <string.h>
#include <vigil/operator.h>
#include <vigil/upkeep.h>

typedef struct {
    const char *folder, *table;
    double keep_for;
    int64_t max_size;
    VigilStage *stage;
    VigilColumn *columns;
    int column_count;
    VigilArchive *archive; /* nullptr until it can be opened */
    VigilRetention *retention;
    GPtrArray *pending; /* tuples that wait for the next flush */
    uint64_t lost;      /* rows, since storing last worked */
} Archive;

static const VigilOption options[] = {
    {VIGIL_OPTION_PATH(Archive, folder), .required = true,
     .help = "The archive; it is made if there is none"},
    {VIGIL_OPTION_TEXT(Archive, table, nullptr), .help = "The table; by default the stage's name"},
    {VIGIL_OPTION_DURATION(Archive, keep_for, 0), .min = 0.001, .max = 1e10,
     .help = "Delete this table's rows this long after they were stored; by default never"},
    {VIGIL_OPTION_SIZE(Archive, max_size, 0), .min = 1, .max = 1e18,
     .help = "While the whole archive is larger, delete the oldest rows of the tables that have "
             "this option"},
    {},
};

static VigilError *setup(void *state, VigilStage *stage) {
    Archive *self = state;
    const VigilSchema *schema = vigil_stage_input(stage);
    self->stage = stage;
    self->column_count = vigil_schema_count(schema);
    self->columns = g_new(VigilColumn, self->column_count);
    for (VigilField field = 0; field < self->column_count; field++)
        self->columns[field] =
            (VigilColumn){vigil_schema_name(schema, field), vigil_schema_type(schema, field)};
    if (!self->table)
        self->table = vigil_stage_name(stage);
    return vigil_stage_blame(stage, "table", vigil_archive_check_table_name(self->table));
}

static void teardown(void *state) {
    g_free(((Archive *)state)->columns);
}

static VigilError *append(Archive *self, VigilTuple *const *tuples, size_t count) {
    g_autofree VigilValue *rows = g_new(VigilValue, count * self->column_count);
    for (size_t i = 0; i < count; i++)
        for (VigilField field = 0; field < self->column_count; field++)
            rows[i * self->column_count + field] = *vigil_tuple_value(tuples[i], field);
    return vigil_archive_append(self->archive, self->table, self->columns, self->column_count, rows,
                                count);
}

static VigilError *open_archive(Archive *self) {
    VIGIL_TRY(vigil_archive_open(self->folder, VIGIL_ARCHIVE_CREATE, &self->archive));
    VigilError *error = append(self, nullptr, 0); /* so that it can be asked before its first row */
    if (self->keep_for || self->max_size)
        self->retention =
            vigil_retention_start(self->archive, self->table, self->keep_for, self->max_size);
    return error;
}

/* Only a second writer ends the run: that is the same job started twice. After a restart on a full
 * or broken disk, alerts must still go out. */
static VigilError *open_instance(void *state, VigilStage *stage, const char *camera) {
    Archive *self = state;
    self->pending = g_ptr_array_new_with_free_func((GDestroyNotify)vigil_tuple_unref);
    VigilError *error = open_archive(self);
    if (error && !self->archive && vigil_archive_is_taken(self->folder))
        return error;
    vigil_stage_report(stage, vigil_error_prefix(error, "not storing for now"));
    return nullptr;
}

static void close_instance(void *state) {
    Archive *self = state;
    vigil_stage_report(self->stage, vigil_retention_stop(self->retention));
    vigil_archive_close(self->archive);
    g_ptr_array_unref(self->pending);
}

/* Encodes on any core what the writer would otherwise encode alone. It meets any failure again. */
static void prepare(const void *state, const VigilTuple *in) {
    const Archive *self = state;
    for (VigilField field = 0; field < self->column_count; field++) {
        VigilBlob *blob =
            self->columns[field].type == VIGIL_TYPE_BLOB ? vigil_tuple_blob(in, field) : nullptr;
        VigilBlob *jpeg = nullptr;
        if (blob && strcmp(vigil_blob_media_type(blob), VIGIL_MEDIA_RAW_FRAME) == 0)
            vigil_error_free(vigil_frame_jpeg(blob, &jpeg));
        vigil_blob_unref(jpeg);
    }
}

static VigilError *process(void *state, const VigilTuple *in, VigilOutput *out) {
    g_ptr_array_add(((Archive *)state)->pending, vigil_tuple_ref(in));
    return nullptr;
}

/* One row with an unreadable blob must not cost the others, so a batch that fails is halved. */
static VigilError *store(Archive *self, VigilTuple *const *tuples, size_t count) {
    VigilError *error = append(self, tuples, count);
    if (!error || count == 1) {
        self->lost += error != nullptr;
        return error;
    }
    vigil_error_free(error);
    error = store(self, tuples, count / 2);
    VigilError *later = store(self, tuples + count / 2, count - count / 2);
    if (later)
        vigil_error_free(error);
    return later ? later : error;
}

static VigilError *flush(void *state) {
    Archive *self = state;
    if (!self->pending->len)
        return nullptr;
    VigilError *error = self->archive ? nullptr : open_archive(self);
    if (error)
        self->lost += self->pending->len;
    else
        error = store(self, (VigilTuple *const *)self->pending->pdata, self->pending->len);
    g_ptr_array_set_size(self->pending, 0);
    if (!error && self->lost) {
        vigil_log(VIGIL_LOG_INFO, "%s: storing again; rows lost meanwhile: %" G_GUINT64_FORMAT,
                  vigil_stage_name(self->stage), self->lost);
        self->lost = 0;
    }
    return vigil_error_prefix(error, "not stored");
}

const VigilOperator vigil_operator_archive = {
    .name = "archive",
    .summary = "Store each tuple and its blobs as a row of an archive, once for each `id`",
    .sink = true,
    .blocking = true,
    .state_size = sizeof(Archive),
    .options = options,
    .setup = setup,
    .teardown = teardown,
    .open = open_instance,
    .close = close_instance,
    .prepare = prepare,
    .process = process,
    .flush = flush,
};
