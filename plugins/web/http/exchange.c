#include "exchange.h"

#include <vigil/log.h>

#include "listener.h"

constexpr int HANDLER_THREADS = 8;
#define EXCHANGE_KEY "vigil-exchange"

/* It belongs to its message, of which a job on the pool holds a reference. */
typedef struct {
    Request request;
    Exchanges *all;
    const Route *route;
    VigilError *error;
    bool replying, gone;
    GString *piece;
} Exchange;

static void free_exchange(void *data) {
    Exchange *self = data;
    Request *request = &self->request;
    if (request->producer.free)
        request->producer.free(request->producer.data);
    g_ptr_array_unref(request->arguments);
    g_clear_pointer(&request->query, g_hash_table_unref);
    g_string_free(request->body, TRUE);
    json_decref(request->json);
    g_bytes_unref(request->content);
    vigil_error_free(self->error);
    g_string_free(self->piece, TRUE);
    g_free(self);
}

static bool fits(const char *pattern, const char *path, GPtrArray *arguments) {
    g_ptr_array_set_size(arguments, 0);
    for (; *pattern; pattern++) {
        if (*pattern != '*') {
            if (*pattern != *path++)
                return false;
            continue;
        }
        const char *end = path + strcspn(path, "/");
        char *argument = end > path ? g_uri_unescape_segment(path, end, nullptr) : nullptr;
        if (!argument)
            return false;
        g_ptr_array_add(arguments, argument);
        path = end;
    }
    return !*path;
}

static VigilError *find_route(Exchange *self) {
    Request *request = &self->request;
    const char *path = g_uri_get_path(soup_server_message_get_uri(request->message));
    const char *method = soup_server_message_get_method(request->message);
    g_autoptr(GString) allowed = g_string_new(nullptr);
    for (const Route *route = self->all->routes; route->path; route++) {
        if (!fits(route->path, path, request->arguments))
            continue;
        if (strcmp(route->method, method == SOUP_METHOD_HEAD ? "GET" : method) == 0) {
            self->route = route;
            return nullptr;
        }
        g_string_append_printf(allowed, "%s%s", allowed->len ? ", " : "", route->method);
    }
    if (!allowed->len)
        return request_fail(request, SOUP_STATUS_NOT_FOUND, vigil_error_new("no such address"));
    reply_header(request, "Allow", allowed->str);
    return request_fail(request, SOUP_STATUS_METHOD_NOT_ALLOWED,
                        vigil_error_new("this address takes %s", allowed->str));
}

static VigilError *check_size(Exchange *self, goffset size) {
    if (size <= (goffset)self->route->body_kib << 10)
        return nullptr;
    return request_fail(
        &self->request, SOUP_STATUS_REQUEST_ENTITY_TOO_LARGE,
        vigil_error_new("the body is larger than the limit of %d KiB", self->route->body_kib));
}

static VigilError *admit(Exchange *self) {
    Request *request = &self->request;
    VIGIL_TRY(find_route(self));
    VIGIL_TRY(access_check(self->all->access, request, !self->route->public));
    return check_size(self, soup_message_headers_get_content_length(
                                soup_server_message_get_request_headers(request->message)));
}

static void begin_reply(Exchange *self) {
    Request *request = &self->request;
    SoupMessageBody *body = soup_server_message_get_response_body(request->message);
    SoupMessageHeaders *headers = soup_server_message_get_response_headers(request->message);
    self->replying = true;
    /* Blobs serve their own ranges. libsoup would cut any other reply into as many as are asked. */
    soup_message_headers_remove(soup_server_message_get_request_headers(request->message), "Range");
    if (self->error) {
        request->status = request->status >= 400 ? request->status : SOUP_STATUS_BAD_REQUEST;
        soup_message_headers_remove(headers, "ETag");
        reply_header(request, "Cache-Control", "no-store");
        reply_json(request, json_pack("{ss}", "error", vigil_error_message(self->error)));
    }
    soup_server_message_set_status(request->message,
                                   request->status ? request->status : SOUP_STATUS_OK, nullptr);
    if (request->content) {
        soup_message_headers_set_content_length(headers,
                                                (goffset)g_bytes_get_size(request->content));
        if (g_bytes_get_size(request->content))
            soup_message_body_append_bytes(body, request->content);
    } else if (request->producer.next) {
        soup_message_body_set_accumulate(body, FALSE);
        if (!soup_message_headers_get_one(headers, "Content-Length"))
            soup_message_headers_set_encoding(headers, SOUP_ENCODING_CHUNKED);
    }
}

static void on_headers(SoupServerMessage *message, Exchange *self) {
    Request *request = &self->request;
    reply_header(request, "Content-Security-Policy",
                 "default-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action 'self'; "
                 "frame-ancestors 'none'");
    reply_header(request, "Cross-Origin-Resource-Policy", "same-origin");
    reply_header(request, "X-Content-Type-Options", "nosniff");
    reply_header(request, "Referrer-Policy", "same-origin");
    reply_header(request, "Cache-Control", "no-store");
    /* libsoup ends a connection that it did not accept after one reply, but does not say so. */
    reply_header(request, "Connection", "close");
    soup_message_body_set_accumulate(soup_server_message_get_request_body(message), FALSE);
    if (soup_server_message_get_status(message)) /* libsoup itself has refused it */
        return;
    self->error = admit(self);
    if (self->error)
        begin_reply(self);
}

