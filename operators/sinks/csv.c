/* csv: appends each tuple to a file that is safe to open in a spreadsheet. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>
#include <vigil/text.h>

#include "columns.h"
#include "private_file.h"
#include "writer.h"

typedef struct {
    const char *path;
    const char *const *fields;
    Columns columns;
    Writer writer;
    bool is_regular_file;
} Csv;

static const VigilOption options[] = {
    {VIGIL_OPTION_PATH(Csv, path), .required = true,
     .help = "File to add rows to, or `-` for standard output; one with other columns is refused"},
    {VIGIL_OPTION_LIST(Csv, fields), .help = "Columns, in order; by default all but blobs"},
    {},
};

static VigilError *setup(void *state, VigilStage *stage) {
    Csv *self = state;
    return columns_choose(stage, self->fields, VIGIL_TYPE_ANY, is_plain_field, &self->columns);
}

static void teardown(void *state) {
    g_free(((Csv *)state)->columns.fields);
}

/* Owned. Field names need no quoting. */
static char *header_of(const Csv *self, const VigilSchema *schema) {
    GString *header = g_string_new(nullptr);
    for (int i = 0; i < self->columns.count; i++)
        g_string_append_printf(header, "%s%s", i ? "," : "",
                               vigil_schema_name(schema, self->columns.fields[i]));
    return g_string_free(header, FALSE);
}

static VigilError *resume(Csv *self, const char *header) {
    g_autoptr(GString) first = g_string_new(nullptr);
    FILE *file = fopen(self->path, "rbe");
    if (!file)
        return vigil_error_new("%s: %s", self->path, g_strerror(errno));
    for (int c; first->len < 2 * strlen(header) + 8 && (c = getc(file)) != EOF && c != '\n';) {
        if (c != '"' && c != '\r')
            g_string_append_c(first, (char)c);
    }
    bool ends_a_line = fseeko(file, -1, SEEK_END) == 0 && getc(file) == '\n';
    fclose(file);
    g_string_replace(first, "\xEF\xBB\xBF", "", 1);
    if (g_ascii_strcasecmp(first->str, header) != 0)
        return vigil_error_new("%s: its first line is not '%s'; choose another file, or `fields` "
                               "that match it",
                               self->path, header);
    return ends_a_line ? nullptr : writer_end_line(&self->writer);
}

static VigilError *open_csv(void *state, VigilStage *stage, const char *camera) {
    Csv *self = state;
    FILE *file = stdout;
    struct stat status = {};
    if (strcmp(self->path, "-") != 0) {
        g_autofree char *folder = g_path_get_dirname(self->path);
        if (!private_folder_make(folder) || !(file = private_file_open(self->path, O_APPEND)))
            return vigil_error_new("%s: %s", self->path, g_strerror(errno));
        self->is_regular_file = fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode);
    }
    self->writer = writer_open(stage, file, file == stdout ? "standard output" : self->path);
    g_autofree char *header = header_of(self, vigil_stage_input(stage));
    if (self->is_regular_file && status.st_size > 0)
        return resume(self, header);
    g_string_append(self->writer.pending, header);
    VIGIL_TRY(writer_end_line(&self->writer));
    return writer_flush(&self->writer);
}

static void close_csv(void *state) {
    writer_close(&((Csv *)state)->writer);
}

static VigilError *process(void *state, const VigilTuple *in, VigilOutput *out) {
    Csv *self = state;
    for (int i = 0; i < self->columns.count; i++) {
        g_autofree char *text = vigil_value_format(vigil_tuple_value(in, self->columns.fields[i]));
        g_autofree char *cell = vigil_text_csv_cell(text);
        if (i)
            g_string_append_c(self->writer.pending, ',');
        g_string_append(self->writer.pending, cell);
    }
    return writer_end_line(&self->writer);
}

static VigilError *flush(void *state) {
    Csv *self = state;
    VIGIL_TRY(writer_flush(&self->writer));
    if (self->is_regular_file && fdatasync(fileno(self->writer.file)) != 0)
        return vigil_error_new("%s: %s", self->path, g_strerror(errno));
    return nullptr;
}

const VigilOperator vigil_operator_csv = {
    .name = "csv",
    .summary = "Append tuples to a CSV file",
    .sink = true,
    .blocking = true,
    .state_size = sizeof(Csv),
    .options = options,
    .setup = setup,
    .teardown = teardown,
    .open = open_csv,
    .close = close_csv,
    .process = process,
    .flush = flush,
};
