/* The asker's side of a query: one request to each node, and lines of JSON back. See answer.c. */
#include "roster.h"
#include "wire.h"

#include <string.h>

/* A node confirms a request at once, and then has until its query's deadline between messages. */
constexpr int64_t FIRST_WORD = 5 * G_USEC_PER_SEC;
constexpr int64_t NEXT_WORD = (int64_t)(QUERY_SECONDS + 5) * G_USEC_PER_SEC;

/* The exchange with one node. */
typedef struct {
    const char *node;
    bool is_optional; /* it had no archive when last heard, so its silence hides nothing */
    int64_t deadline; /* 0 once it is over */
    GString *received;
    json_t *columns;
} Exchange;

typedef struct {
    Link *link;
    GArray *exchanges;
    guint open;
    const VigilClusterReceiver *to;
    VigilBlobReceiver receive; /* gets `to->data` too */
    json_t *columns;           /* those that `to` was last given */
    VigilColumn *described;
} Asking;

static void end(Asking *asking, Exchange *exchange, const char *failure) {
    exchange->deadline = 0;
    asking->open--;
    if (failure)
        asking->to->failed(asking->to->data,
                           vigil_error_new("node %s: %s", exchange->node, failure));
}

static VigilError *use_columns(Asking *asking, json_t *columns) {
    if (json_equal(asking->columns, columns))
        return nullptr;
    json_decref(asking->columns);
    g_free(asking->described);
    size_t count = json_array_size(columns);
    asking->columns = json_incref(columns);
    asking->described = g_new0(VigilColumn, count + 1);
    for (size_t i = 0; i < count; i++) {
        int type;
        if (json_unpack(json_array_get(columns, i), "[is]", &type, &asking->described[i].name) != 0)
            return vigil_error_new("a node's answer is malformed");
        asking->described[i].type = type;
    }
    asking->described[count] = (VigilColumn){"node", VIGIL_TYPE_TEXT};
    return asking->to->begin(asking->to->data, asking->described, (int)count + 1);
}

static VigilError *pass_row(Asking *asking, const Exchange *exchange, const json_t *values) {
    size_t count = json_array_size(values);
    if (!exchange->columns || count != json_array_size(exchange->columns))
        return vigil_error_new("a node's answer is malformed");
    VIGIL_TRY(use_columns(asking, exchange->columns));
    g_autofree VigilValue *row = g_new(VigilValue, count + 1);
    for (size_t i = 0; i < count; i++) {
        const json_t *typed = json_array_get(values, i);
        VIGIL_TRY(unwire_value(json_array_get(typed, 1),
                               json_integer_value(json_array_get(typed, 0)), &row[i]));
    }
    row[count] = (VigilValue){VIGIL_TYPE_TEXT, .text = exchange->node};
    return asking->to->row(asking->to->data, row);
}

static VigilError *handle_line(Asking *asking, Exchange *exchange, const json_t *line) {
    const char *outcome = text_at(line, "end"), *encoded = text_at(line, "bytes");
    json_t *columns = json_object_get(line, "columns"), *row = json_object_get(line, "row");
    if (!line || outcome) {
        end(asking, exchange, !line ? "its answer is malformed" : *outcome ? outcome : nullptr);
    } else if (asking->receive && encoded) {
        gsize length;
        g_autofree guchar *bytes = g_base64_decode(encoded, &length);
        return asking->receive(asking->to->data, bytes, length);
    } else if (!asking->receive && columns && !exchange->columns) {
        exchange->columns = json_incref(columns);
        return asking->columns ? nullptr : use_columns(asking, columns);
    } else if (row) {
        return pass_row(asking, exchange, row);
    }
    return nullptr;
}

static VigilError *handle_message(Asking *asking, natsMsg *message) {
    guint64 index = g_ascii_strtoull(strrchr(natsMsg_GetSubject(message), '.') + 1, nullptr, 10);
    Exchange *exchange = index < asking->exchanges->len
                             ? &g_array_index(asking->exchanges, Exchange, index)
                             : nullptr;
    if (!exchange || !exchange->deadline)
        return nullptr;
    if (natsMsg_IsNoResponders(message)) {
        exchange->deadline = 1;
        return nullptr;
    }
    GString *received = g_string_append_len(exchange->received, natsMsg_GetData(message),
                                            natsMsg_GetDataLength(message));
    const char *start = received->str;
    for (const char *stop; exchange->deadline && (stop = strchr(start, '\n')); start = stop + 1) {
        json_auto_t *line = json_loadb(start, stop - start, 0, nullptr);
        VIGIL_TRY(handle_line(asking, exchange, line));
    }
    g_string_erase(received, 0, start - received->str);
    if (exchange->deadline)
        exchange->deadline = g_get_monotonic_time() + NEXT_WORD;
    if (natsMsg_GetReply(message))
        natsConnection_PublishString(asking->link->connection, natsMsg_GetReply(message), "");
    return nullptr;
}

