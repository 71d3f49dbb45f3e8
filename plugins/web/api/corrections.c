/* What people add to stored events: acknowledgements, and corrected plates with their export. */
#include <vigil/plate.h>

#include "store.h"

enum {
    STORING_ATTEMPTS = 20,
    STORING_PAUSE_MICROSECONDS = 100000,
    TAR_BLOCK = 512,
};

/* An event can be shown, and answered, a moment before its row is stored. */
static VigilError *update_event(Request *request, const char *kind, VigilColumn column,
                                const VigilQuery *update) {
    const Site *site = request->site;
    const char *id = request->arguments->pdata[0];
    g_autofree char *table = g_strconcat(kind, "s", nullptr);
    int64_t changed = 0;
    for (int attempt = 1;; attempt++) {
        VIGIL_TRY(store_update(request, table, column, update, &changed));
        if (changed)
            return nullptr;
        if (attempt == STORING_ATTEMPTS || !live_amend(site->live, kind, id, nullptr))
            return NOT_FOUND(request, "the archive has no such %s", kind);
        g_usleep(STORING_PAUSE_MICROSECONDS);
    }
}

/* Takes `changes`, which hold the event's id. */
static VigilError *announce(Request *request, const char *kind, json_t *changes) {
    const Site *site = request->site;
    live_amend(site->live, kind, request->arguments->pdata[0], changes);
    server_publish(site->server, "amended", changes);
    return reply_json(request, changes);
}

static VigilError *announce_stored(Request *request, const char *kind, const char *sql) {
    VigilValue id = text_value(request->arguments->pdata[0]);
    json_auto_t *rows = nullptr;
    VIGIL_TRY(store_select(request, sql, &id, 1, &rows));
    if (!json_array_size(rows))
        return NOT_FOUND(request, "the %s has just been pruned", kind);
    return announce(request, kind, json_incref(json_array_get(rows, 0)));
}

VigilError *post_acknowledgement(Request *request) {
    const Site *site = request->site;
    const char *id = request->arguments->pdata[0];
    const VigilValue values[] = {text_value(id), {VIGIL_TYPE_TIME, .time = g_get_real_time()}};
    if (site->archive_folder) {
        const VigilQuery update = {
            "UPDATE alerts SET acknowledged = coalesce(acknowledged, ?2) WHERE id = ?1", values, 2};
        VIGIL_TRY(update_event(request, "alert", (VigilColumn){"acknowledged", VIGIL_TYPE_TIME},
                               &update));
        return announce_stored(request, "alert",
                               "SELECT id, acknowledged FROM alerts WHERE id = ?1");
    }
    if (!live_amend(site->live, "alert", id, nullptr))
        return NOT_FOUND(request, "no such alert");
    char now[VIGIL_TIME_TEXT_SIZE];
    return announce(
        request, "alert",
        json_pack("{ssss}", "id", id, "acknowledged", vigil_time_format(values[1].time, now)));
}

/* The row's own plate changes, so that every search finds it. What was read stays beside it. */
VigilError *put_plate(Request *request) {
    VIGIL_TRY(request_read_json(request));
    const char *typed = json_string_value(json_object_get(request->json, "plate"));
    char plate[VIGIL_PLATE_SIZE];
    if (!typed || strpbrk(typed, "*?") || !vigil_plate_normalise(typed, plate))
        return vigil_error_new("a plate is 1 to %d letters and digits", VIGIL_PLATE_SIZE - 1);
    const VigilValue values[] = {text_value(request->arguments->pdata[0]), text_value(plate)};
    const VigilQuery update = {"UPDATE visits SET plate = ?2, original_plate = "
                               "nullif(coalesce(original_plate, plate, ''), ?2) WHERE id = ?1",
                               values, 2};
    VIGIL_TRY(
        update_event(request, "visit", (VigilColumn){"original_plate", VIGIL_TYPE_TEXT}, &update));
    return announce_stored(request, "visit",
                           "SELECT id, plate, original_plate FROM visits WHERE id = ?1");
}

