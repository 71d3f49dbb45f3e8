/* jsonl: reads tuples from a file or standard input, one JSON object a line. */
#include <errno.h>
#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <sys/stat.h>
#include <unistd.h>
#include <vigil/operator.h>

#include "json_tuple.h"

enum {
    MAX_LINE_MIB = 64,
    MAX_WARNED_KEYS = 20,
};

typedef struct {
    const char *path, *id, *time_zone, *plain;
    const VigilNode *fields;
    VigilStage *stage;
    GCancellable *stop;
} Jsonl;

typedef struct {
    const Jsonl *options;
    VigilSource *source;
    const char *name;
    JsonContext context;
    VigilTime file_time; /* or 0, where lines arrive as they are written */
    GHashTable *warned;
    GString *line;
    bool overlong, after_return;
    int number;
} Reader;

static const VigilOption options[] = {
    {VIGIL_OPTION_PATH(Jsonl, path), .help = "File to read; standard input if `-` or not given"},
    {VIGIL_OPTION_NODE(Jsonl, fields),
     .help = "Lines of `NAME: TYPE`. A blob is given as text, {\"base64\"} or {\"path\"}, with an "
             "optional \"type\". `camera` and `time` are always read"},
    {VIGIL_OPTION_TEXT(Jsonl, plain, nullptr),
     .help = "Field that takes a whole line that is not a JSON object"},
    {VIGIL_OPTION_TEXT(Jsonl, id, "input"), .help = "Camera of the lines that name none"},
    {VIGIL_OPTION_TEXT(Jsonl, time_zone, nullptr),
     .help = "Time zone of the cameras, and of times with no offset"},
    {},
};

static VigilError *setup(void *state, VigilStage *stage) {
    Jsonl *self = state;
    self->stage = stage;
    VigilSchema *schema = vigil_stage_output(stage, 0);
    VIGIL_TRY(vigil_stage_declare(stage, 0, self->fields));
    VigilField plain;
    if (self->plain)
        VIGIL_TRY(vigil_stage_blame(
            stage, "plain", vigil_schema_require(schema, self->plain, VIGIL_TYPE_ANY, &plain)));
    return vigil_stage_blame(stage, "time_zone", vigil_time_zone_check(self->time_zone));
}

static VigilError *open_jsonl(void *state, VigilStage *stage, const char *camera) {
    ((Jsonl *)state)->stop = g_cancellable_new();
    return nullptr;
}

static void close_jsonl(void *state) {
    g_object_unref(((Jsonl *)state)->stop);
}

static void interrupt(void *state) {
    g_cancellable_cancel(((Jsonl *)state)->stop);
}

/* `*object` is owned. */
static VigilError *parse(const Reader *reader, const char *line, size_t length, json_t **object) {
    if (!g_utf8_validate_len(line, length, nullptr))
        return vigil_error_new("this is not UTF-8 text; save the file as UTF-8");
    json_error_t problem;
    json_t *json = json_loadb(line, length, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &problem);
    const char *plain = reader->options->plain;
    if (json_is_object(json)) {
        *object = json;
        return nullptr;
    }
    bool meant_as_object = line[strspn(line, " \t")] == '{';
    if (plain && !meant_as_object)
        *object = json_is_string(json) ? json_pack("{sO}", plain, json)
                                       : json_pack("{ss%}", plain, line, length);
    json_decref(json);
    if (meant_as_object)
        return vigil_error_new("%s; write one whole JSON object on each line", problem.text);
    return plain ? nullptr
                 : vigil_error_new("write one JSON object on each line, as {\"name\": 1}");
}

/* Borrowed, or nullptr. Like fields, keys are matched in any case. */
static const json_t *member(json_t *object, const char *name) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        if (g_ascii_strcasecmp(key, name) == 0 && !json_is_null(value))
            return value;
    }
    return nullptr;
}

static VigilError *fill(Reader *reader, VigilTuple *tuple, json_t *object) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        VigilField field = vigil_schema_find(vigil_tuple_schema(tuple), key);
        if (field > VIGIL_FIELD_TIME)
            VIGIL_TRY(vigil_error_prefix(field_from_json(tuple, field, value, &reader->context),
                                         "%s", key));
        else if (field == VIGIL_FIELD_NONE && g_hash_table_size(reader->warned) < MAX_WARNED_KEYS &&
                 g_hash_table_add(reader->warned, g_strdup(key)))
            vigil_log(VIGIL_LOG_WARNING, "%s:%d: '%.80s' is not in `fields`, so it is left out",
                      reader->name, reader->number, key);
    }
    return nullptr;
}

