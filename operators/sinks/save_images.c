/* save_images: writes pictures as JPEG files, and never replaces one. */
#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <unistd.h>
#include <vigil/expression.h>

#include "columns.h"
#include "private_file.h"

enum {
    MAX_NAME_BYTES = 160, /* leaves room for the endings within a file system's 255 */
    MAX_ATTEMPTS = 100,
};

typedef struct {
    const char *folder, *subfolder, *name;
    const char *const *fields;
    Columns pictures;
    VigilField plate;
    VigilExpression *subfolder_expression, *name_expression;
} SaveImages;

static const VigilOption options[] = {
    {VIGIL_OPTION_PATH(SaveImages, folder), .required = true, .help = "Where the files go"},
    {VIGIL_OPTION_LIST(SaveImages, fields),
     .help = "Pictures to save; by default `frame` and `crop`. Each but the first adds its name to "
             "the file's"},
    {VIGIL_OPTION_TEXT(SaveImages, subfolder, "camera"),
     .help = "SQL expression for a folder inside `folder`; null or empty text for none"},
    {VIGIL_OPTION_TEXT(SaveImages, name, nullptr),
     .help = "SQL expression for the file's name; by default the time and any plate"},
    {},
};

static const VigilFieldSpec fields[] = {
    {VIGIL_READS(SaveImages, plate, TEXT), .optional = true, .help = "Goes in the default name"},
    {},
};

static bool is_usual_picture(const VigilSchema *schema, VigilField field) {
    const char *name = vigil_schema_name(schema, field);
    return vigil_schema_type(schema, field) == VIGIL_TYPE_BLOB &&
           (strcmp(name, "frame") == 0 || strcmp(name, "crop") == 0);
}

static VigilError *compile(VigilStage *stage, const char *option, const char *sql,
                           VigilExpression **expression) {
    return vigil_stage_blame(stage, option,
                             vigil_expression_new(vigil_stage_functions(stage),
                                                  vigil_stage_input(stage), sql, VIGIL_TYPE_TEXT,
                                                  expression));
}

/* There is one instance, so it may use the expressions that are made here. */
static VigilError *setup(void *state, VigilStage *stage) {
    SaveImages *self = state;
    VIGIL_TRY(
        columns_choose(stage, self->fields, VIGIL_TYPE_BLOB, is_usual_picture, &self->pictures));
    if (self->pictures.count == 0)
        return vigil_error_new("no `frame` or `crop` arrives; name the pictures in `fields`");
    const char *usual_name = self->plate == VIGIL_FIELD_NONE
                                 ? "replace(time, ':', '-')"
                                 : "replace(time, ':', '-') || coalesce('_' || plate, '')";
    VIGIL_TRY(compile(stage, "subfolder", self->subfolder, &self->subfolder_expression));
    return compile(stage, "name", self->name ? self->name : usual_name, &self->name_expression);
}

static void teardown(void *state) {
    SaveImages *self = state;
    g_free(self->pictures.fields);
    vigil_expression_free(self->subfolder_expression);
    vigil_expression_free(self->name_expression);
}

static VigilError *make_folder(const char *path) {
    if (!private_folder_make(path))
        return vigil_error_new("%s: %s", path, g_strerror(errno));
    return nullptr;
}

static VigilError *open_folder(void *state, VigilStage *stage, const char *camera) {
    return make_folder(((SaveImages *)state)->folder);
}

/* `*name` is owned: the value as one part of a path, neither hidden nor taken for an option. */
static VigilError *evaluate_name(VigilExpression *expression, const VigilTuple *in, char **name) {
    VigilValue value;
    VIGIL_TRY(vigil_expression_evaluate(expression, in, &value));
    GString *safe = g_string_new(nullptr);
    for (const char *at = value.type ? value.text : ""; *at && safe->len < MAX_NAME_BYTES;
         at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        bool harmless =
            g_unichar_isalnum(character) || (safe->len && (character == '-' || character == '.'));
        g_string_append_unichar(safe, harmless ? character : '_');
    }
    *name = g_string_free(safe, FALSE);
    return nullptr;
}

