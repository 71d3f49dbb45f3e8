#include "record.h"
#include "wire.h"

#include <glib.h>
#include <string.h>
#include <vigil/frame.h>

enum { FORMAT = 1, MAX_HEADER = 16 << 20 };

/* Adds the field to the header, and its blob to `blobs`. */
static VigilError *describe_field(const VigilTuple *tuple, VigilField field, json_t *header,
                                  GPtrArray *blobs) {
    const VigilSchema *schema = vigil_tuple_schema(tuple);
    const char *name = vigil_schema_name(schema, field);
    VigilValue value = *vigil_tuple_value(tuple, field);
    json_object_set_new(json_object_get(header, "schema"), name,
                        json_string(vigil_type_name(vigil_schema_type(schema, field))));
    if (value.type == VIGIL_TYPE_BLOB) {
        if (strcmp(vigil_blob_media_type(value.blob), VIGIL_MEDIA_RAW_FRAME) == 0)
            VIGIL_TRY(vigil_frame_jpeg(value.blob, &value.blob));
        else
            vigil_blob_ref(value.blob);
        g_ptr_array_add(blobs, value.blob);
        json_object_set_new(json_object_get(header, "media"), name,
                            wire_text(vigil_blob_media_type(value.blob)));
    }
    json_object_set_new(json_object_get(header, "values"), name, wire_value(&value));
    return nullptr;
}

static VigilError *append(void *writer, const uint8_t *bytes, size_t length) {
    return vigil_blob_writer_append(writer, bytes, length);
}

static VigilError *write_record(const json_t *header, const GPtrArray *blobs,
                                VigilBlobWriter *writer) {
    g_autofree char *line = json_dumps(header, JSON_COMPACT);
    if (strlen(line) >= MAX_HEADER)
        return vigil_error_new("a tuple's fields, without its blobs, can take at most 16 MiB");
    VIGIL_TRY(vigil_blob_writer_append(writer, line, strlen(line)));
    VIGIL_TRY(vigil_blob_writer_append(writer, "\n", 1));
    for (guint i = 0; i < blobs->len; i++)
        VIGIL_TRY(vigil_blob_stream(blobs->pdata[i], 0, append, writer));
    return nullptr;
}

VigilError *record_encode(VigilTime tick, const VigilTuple *tuple, VigilBlob **bytes) {
    json_auto_t *header = json_pack(tuple ? "{si sI s{} s{} s{}}" : "{si sI}", "vigil", FORMAT,
                                    "tick", (json_int_t)tick, "schema", "values", "media");
    g_autoptr(GPtrArray) blobs = g_ptr_array_new_with_free_func((GDestroyNotify)vigil_blob_unref);
    for (VigilField field = 0; tuple && field < vigil_schema_count(vigil_tuple_schema(tuple));
         field++)
        if (vigil_tuple_has(tuple, field))
            VIGIL_TRY(describe_field(tuple, field, header, blobs));
    VigilBlobWriter *writer = vigil_blob_writer_new(nullptr);
    VigilError *error = write_record(header, blobs, writer);
    if (error)
        vigil_blob_writer_free(writer);
    else
        *bytes = vigil_blob_writer_finish(writer);
    return error;
}

static VigilError *read_header(Record *record) {
    uint64_t most = MIN(vigil_blob_length(record->bytes), MAX_HEADER);
    for (uint64_t length = MIN(most, 2048); length;
         length = length < most ? MIN(most, 8 * length) : 0) {
        g_autofree char *start = g_malloc(length);
        VIGIL_TRY(vigil_blob_read(record->bytes, 0, start, length));
        const char *end = memchr(start, '\n', length);
        if (end) {
            record->body = end + 1 - start;
            record->header = json_loadb(start, record->body, 0, nullptr);
            break;
        }
    }
    if (!json_is_integer(json_object_get(record->header, "tick")))
        return vigil_error_new("a message is not a Vigil record");
    if (integer_at(record->header, "vigil") != FORMAT)
        return vigil_error_new("a record has format %" G_GINT64_FORMAT ", and this Vigil reads %d",
                               integer_at(record->header, "vigil"), FORMAT);
    return nullptr;
}

VigilError *record_decode(VigilBlob *bytes, Record *record) {
    *record = (Record){.bytes = bytes};
    VIGIL_TRY(read_header(record));
    const json_t *values = json_object_get(record->header, "values");
    const json_t *latitude = json_object_get(values, "camera_latitude");
    record->tick = integer_at(record->header, "tick");
    record->has_tuple = json_is_object(values);
    record->camera = (VigilCameraInfo){
        .time_zone = text_at(values, "time_zone"),
        .located = json_is_number(latitude),
        .latitude = json_number_value(latitude),
        .longitude = json_number_value(json_object_get(values, "camera_longitude")),
    };
    return nullptr;
}

void record_clear(Record *record) {
    g_clear_pointer(&record->header, json_decref);
}

/* `*offset` moves past the field's bytes, whether or not the tuple wants them. */
static VigilError *fill_field(const Record *record, const char *name, const json_t *json,
                              uint64_t *offset, VigilTuple *tuple) {
    const char *type_name = text_at(json_object_get(record->header, "schema"), name);
    VigilType type;
    VIGIL_TRY(vigil_type_parse(type_name ? type_name : "", &type));
    const VigilSchema *schema = vigil_tuple_schema(tuple);
    VigilField field = vigil_schema_find(schema, name);
    if (field != VIGIL_FIELD_NONE && vigil_schema_type(schema, field) != type)
        return vigil_error_new("it was sent as %s, but `fields` says %s", type_name,
                               vigil_type_name(vigil_schema_type(schema, field)));

    if (json_is_null(json) && (field == VIGIL_FIELD_CAMERA || field == VIGIL_FIELD_TIME))
        return vigil_error_new("it must not be null");

    if (type != VIGIL_TYPE_BLOB || json_is_null(json)) {
        VigilValue value;
        VIGIL_TRY(unwire_value(json, type, &value));
        vigil_tuple_set(tuple, field, &value);
        return nullptr;
    }
    uint64_t length = json_integer_value(json);
    if (length > vigil_blob_length(record->bytes) - *offset)
        return vigil_error_new("the record is cut short");
    VigilBlob *blob = vigil_blob_slice(record->bytes, *offset, length,
                                       text_at(json_object_get(record->header, "media"), name));
    vigil_tuple_set_blob(tuple, field, blob);
    vigil_blob_unref(blob);
    *offset += length;
    return nullptr;
}

VigilError *record_fill(const Record *record, VigilTuple *tuple) {
    for (VigilField field = VIGIL_BASE_FIELDS;
         field < vigil_schema_count(vigil_tuple_schema(tuple)); field++)
        vigil_tuple_set_absent(tuple, field);
    uint64_t offset = record->body;
    const char *name;
    json_t *json;
    json_object_foreach(json_object_get(record->header, "values"), name, json) VIGIL_TRY(
        vigil_error_prefix(fill_field(record, name, json, &offset, tuple), "field '%s'", name));
    return nullptr;
}