static VigilError *emit(Reader *reader, json_t *object) {
    const json_t *id = member(object, "camera"), *given_time = member(object, "time");
    if (id && !json_string_length(id))
        return vigil_error_new("camera: write its name as text");
    VigilTime time = reader->file_time ? reader->file_time : g_get_real_time();
    if (given_time)
        VIGIL_TRY(vigil_error_prefix(time_from_json(given_time, &reader->context, &time), "time"));
    const VigilCameraInfo info = {.id = id ? json_string_value(id) : reader->options->id,
                                  .time_zone = reader->options->time_zone};
    VigilCamera *camera;
    VIGIL_TRY(vigil_source_camera(reader->source, &info, &camera));
    VigilTuple *tuple = vigil_camera_tuple(camera, 0, time);
    VigilError *error = fill(reader, tuple, object);
    if (error)
        vigil_tuple_unref(tuple);
    else if (!vigil_camera_emit(camera, tuple))
        g_cancellable_cancel(reader->options->stop);
    return error;
}

static VigilError *handle_line(Reader *reader) {
    GString *line = reader->line;
    if (reader->overlong)
        return vigil_error_new("the line is longer than %d MiB; give a large blob as a path",
                               MAX_LINE_MIB);
    if (reader->number == 1 && g_str_has_prefix(line->str, "\xEF\xBB\xBF"))
        g_string_erase(line, 0, 3);
    if (strspn(line->str, " \t") == line->len)
        return nullptr;
    json_auto_t *object = nullptr;
    VIGIL_TRY(parse(reader, line->str, line->len, &object));
    return emit(reader, object);
}

static void end_line(Reader *reader) {
    reader->number++;
    vigil_stage_report(reader->options->stage, vigil_error_prefix(handle_line(reader), "%s:%d",
                                                                  reader->name, reader->number));
    g_string_truncate(reader->line, 0);
    reader->overlong = false;
}

static void take(Reader *reader, const char *at, const char *end) {
    while (at < end && !g_cancellable_is_cancelled(reader->options->stop)) {
        const char *line_end = at;
        while (line_end < end && *line_end != '\n' && *line_end != '\r')
            line_end++;
        gssize length = line_end - at;
        bool completes_pair = reader->after_return && *at == '\n';
        reader->after_return = line_end < end && *line_end == '\r';
        reader->overlong |= reader->line->len + length > (size_t)MAX_LINE_MIB << 20;
        if (!reader->overlong)
            g_string_append_len(reader->line, at, length);
        if (line_end == end)
            return;
        if (!completes_pair)
            end_line(reader);
        at = line_end + 1;
    }
}

static VigilError *read_lines(Reader *reader, GInputStream *stream, off_t size) {
    GCancellable *stop = reader->options->stop;
    g_autoptr(GError) failure = nullptr;
    char piece[1 << 16];
    double done = 0;
    for (gssize count;
         (count = g_input_stream_read(stream, piece, sizeof piece, stop, &failure)) > 0;) {
        take(reader, piece, piece + count);
        done += (double)count;
        if (size > 0)
            vigil_source_progress(reader->source, done / (double)size);
    }
    if (g_cancellable_is_cancelled(stop))
        return nullptr;
    if (failure)
        return vigil_error_new("%s: %s", reader->name, failure->message);
    end_line(reader);
    return nullptr;
}

static VigilError *run(void *state, VigilSource *source) {
    const Jsonl *self = state;
    bool is_stdin = !self->path || strcmp(self->path, "-") == 0;
    const char *name = is_stdin ? "standard input" : self->path;
    /* Without O_NONBLOCK a named pipe with no writer yet could not be interrupted. */
    int fd = is_stdin ? STDIN_FILENO : open(self->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return vigil_error_new("%s: %s", name, g_strerror(errno));
    g_autoptr(GInputStream) stream = g_unix_input_stream_new(fd, !is_stdin);
    g_autofree char *folder = g_path_get_dirname(is_stdin ? "." : self->path);
    g_autoptr(GHashTable) warned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autoptr(GString) line = g_string_new(nullptr);
    bool is_file = S_ISREG(status.st_mode);
    Reader reader = {
        .options = self,
        .source = source,
        .name = name,
        .context = {folder, self->time_zone},
        .file_time = is_file ? status.st_mtime * VIGIL_SECOND : 0,
        .warned = warned,
        .line = line,
    };
    return read_lines(&reader, stream, is_file ? status.st_size : 0);
}

const VigilOperator vigil_operator_jsonl = {
    .name = "jsonl",
    .summary = "Read tuples from JSON lines, in a file or typed in",
    .state_size = sizeof(Jsonl),
    .options = options,
    .setup = setup,
    .open = open_jsonl,
    .close = close_jsonl,
    .run = run,
    .interrupt = interrupt,
};
