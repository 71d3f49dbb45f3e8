/* Vigil's values in SQL and back. */
#include <math.h>

#include "sql/internal.h"

/* A statement can't tell when it has done with a temporary blob, so all are held to its end. Large
 * ones are counted in part, since their bytes are in files. */
constexpr uint64_t MAX_HELD_BYTES = UINT64_C(2) << 30;
constexpr uint64_t MAX_COUNTED_BYTES = UINT64_C(1) << 20;
constexpr int BLOB_OVERHEAD = 256;

#define REFERENCE_MARK "\xffVigil\x01"

typedef struct {
    char mark[sizeof REFERENCE_MARK];
    uint64_t generation, index;
} Reference;

constexpr int BOX_TEXT_SIZE = 4 * G_ASCII_DTOSTR_BUF_SIZE + 8;

/* A value as SQLite holds it. `bytes` may point into `room`. */
typedef struct {
    int kind;
    int64_t integer;
    double number;
    const void *bytes;
    size_t length;
    union {
        char text[BOX_TEXT_SIZE];
        Reference reference;
    } room;
} Encoded;

/* Short for the numbers that people write, and exact for all. */
static const char *format_number(double number, char text[G_ASCII_DTOSTR_BUF_SIZE]) {
    g_ascii_formatd(text, G_ASCII_DTOSTR_BUF_SIZE, "%.15g", number);
    if (g_ascii_strtod(text, nullptr) != number)
        g_ascii_dtostr(text, G_ASCII_DTOSTR_BUF_SIZE, number);
    return text;
}

static const char *format_box(VigilBox box, char text[BOX_TEXT_SIZE]) {
    char parts[4][G_ASCII_DTOSTR_BUF_SIZE];
    g_snprintf(text, BOX_TEXT_SIZE, "[%s,%s,%s,%s]", format_number(box.x, parts[0]),
               format_number(box.y, parts[1]), format_number(box.width, parts[2]),
               format_number(box.height, parts[3]));
    return text;
}

static Reference hold(SqlSession *session, VigilBlob *blob) {
    session->blob_bytes += MIN(vigil_blob_length(blob), MAX_COUNTED_BYTES) + BLOB_OVERHEAD;
    if (session->blob_bytes > MAX_HELD_BYTES)
        sql_fault(session, vigil_error_new("the statement made more than 2 GiB of temporary "
                                           "blobs: ask for fewer rows at a time"));
    g_ptr_array_add(session->blobs, vigil_blob_ref(blob));
    return (Reference){REFERENCE_MARK, session->generation, session->blobs->len - 1};
}

void sql_release_blobs(SqlSession *session) {
    g_ptr_array_set_size(session->blobs, 0);
    session->blob_bytes = 0;
    session->generation++;
}

static void encode_text(const char *text, Encoded *to) {
    to->kind = text ? SQLITE_TEXT : SQLITE_NULL;
    to->bytes = text;
    to->length = text ? strlen(text) : 0;
}

static void encode_blob(SqlSession *session, VigilBlob *blob, Encoded *to) {
    if (session->name) {
        const char *name = nullptr;
        VigilError *error = session->name(session->resolver_data, blob, &name);
        encode_text(error ? nullptr : name, to);
        to->kind = error ? SQLITE_NULL : SQLITE_BLOB;
        sql_fault(session, error);
        return;
    }
    to->kind = SQLITE_BLOB;
    to->room.reference = hold(session, blob);
    to->bytes = &to->room.reference;
    to->length = sizeof(Reference);
}

static void encode(SqlSession *session, const VigilValue *value, Encoded *to) {
    to->kind = SQLITE_NULL;
    switch (value->type) {
    case VIGIL_TYPE_BOOL:
    case VIGIL_TYPE_INT:
        to->kind = SQLITE_INTEGER;
        to->integer = value->type == VIGIL_TYPE_BOOL ? value->boolean : value->integer;
        break;
    case VIGIL_TYPE_DOUBLE:
        to->kind = SQLITE_FLOAT;
        to->number = value->number;
        break;
    case VIGIL_TYPE_TEXT:
        encode_text(value->text, to);
        break;
    case VIGIL_TYPE_TIME:
        encode_text(vigil_time_format(value->time, to->room.text), to);
        break;
    case VIGIL_TYPE_BOX:
        encode_text(format_box(value->box, to->room.text), to);
        break;
    case VIGIL_TYPE_BLOB:
        if (value->blob)
            encode_blob(session, value->blob, to);
        break;
    default:
        break;
    }
}

int sql_bind(SqlSession *session, sqlite3_stmt *statement, int index, const VigilValue *value) {
    Encoded to;
    encode(session, value, &to);
    switch (to.kind) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, index, to.integer);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(statement, index, to.number);
    case SQLITE_TEXT:
        return sqlite3_bind_text64(statement, index, to.bytes, to.length, SQLITE_TRANSIENT,
                                   SQLITE_UTF8);
    case SQLITE_BLOB:
        return sqlite3_bind_blob64(statement, index, to.bytes, to.length, SQLITE_TRANSIENT);
    default:
        return sqlite3_bind_null(statement, index);
    }
}