static bool holds_same(const char *path, const VigilHash *hash) {
    VigilBlob *existing = nullptr;
    VigilHash other;
    VigilError *error = vigil_blob_open(path, VIGIL_MEDIA_JPEG, &existing);
    if (!error)
        error = vigil_blob_hash(existing, &other);
    bool same = !error && memcmp(hash, &other, sizeof other) == 0;
    vigil_error_free(error);
    vigil_blob_unref(existing);
    return same;
}

/* `*taken` says that there already is such a file. */
static VigilError *create(const char *path, VigilBlob *jpeg, bool *taken) {
    const uint8_t *bytes;
    VIGIL_TRY(vigil_blob_bytes(jpeg, &bytes));
    FILE *file = private_file_open(path, O_EXCL);
    *taken = !file && errno == EEXIST;
    if (!file)
        return *taken ? nullptr : vigil_error_new("%s: %s", path, g_strerror(errno));
    bool written = fwrite(bytes, vigil_blob_length(jpeg), 1, file) == 1 && fflush(file) == 0 &&
                   fdatasync(fileno(file)) == 0;
    VigilError *error = written ? nullptr : vigil_error_new("%s: %s", path, g_strerror(errno));
    fclose(file);
    if (error)
        unlink(path);
    return error;
}

/* A name that is taken gets part of the picture's hash, so a second run adds no copies, and a
 * thousand pictures of one name need no search for a free number. */
static VigilError *save_jpeg(const char *stem, VigilBlob *jpeg) {
    g_autofree char *plain = g_strconcat(stem, ".jpg", nullptr);
    bool taken;
    VIGIL_TRY(create(plain, jpeg, &taken));
    if (!taken)
        return nullptr;
    VigilHash hash;
    VIGIL_TRY(vigil_blob_hash(jpeg, &hash));
    if (holds_same(plain, &hash))
        return nullptr;
    uint32_t mark;
    memcpy(&mark, hash.bytes, sizeof mark);
    for (uint32_t attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        g_autofree char *marked = g_strdup_printf("%s_%08x.jpg", stem, mark + attempt);
        VIGIL_TRY(create(marked, jpeg, &taken));
        if (!taken || holds_same(marked, &hash))
            return nullptr;
    }
    return vigil_error_new("%s: other pictures have this name and all that would do instead",
                           plain);
}

static VigilError *save(const char *folder, const char *name, VigilBlob *picture) {
    VigilBlob *jpeg;
    VIGIL_TRY(make_folder(folder));
    VIGIL_TRY(vigil_frame_jpeg(picture, &jpeg));
    g_autofree char *stem = g_build_filename(folder, name, nullptr);
    VigilError *error = save_jpeg(stem, jpeg);
    vigil_blob_unref(jpeg);
    return error;
}

static VigilError *process(void *state, const VigilTuple *in, VigilOutput *out) {
    const SaveImages *self = state;
    g_autofree char *subfolder = nullptr;
    g_autofree char *name = nullptr;
    VIGIL_TRY(evaluate_name(self->subfolder_expression, in, &subfolder));
    VIGIL_TRY(evaluate_name(self->name_expression, in, &name));
    g_autofree char *folder = g_build_filename(self->folder, subfolder, nullptr);
    for (int i = 0; i < self->pictures.count; i++) {
        VigilField field = self->pictures.fields[i];
        g_autofree char *whole_name =
            g_strconcat(*name ? name : "unnamed", i ? "_" : "",
                        i ? vigil_schema_name(vigil_tuple_schema(in), field) : "", nullptr);
        if (!vigil_tuple_is_null(in, field))
            VIGIL_TRY(save(folder, whole_name, vigil_tuple_blob(in, field)));
    }
    return nullptr;
}

const VigilOperator vigil_operator_save_images = {
    .name = "save_images",
    .summary = "Save pictures as JPEG files",
    .sink = true,
    .blocking = true,
    .state_size = sizeof(SaveImages),
    .options = options,
    .fields = fields,
    .setup = setup,
    .teardown = teardown,
    .open = open_folder,
    .process = process,
};
