/* print: writes each tuple to standard output, for people or as JSON. */
#include <unistd.h>

#include "line.h"
#include "writer.h"

enum { FORMAT_TEXT, FORMAT_JSON };

typedef struct {
    int format;
    const char *const *fields;
    Columns columns;
    bool chosen; /* the config names the fields */
    bool on_terminal;
    LineStyle style;
    Writer writer;
} Print;

static const char *const formats[] = {"text", "json", nullptr};

static const VigilOption options[] = {
    {VIGIL_OPTION_CHOICE(Print, format, formats),
     .help = "A line for people, or one JSON object a line"},
    {VIGIL_OPTION_LIST(Print, fields),
     .help = "Fields to print, in order; by default all but blobs"},
    {},
};

static VigilError *setup(void *state, VigilStage *stage) {
    Print *self = state;
    const char *no_colour = g_getenv("NO_COLOR");
    self->on_terminal = isatty(STDOUT_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    bool colour = self->on_terminal && !(no_colour && *no_colour);
    self->style = line_style(vigil_stage_input(stage), colour);
    self->chosen = self->fields && self->fields[0];
    return columns_choose(stage, self->fields, VIGIL_TYPE_ANY, is_plain_field, &self->columns);
}

static void teardown(void *state) {
    g_free(((Print *)state)->columns.fields);
}

static VigilError *open_print(void *state, VigilStage *stage, const char *camera) {
    ((Print *)state)->writer = writer_open(stage, stdout, "standard output");
    return nullptr;
}

static void close_print(void *state) {
    writer_close(&((Print *)state)->writer);
}

static VigilError *process(void *state, const VigilTuple *in, VigilOutput *out) {
    Print *self = state;
    if (self->writer.reader_left)
        return nullptr;
    GString *line = self->writer.pending;
    if (self->on_terminal)
        g_string_append(line, "\033[K"); /* the progress line may be under the cursor */
    if (self->format == FORMAT_JSON) {
        g_autofree char *json = vigil_tuple_json(in, self->chosen ? self->columns.fields : nullptr,
                                                 self->columns.count);
        g_string_append(line, json);
    } else if (self->chosen) {
        line_append_fields(line, in, &self->columns, VIGIL_FIELD_CAMERA);
    } else {
        line_append_event(line, &self->style, in, &self->columns);
    }
    return writer_end_line(&self->writer);
}

static VigilError *flush(void *state) {
    return writer_flush(&((Print *)state)->writer);
}

const VigilOperator vigil_operator_print = {
    .name = "print",
    .summary = "Write tuples to standard output, for people or as JSON lines",
    .sink = true,
    .blocking = true,
    .state_size = sizeof(Print),
    .options = options,
    .setup = setup,
    .teardown = teardown,
    .open = open_print,
    .close = close_print,
    .process = process,
    .flush = flush,
};