void sql_return(SqlSession *session, sqlite3_context *context, const VigilValue *value) {
    Encoded to;
    encode(session, value, &to);
    switch (to.kind) {
    case SQLITE_INTEGER:
        sqlite3_result_int64(context, to.integer);
        break;
    case SQLITE_FLOAT:
        sqlite3_result_double(context, to.number);
        break;
    case SQLITE_TEXT:
        sqlite3_result_text64(context, to.bytes, to.length, SQLITE_TRANSIENT, SQLITE_UTF8);
        break;
    case SQLITE_BLOB:
        sqlite3_result_blob64(context, to.bytes, to.length, SQLITE_TRANSIENT);
        break;
    default:
        sqlite3_result_null(context);
    }
}

void sql_return_error(sqlite3_context *context, VigilError *error) {
    sqlite3_result_error(context, vigil_error_message(error), -1);
    vigil_error_free(error);
}

void sql_return_sample(SqlSession *session, sqlite3_context *context, VigilType type) {
    VigilValue sample = {.type = type};
    if (type == VIGIL_TYPE_BLOB) {
        sqlite3_result_zeroblob(context, 1);
        return;
    }
    /* This text may meet a time, so it is one. */
    if (type == VIGIL_TYPE_TEXT)
        sample.text = "2000-01-01";
    sql_return(session, context, &sample);
}

static VigilError *read_blob(SqlSession *session, sqlite3_value *from, VigilBlob **blob) {
    const uint8_t *bytes = sqlite3_value_blob(from);
    size_t length = sqlite3_value_bytes(from);
    *blob = nullptr;
    if (length == sizeof(Reference) && memcmp(bytes, REFERENCE_MARK, sizeof REFERENCE_MARK) == 0) {
        Reference reference;
        memcpy(&reference, bytes, sizeof reference);
        if (reference.generation != session->generation || reference.index >= session->blobs->len)
            return vigil_error_new("a temporary blob is used outside the statement that made it");
        *blob = vigil_blob_ref(session->blobs->pdata[reference.index]);
    } else if (session->resolve && length) {
        VIGIL_TRY(session->resolve(session->resolver_data, bytes, length, blob));
    }
    if (!*blob)
        *blob = vigil_blob_new(VIGIL_MEDIA_BINARY, length ? bytes : (const uint8_t *)"", length);
    return nullptr;
}

static VigilError *read_number(sqlite3_value *from, VigilType type, VigilValue *value) {
    double number = sqlite3_value_double(from);
    bool whole = sqlite3_value_type(from) == SQLITE_INTEGER ||
                 (number == trunc(number) && fabs(number) < 0x1p63);
    if (type == VIGIL_TYPE_INT && !whole)
        return vigil_error_new("%g is not an int: use round() or cast(... as int)", number);
    value->type = type;
    if (type == VIGIL_TYPE_BOOL)
        value->boolean = number != 0;
    else if (type == VIGIL_TYPE_INT)
        value->integer = sqlite3_value_int64(from);
    else
        value->number = number;
    return nullptr;
}

static VigilType natural_type(int kind) {
    switch (kind) {
    case SQLITE_INTEGER:
        return VIGIL_TYPE_INT;
    case SQLITE_FLOAT:
        return VIGIL_TYPE_DOUBLE;
    case SQLITE_TEXT:
        return VIGIL_TYPE_TEXT;
    default:
        return VIGIL_TYPE_BLOB;
    }
}

/* Whether any value of one of SQLite's types could become a `wanted`. */
static VigilError *check_fit(VigilType given, VigilType wanted) {
    if (given == wanted)
        return nullptr;
    if (wanted == VIGIL_TYPE_BLOB)
        return vigil_error_new("needs a blob, not %s; to_blob() makes one", vigil_type_name(given));
    if (given == VIGIL_TYPE_BLOB)
        return vigil_error_new("needs %s, not a blob; read_blob() gives a blob's text",
                               vigil_type_name(wanted));
    if (given != VIGIL_TYPE_TEXT && (wanted == VIGIL_TYPE_TIME || wanted == VIGIL_TYPE_BOX))
        return vigil_error_new("needs a %s, not a number", vigil_type_name(wanted));
    return nullptr;
}

VigilError *sql_value_read(SqlSession *session, sqlite3_value *from, VigilType type,
                           VigilValue *value) {
    *value = (VigilValue){};
    if (sqlite3_value_type(from) == SQLITE_NULL)
        return nullptr;
    VigilType given = natural_type(sqlite3_value_type(from));
    if (type == VIGIL_TYPE_ANY)
        type = given;
    VIGIL_TRY(check_fit(given, type));
    if (session->trial)
        return nullptr;
    if (type == VIGIL_TYPE_BLOB) {
        VIGIL_TRY(read_blob(session, from, &value->blob));
        value->type = type;
        return nullptr;
    }
    if (type == VIGIL_TYPE_TEXT) {
        *value = (VigilValue){type, .text = (const char *)sqlite3_value_text(from)};
        return nullptr;
    }
    if (given == VIGIL_TYPE_TEXT)
        return vigil_value_parse((const char *)sqlite3_value_text(from), type, value);
    return read_number(from, type, value);
}

void sql_value_clear(VigilValue *value) {
    if (value->type == VIGIL_TYPE_BLOB)
        vigil_blob_unref(value->blob);
    *value = (VigilValue){};
}
