#include "server.h"

#include "exchange.h"
#include "listener.h"

constexpr int MIN_TOKEN_LENGTH = 8;

struct Server {
    Exchanges exchanges;
    SoupServer *soup;
    GTlsCertificate *certificate;
    Listener *listener;
    GThread *thread;
    int stopping; /* atomic */
};

/* `*certificate` is owned, and nullptr if none is asked for. */
static VigilError *load_certificate(const Endpoint *endpoint, GTlsCertificate **certificate) {
    const char *file = endpoint->tls_certificate, *key = endpoint->tls_key;
    if (!file)
        return key ? vigil_error_new("tls_key needs tls_certificate") : nullptr;
    if (!g_tls_backend_supports_tls(g_tls_backend_get_default()))
        return vigil_error_new("TLS needs the package glib-networking");
    g_autoptr(GError) failure = nullptr;
    *certificate = g_tls_certificate_new_from_files(file, key ? key : file, &failure);
    return failure ? vigil_error_new("%s: %s", file, failure->message) : nullptr;
}

VigilError *endpoint_check(const Endpoint *endpoint, VigilStage *stage) {
    g_autoptr(GInetSocketAddress) address = nullptr;
    VIGIL_TRY(vigil_stage_blame(stage, "listen", listener_parse(endpoint->listen, &address)));
    const char *token = endpoint->token;
    if (token && (strlen(token) < MIN_TOKEN_LENGTH ||
                  !g_regex_match_simple("^[!-~]([ -~]*[!-~])?\\z", token, G_REGEX_RAW, 0)))
        return vigil_stage_blame(
            stage, "token",
            vigil_error_new("a token is at least %d plain ASCII characters", MIN_TOKEN_LENGTH));
    g_autoptr(GTlsCertificate) certificate = nullptr;
    return vigil_stage_blame(stage, "tls_certificate", load_certificate(endpoint, &certificate));
}

static void announce(const Server *self, const char *purpose, GInetAddress *address,
                     const char *token_file) {
    g_autofree char *host = g_inet_address_get_is_any(address) ? g_strdup(g_get_host_name())
                                                               : g_inet_address_to_string(address);
    g_autofree char *url =
        g_uri_join(G_URI_FLAGS_NONE, self->certificate ? "https" : "http", nullptr, host,
                   (int)listener_port(self->listener), "/", nullptr, nullptr);
    vigil_log(VIGIL_LOG_INFO, "%s: listening on %s", purpose, url);
    if (token_file)
        vigil_log(VIGIL_LOG_INFO, "%s: it asks for the token in %s", purpose, token_file);
}

static VigilError *open_endpoint(Server *self, const Endpoint *endpoint, const char *purpose) {
    g_autoptr(GInetSocketAddress) address = nullptr;
    VIGIL_TRY(listener_parse(endpoint->listen, &address));
    VIGIL_TRY(load_certificate(endpoint, &self->certificate));
    GInetAddress *inet = g_inet_socket_address_get_address(address);
    bool on_loopback = g_inet_address_get_is_loopback(inet);
    g_autofree char *token = g_strdup(endpoint->token);
    g_autofree char *token_file = nullptr;
    if (!token && !on_loopback)
        VIGIL_TRY(access_stored_token(purpose, &token, &token_file));
    VIGIL_TRY(listener_start(address, self->certificate, self->soup, &self->listener));
    self->exchanges.access =
        access_new(token, on_loopback, self->certificate != nullptr, listener_port(self->listener));
    announce(self, purpose, inet, token_file);
    return nullptr;
}

static void *serve(void *data) {
    Server *self = data;
    g_main_context_push_thread_default(self->exchanges.context);
    while (!g_atomic_int_get(&self->stopping))
        g_main_context_iteration(self->exchanges.context, TRUE);
    g_main_context_pop_thread_default(self->exchanges.context);
    return nullptr;
}

VigilError *server_start(const Endpoint *endpoint, const char *purpose, const Route *routes,
                         void *site, Server **server) {
    Server *self = *server = g_new0(Server, 1);
    self->exchanges = (Exchanges){routes, site, .context = g_main_context_new()};
    g_main_context_push_thread_default(self->exchanges.context);
    self->soup = soup_server_new("raw-paths", TRUE, nullptr);
    exchanges_start(&self->exchanges, self->soup);
    VigilError *error = open_endpoint(self, endpoint, purpose);
    g_main_context_pop_thread_default(self->exchanges.context);
    if (error)
        g_clear_pointer(server, server_free);
    else
        self->thread = g_thread_new(purpose, serve, self);
    return error;
}

static void drain(GMainContext *context) {
    enum { MAX_ROUNDS = 100 }; /* a client that keeps sending must not keep the process */
    for (int round = 0; round < MAX_ROUNDS && g_main_context_iteration(context, FALSE); round++)
        continue;
}

void server_free(Server *server) {
    if (!server)
        return;
    GMainContext *context = server->exchanges.context;
    g_atomic_int_set(&server->stopping, true);
    g_main_context_wakeup(context);
    if (server->thread)
        g_thread_join(server->thread);
    g_main_context_push_thread_default(context);
    listener_free(server->listener);
    exchanges_stop(&server->exchanges);
    drain(context); /* the last events and replies go out */
    subscribers_clear(&server->exchanges.subscribers);
    soup_server_disconnect(server->soup);
    drain(context);
    g_object_unref(server->soup);
    g_main_context_pop_thread_default(context);
    g_main_context_unref(context);
    access_free(server->exchanges.access);
    g_clear_object(&server->certificate);
    g_free(server);
}

typedef struct {
    Subscribers *subscribers;
    GBytes *bytes;
} Event;

static gboolean send_event(void *data) {
    const Event *event = data;
    subscribers_send(event->subscribers, event->bytes);
    return G_SOURCE_REMOVE;
}

static void free_event(void *data) {
    g_bytes_unref(((Event *)data)->bytes);
    g_free(data);
}

bool server_has_subscribers(Server *server) {
    return g_atomic_int_get(&server->exchanges.subscribers.count) > 0;
}

void server_publish(Server *server, const char *kind, const json_t *data) {
    if (!server_has_subscribers(server))
        return;
    g_autofree char *json = json_dumps(data, JSON_COMPACT | JSON_REAL_PRECISION(15));
    char *text = g_strdup_printf("event: %s\ndata: %s\n\n", kind, json);
    const Event event = {&server->exchanges.subscribers, g_bytes_new_take(text, strlen(text))};
    exchanges_defer(&server->exchanges, send_event, g_memdup2(&event, sizeof event), free_event);
}