static void on_chunk(SoupServerMessage *message, GBytes *chunk, Exchange *self) {
    if (self->error || !self->route)
        return;
    gsize length;
    const char *bytes = g_bytes_get_data(chunk, &length);
    self->error = check_size(self, (goffset)(self->request.body->len + length));
    if (self->error)
        begin_reply(self);
    else
        g_string_append_len(self->request.body, bytes, (gssize)length);
}

static void send_piece(Exchange *self) {
    SoupMessageBody *body = soup_server_message_get_response_body(self->request.message);
    if (self->error) {
        /* The status has gone out, so only a cut connection can say that the rest is missing. */
        vigil_log(VIGIL_LOG_WARNING, "a download failed: %s", vigil_error_message(self->error));
        listener_hang_up(self->request.message);
    }
    if (self->piece->len && !self->error)
        soup_message_body_append(body, SOUP_MEMORY_COPY, self->piece->str, self->piece->len);
    else
        soup_message_body_complete(body);
}

static gboolean resume(void *data) {
    Exchange *self = data;
    Request *request = &self->request;
    if (!self->gone) {
        if (!self->replying)
            begin_reply(self);
        if (request->producer.next && !request->content)
            send_piece(self);
        soup_server_message_unpause(request->message);
    }
    g_object_unref(request->message);
    return G_SOURCE_REMOVE;
}

/* On the pool: runs the handler, or makes the next piece of its reply. */
static void work(void *data, void *unused) {
    Exchange *self = data;
    Request *request = &self->request;
    if (!self->replying)
        self->error = self->route->handle(request);
    if (!self->error && request->producer.next)
        self->error = request_fail(
            request, SOUP_STATUS_INTERNAL_SERVER_ERROR,
            request->producer.next(request->producer.data, g_string_truncate(self->piece, 0)));
    exchanges_defer(self->all, resume, self, nullptr);
}

static void hand_over(Exchange *self) {
    if (!self->all->pool)
        return;
    soup_server_message_pause(g_object_ref(self->request.message));
    g_thread_pool_push(self->all->pool, self, nullptr);
}

static void on_piece_written(SoupServerMessage *message, Exchange *self) {
    if (self->request.producer.next && !self->error && self->piece->len)
        hand_over(self);
}

static void on_end(SoupServerMessage *message, Exchange *self) {
    self->gone = true;
}

static void on_request(SoupServer *soup, SoupServerMessage *message, const char *path,
                       GHashTable *query, void *data) {
    Exchange *self = g_object_get_data(G_OBJECT(message), EXCHANGE_KEY);
    self->request.query = query ? g_hash_table_ref(query) : nullptr;
    if (self->route->handle)
        hand_over(self);
    else
        subscribers_add(&self->all->subscribers, message);
}

static void on_start(SoupServer *soup, SoupServerMessage *message, Exchanges *all) {
    Exchange *self = g_new(Exchange, 1);
    *self = (Exchange){
        .request = {all->site, message, g_ptr_array_new_with_free_func(g_free),
                    .body = g_string_new(nullptr)},
        .all = all,
        .piece = g_string_new(nullptr),
    };
    g_object_set_data_full(G_OBJECT(message), EXCHANGE_KEY, self, free_exchange);
    g_signal_connect(message, "got-headers", G_CALLBACK(on_headers), self);
    g_signal_connect(message, "got-chunk", G_CALLBACK(on_chunk), self);
    g_signal_connect(message, "wrote-chunk", G_CALLBACK(on_piece_written), self);
    g_signal_connect(message, "finished", G_CALLBACK(on_end), self);
    g_signal_connect(message, "disconnected", G_CALLBACK(on_end), self);
}

void exchanges_start(Exchanges *exchanges, SoupServer *soup) {
    exchanges->pool = g_thread_pool_new(work, nullptr, HANDLER_THREADS, FALSE, nullptr);
    g_signal_connect(soup, "request-started", G_CALLBACK(on_start), exchanges);
    soup_server_add_handler(soup, nullptr, on_request, nullptr, nullptr);
}

void exchanges_stop(Exchanges *exchanges) {
    g_thread_pool_free(g_steal_pointer(&exchanges->pool), FALSE, TRUE);
}

void exchanges_defer(Exchanges *exchanges, GSourceFunc function, void *data,
                     GDestroyNotify release) {
    g_autoptr(GSource) source = g_idle_source_new();
    g_source_set_priority(source, G_PRIORITY_DEFAULT);
    g_source_set_callback(source, function, data, release);
    g_source_attach(source, exchanges->context);
}
