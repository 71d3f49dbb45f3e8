/* A node's side of a query. It says at once that it has the request, then sends each batch of rows
 * as a request of its own, so that it goes no faster than the asker reads. */
#include "cluster.h"
#include "wire.h"

#include <glib.h>
#include <stdatomic.h>
#include <string.h>
#include <vigil/autoptr.h>

enum { QUERIES_AT_ONCE = 4, QUERIES_WAITING = 64, BATCH_BYTES = 64 << 10 };

struct Answerer {
    Link *link;
    const VigilNodeSettings *settings;
    natsSubscription *requests;
    GThread *listener;
    GThreadPool *pool;
    _Atomic(VigilFunctions *) functions;
    atomic_bool stopping;
};

typedef struct {
    Answerer *answerer;
    const char *asker; /* its subject */
    GString *batch;    /* lines of JSON; a long one may span messages */
} Answer;

static VigilError *send_piece(void *data, const uint8_t *bytes, size_t length) {
    const Answer *answer = data;
    if (answer->answerer->stopping)
        return vigil_error_new("the node is stopping");
    g_autoptr(natsMsg) receipt = nullptr;
    return nats_error(natsConnection_Request(&receipt, answer->answerer->link->connection,
                                             answer->asker, bytes, (int)length,
                                             QUERY_SECONDS * 1000));
}

static VigilError *send_batch(Answer *answer) {
    g_autoptr(VigilBlob) batch =
        vigil_blob_wrap(nullptr, answer->batch->str, answer->batch->len, nullptr, nullptr);
    VigilError *error = vigil_blob_stream(batch, PART_BYTES, send_piece, answer);
    g_string_truncate(answer->batch, 0);
    return error;
}

/* Takes `line`. */
static VigilError *say(Answer *answer, json_t *line) {
    g_autofree char *text = json_dumps(line, JSON_COMPACT);
    json_decref(line);
    g_string_append_c(g_string_append(answer->batch, text), '\n');
    return answer->batch->len < BATCH_BYTES ? nullptr : send_batch(answer);
}

/* Each value is [type, value], since a column of an expression has no one type. */
static json_t *row_json(const VigilValue *row, int count) {
    json_t *values = json_array();
    for (int i = 0; i < count; i++) {
        VigilValue value = row[i];
        g_autofree char *description = nullptr;
        if (value.type == VIGIL_TYPE_BLOB) {
            const char *reference = vigil_archive_reference(value.blob);
            description = reference ? g_strdup(reference) : vigil_value_format(&value);
            value = (VigilValue){VIGIL_TYPE_TEXT, .text = description};
        }
        json_array_append_new(values, json_pack("[io]", value.type, wire_value(&value)));
    }
    return json_pack("{so}", "row", values);
}

static VigilError *answer_query(Answer *answer, VigilArchive *archive, const char *sql) {
    VigilQuery query = {sql, .functions = answer->answerer->functions, .seconds = QUERY_SECONDS};
    g_autoptr(VigilRows) rows = nullptr;
    VIGIL_TRY(vigil_archive_query(archive, &query, &rows));
    int count;
    const VigilColumn *columns = vigil_rows_columns(rows, &count);
    json_t *names = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(
            names, json_pack("[io]",
                             columns[i].type == VIGIL_TYPE_BLOB ? VIGIL_TYPE_TEXT : columns[i].type,
                             wire_text(columns[i].name)));
    VIGIL_TRY(say(answer, json_pack("{so}", "columns", names)));
    for (;;) {
        const VigilValue *row;
        VIGIL_TRY(vigil_rows_next(rows, &row));
        if (!row)
            return nullptr;
        VIGIL_TRY(say(answer, row_json(row, count)));
    }
}

static VigilError *say_bytes(void *answer, const uint8_t *bytes, size_t length) {
    g_autofree char *encoded = g_base64_encode(bytes, length);
    return say(answer, json_pack("{ss}", "bytes", encoded));
}

static VigilError *answer_request(Answer *answer, const json_t *request) {
    const char *sql = text_at(request, "sql"), *reference = text_at(request, "blob");
    const char *folder = answer->answerer->settings->archive;
    if (!sql && !reference)
        return vigil_error_new("the request is malformed");
    if (sql && !vigil_archive_exists(folder))
        return nullptr; /* this role stores nothing */
    g_autoptr(VigilArchive) archive = nullptr;
    VIGIL_TRY(vigil_archive_open(folder, VIGIL_ARCHIVE_READ, &archive));
    if (sql)
        return answer_query(answer, archive, sql);
    g_autoptr(VigilBlob) blob = nullptr;
    VIGIL_TRY(vigil_archive_blob(archive, reference, &blob));
    return blob ? vigil_blob_stream(blob, PART_BYTES / 2, say_bytes, answer)
                : vigil_error_new("it has no %s", reference);
}

static void handle(void *taken, void *answerer) {
    g_autoptr(natsMsg) message = taken;
    json_auto_t *request =
        json_loadb(natsMsg_GetData(message), natsMsg_GetDataLength(message), 0, nullptr);
    g_autoptr(GString) batch = g_string_new(nullptr);
    Answer answer = {answerer, natsMsg_GetReply(message), batch};
    VigilError *error = answer_request(&answer, request);
    json_t *last = json_pack("{ss}", "end", error ? vigil_error_message(error) : "");
    vigil_error_free(error);
    /* If these fail the asker has gone. */
    vigil_error_free(say(&answer, last));
    vigil_error_free(send_batch(&answer));
}

static void *listen_for_requests(void *data) {
    Answerer *self = data;
    while (!self->stopping && natsSubscription_IsValid(self->requests)) {
        g_autoptr(natsMsg) message = nullptr;
        natsSubscription_NextMsg(&message, self->requests, 200);
        const char *asker = message ? natsMsg_GetReply(message) : nullptr;
        if (!asker)
            continue;
        bool is_busy = g_thread_pool_unprocessed(self->pool) >= QUERIES_WAITING;
        natsConnection_PublishString(self->link->connection, asker,
                                     is_busy ? "{\"end\":\"it has too many queries\"}\n" : "{}\n");
        if (!is_busy)
            g_thread_pool_push(self->pool, g_steal_pointer(&message), nullptr);
    }
    return nullptr;
}

VigilError *answerer_start(Link *link, const VigilNodeSettings *settings, Answerer **result) {
    g_autofree char *subject = prefixed(NODE_SUBJECT, settings->name);
    natsSubscription *requests = nullptr;
    VIGIL_TRY(nats_error(natsConnection_SubscribeSync(&requests, link->connection, subject)));
    Answerer *self = *result = g_new(Answerer, 1);
    *self = (Answerer){link, settings, requests};
    self->pool = g_thread_pool_new(handle, self, QUERIES_AT_ONCE, false, nullptr);
    self->listener = g_thread_new("vigil-queries", listen_for_requests, self);
    return nullptr;
}

void answerer_use(Answerer *self, VigilFunctions *functions) {
    self->functions = functions;
}

void answerer_stop(Answerer *self) {
    if (!self)
        return;
    self->stopping = true;
    g_thread_join(self->listener);
    g_thread_pool_free(self->pool, false, true);
    natsSubscription_Destroy(self->requests);
    g_free(self);
}