static void end_the_silent(Asking *asking) {
    for (guint i = 0; i < asking->exchanges->len; i++) {
        Exchange *exchange = &g_array_index(asking->exchanges, Exchange, i);
        if (exchange->deadline && exchange->deadline < g_get_monotonic_time())
            end(asking, exchange,
                exchange->is_optional
                    ? nullptr
                    : "no answer; if it is gone for good, use `vigil cluster forget`");
    }
}

static VigilError *converse(Asking *asking, const json_t *request) {
    natsConnection *connection = asking->link->connection;
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *inboxes = g_strconcat("_INBOX.", unique, ".*", nullptr);
    g_autofree char *text = json_dumps(request, JSON_COMPACT);
    g_autoptr(natsSubscription) answers = nullptr;
    VIGIL_TRY(nats_error(natsConnection_SubscribeSync(&answers, connection, inboxes)));
    for (guint i = 0; i < asking->exchanges->len; i++) {
        g_autofree char *subject =
            prefixed(NODE_SUBJECT, g_array_index(asking->exchanges, Exchange, i).node);
        g_autofree char *inbox = g_strdup_printf("_INBOX.%s.%u", unique, i);
        VIGIL_TRY(
            nats_error(natsConnection_PublishRequestString(connection, subject, inbox, text)));
    }
    for (asking->open = asking->exchanges->len; asking->open;) {
        g_autoptr(natsMsg) message = nullptr;
        natsStatus status = natsSubscription_NextMsg(&message, answers, 100);
        if (message)
            VIGIL_TRY(handle_message(asking, message));
        else if (status == NATS_TIMEOUT || status == NATS_NO_RESPONDERS)
            end_the_silent(asking);
        else
            return nats_error(status);
    }
    natsConnection_FlushTimeout(connection, WAIT_MS); /* the last receipts */
    return nullptr;
}

static void clear_exchange(void *data) {
    Exchange *exchange = data;
    g_string_free(exchange->received, true);
    json_decref(exchange->columns);
}

/* Takes `request`. `nodes` maps names to what they say of themselves. */
static VigilError *ask(Asking *asking, json_t *nodes, json_t *request) {
    g_autoptr(GArray) exchanges = asking->exchanges = g_array_new(false, false, sizeof(Exchange));
    g_array_set_clear_func(exchanges, clear_exchange);
    const char *name;
    json_t *record;
    json_object_foreach(nodes, name, record) {
        Exchange exchange = {name, json_is_false(json_object_get(record, "archive")),
                             g_get_monotonic_time() + FIRST_WORD, g_string_new(nullptr)};
        g_array_append_val(exchanges, exchange);
    }
    VigilError *error = converse(asking, request);
    json_decref(request);
    json_decref(asking->columns);
    g_free(asking->described);
    return error;
}

VigilError *ask_nodes(Link *link, const char *sql, const VigilClusterReceiver *to) {
    json_auto_t *nodes = nullptr;
    VIGIL_TRY(load_roster(link, &nodes));
    if (!json_object_size(nodes))
        return vigil_error_new("no node has joined this cluster");
    return ask(&(Asking){link, .to = to}, nodes, json_pack("{so}", "sql", wire_text(sql)));
}

typedef struct {
    VigilBlobReceiver receive;
    void *data;
    VigilError *failure;
} Fetch;

static VigilError *pass_bytes(void *data, const uint8_t *bytes, size_t length) {
    const Fetch *fetch = data;
    return fetch->receive(fetch->data, bytes, length);
}

static void keep_failure(void *data, VigilError *error) {
    ((Fetch *)data)->failure = error;
}

VigilError *fetch_blob(Link *link, const char *node, const char *reference,
                       VigilBlobReceiver receive, void *data) {
    json_auto_t *nodes = json_pack("{s{}}", node);
    if (!nodes)
        return vigil_error_new("no node '%s'", node);
    Fetch fetch = {receive, data};
    Asking asking = {link, .to = &(VigilClusterReceiver){.failed = keep_failure, .data = &fetch},
                     .receive = pass_bytes};
    VIGIL_TRY(ask(&asking, nodes, json_pack("{so}", "blob", wire_text(reference))));
    return fetch.failure;
}