/* Appends a file in the ustar format. */
static void append_file(GString *tar, const char *name, const void *bytes, size_t length) {
    enum {
        MODE = 100,
        OWNER = 108,
        GROUP = 116,
        SIZE = 124,
        TIME = 136,
        SUM = 148,
        TYPE = 156,
        MAGIC = 257
    };
    char header[TAR_BLOCK] = {};
    g_snprintf(header, MODE, "corrections/%s", name);
    g_snprintf(header + MODE, 8, "%07o", 0644);
    g_snprintf(header + OWNER, 8, "%07o", 0);
    g_snprintf(header + GROUP, 8, "%07o", 0);
    g_snprintf(header + SIZE, 12, "%011zo", length);
    g_snprintf(header + TIME, 12, "%011zo", (size_t)(g_get_real_time() / VIGIL_SECOND));
    memset(header + SUM, ' ', 8);
    header[TYPE] = '0';
    g_snprintf(header + MAGIC, 9, "ustar%c00", 0);
    unsigned sum = 0;
    for (int i = 0; i < TAR_BLOCK; i++)
        sum += (unsigned char)header[i];
    g_snprintf(header + SUM, 7, "%06o", sum);
    static const char padding[TAR_BLOCK];
    g_string_append_len(tar, header, TAR_BLOCK);
    g_string_append_len(tar, bytes, (gssize)length);
    g_string_append_len(tar, padding, (gssize)(-length % TAR_BLOCK));
}

typedef struct {
    VigilRows *rows; /* nullptr once all are sent */
    GString *scene_labels, *crop_labels;
    int count;
} Export;

enum { PLATE, ORIGINAL, BOX, FRAME, CROP };

/* Takes `label`. */
static VigilError *append_picture(GString *tar, const char *name, const VigilValue *picture,
                                  json_t *label, GString *labels) {
    g_autofree char *line = json_dumps(label, JSON_REAL_PRECISION(15));
    json_decref(label);
    if (picture->type != VIGIL_TYPE_BLOB)
        return nullptr;
    const uint8_t *bytes;
    VIGIL_TRY(vigil_blob_bytes(picture->blob, &bytes));
    append_file(tar, name, bytes, vigil_blob_length(picture->blob));
    g_string_append_printf(labels, "%s\n", line);
    return nullptr;
}

static VigilError *append_visit(Export *self, const VigilValue *row, GString *tar) {
    g_autofree char *name = g_strdup_printf("%06d.jpg", ++self->count);
    g_autofree char *crop_name = g_strconcat("crops/", name, nullptr);
    g_autofree char *box = vigil_value_json(&row[BOX]);
    g_autofree char *text = vigil_value_format(&row[PLATE]);
    g_autofree char *read = vigil_value_format(&row[ORIGINAL]);
    VIGIL_TRY(append_picture(tar, name, &row[FRAME],
                             json_pack("{sssss[{sososo*}]}", "file", name, "split", "train",
                                       "plates", "text", json_text(text), "read_as",
                                       json_text(read), "box", json_loads(box, 0, nullptr)),
                             self->scene_labels));
    return append_picture(
        tar, crop_name, &row[CROP],
        json_pack("{ssssso}", "file", name, "split", "train", "text", json_text(text)),
        self->crop_labels);
}

static VigilError *next_files(void *data, GString *tar) {
    static const char source[] = "Plates from a Vigil archive, as its users corrected them.\n";
    static const char end[2 * TAR_BLOCK];
    Export *self = data;
    while (self->rows && !tar->len) {
        const VigilValue *row;
        VIGIL_TRY(vigil_rows_next(self->rows, &row));
        if (row) {
            VIGIL_TRY(append_visit(self, row, tar));
            continue;
        }
        g_clear_pointer(&self->rows, vigil_rows_free);
        append_file(tar, "labels.jsonl", self->scene_labels->str, self->scene_labels->len);
        append_file(tar, "crops/labels.jsonl", self->crop_labels->str, self->crop_labels->len);
        append_file(tar, "crops/SOURCE.md", source, sizeof source - 1);
        g_string_append_len(tar, end, sizeof end);
    }
    return nullptr;
}

static void free_export(void *data) {
    Export *self = data;
    vigil_rows_free(self->rows);
    g_string_free(self->scene_labels, TRUE);
    g_string_free(self->crop_labels, TRUE);
    g_free(self);
}

VigilError *get_corrections(Request *request) {
    g_autoptr(GHashTable) columns = nullptr;
    VIGIL_TRY(store_columns(request, "visits", &columns));
    if (!g_hash_table_contains(columns, "original_plate"))
        return NOT_FOUND(request, "no plate has been corrected yet");
    VigilRows *rows;
    VIGIL_TRY(store_query(request,
                          "SELECT plate, original_plate, box, frame, crop FROM visits "
                          "WHERE original_plate NOT NULL",
                          nullptr, 0, true, &rows));
    const Export export = {rows, g_string_new(nullptr), g_string_new(nullptr)};
    reply_header(request, "Content-Disposition", "attachment; filename=\"corrections.tar\"");
    return reply_stream(request, "application/x-tar",
                        (Producer){next_files, free_export, g_memdup2(&export, sizeof export)});
}
