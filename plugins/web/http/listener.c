#include "listener.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

enum {
    MAX_CONNECTIONS = 256,
    MAX_PEER_CONNECTIONS = 64,
    SILENT_SECONDS = 30,
};

#define SOCKET_KEY "vigil-socket"

struct Listener {
    GSocketService *service;
    GTlsCertificate *certificate;
    SoupServer *server;
    GHashTable *open; /* socket -> peer's name; closed ones stay until the next count */
    unsigned port;
};

VigilError *listener_parse(const char *text, GInetSocketAddress **address) {
    const char *colon = strrchr(text, ':');
    g_autofree char *host = colon ? g_strndup(text, colon - text) : g_strdup("");
    g_strstrip(g_strdelimit(host, "[]", ' '));
    bool is_local = !*host || g_ascii_strcasecmp(host, "localhost") == 0;
    g_autoptr(GInetAddress) inet = g_inet_address_new_from_string(is_local ? "127.0.0.1" : host);
    guint64 port;
    if (!inet ||
        !g_ascii_string_to_unsigned(colon ? colon + 1 : text, 10, 0, 65535, &port, nullptr))
        return vigil_error_new("'%s' is not [ADDRESS:]PORT; write 8080, or 0.0.0.0:8080 to let "
                               "other machines in",
                               text);
    *address = G_INET_SOCKET_ADDRESS(g_inet_socket_address_new(inet, port));
    return nullptr;
}

char *peer_name(GSocketAddress *remote) {
    GInetAddress *address = g_inet_socket_address_get_address(G_INET_SOCKET_ADDRESS(remote));
    const guint8 *bytes = g_inet_address_to_bytes(address);
    if (g_inet_address_get_family(address) == G_SOCKET_FAMILY_IPV6)
        return g_base64_encode(bytes, 8);
    return g_inet_address_to_string(address);
}

/* A proxy on this machine speaks for many clients, so only the total limits it. */
static bool has_room(Listener *self, const char *peer, bool is_local) {
    GHashTableIter each;
    void *socket, *other;
    int of_peer = 0;
    for (g_hash_table_iter_init(&each, self->open);
         g_hash_table_iter_next(&each, &socket, &other);) {
        if (g_socket_is_closed(socket))
            g_hash_table_iter_remove(&each);
        else
            of_peer += strcmp(peer, other) == 0;
    }
    return g_hash_table_size(self->open) < MAX_CONNECTIONS &&
           (is_local || of_peer < MAX_PEER_CONNECTIONS);
}

static gboolean on_connection(GSocketService *service, GSocketConnection *connection,
                              GObject *source, void *data) {
    Listener *self = data;
    GSocket *socket = g_socket_connection_get_socket(connection);
    g_autoptr(GSocketAddress) local = g_socket_get_local_address(socket, nullptr);
    g_autoptr(GSocketAddress) peer = g_socket_get_remote_address(socket, nullptr);
    if (!local || !peer)
        return TRUE;
    GInetAddress *inet = g_inet_socket_address_get_address(G_INET_SOCKET_ADDRESS(peer));
    g_autofree char *name = peer_name(peer);
    if (!has_room(self, name, g_inet_address_get_is_loopback(inet)))
        return TRUE;
    g_autoptr(GIOStream) stream =
        self->certificate
            ? g_tls_server_connection_new(G_IO_STREAM(connection), self->certificate, nullptr)
            : g_object_ref(G_IO_STREAM(connection));
    if (!stream)
        return TRUE;
    g_socket_set_timeout(socket, SILENT_SECONDS);
    g_socket_set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1, nullptr);
    g_hash_table_insert(self->open, g_object_ref(socket), g_steal_pointer(&name));
    /* Its address is all that a message can tell of a connection that libsoup did not accept. The
     * socket owns `peer`, so this is a copy. */
    g_autoptr(GSocketAddress) remote = g_inet_socket_address_new(inet, 0);
    g_object_set_data_full(G_OBJECT(remote), SOCKET_KEY, g_object_ref(socket), g_object_unref);
    soup_server_accept_iostream(self->server, stream, local, remote, nullptr);
    return TRUE;
}

void listener_hang_up(SoupServerMessage *message) {
    GSocketAddress *remote = soup_server_message_get_remote_address(message);
    if (remote)
        g_socket_shutdown(g_object_get_data(G_OBJECT(remote), SOCKET_KEY), TRUE, TRUE, nullptr);
}

VigilError *listener_start(GInetSocketAddress *address, GTlsCertificate *certificate,
                           SoupServer *server, Listener **listener) {
    g_autoptr(GSocketService) service = g_socket_service_new();
    g_autoptr(GSocketAddress) bound = nullptr;
    g_autoptr(GError) failure = nullptr;
    g_socket_listener_set_backlog(G_SOCKET_LISTENER(service), MAX_CONNECTIONS);
    if (!g_socket_listener_add_address(G_SOCKET_LISTENER(service), G_SOCKET_ADDRESS(address),
                                       G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, nullptr, &bound,
                                       &failure))
        return vigil_error_new("can't listen on port %u: %s",
                               g_inet_socket_address_get_port(address), failure->message);
    Listener *self = *listener = g_new(Listener, 1);
    *self = (Listener){
        .service = g_steal_pointer(&service),
        .certificate = certificate,
        .server = server,
        .open = g_hash_table_new_full(nullptr, nullptr, g_object_unref, g_free),
        .port = g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(bound)),
    };
    g_signal_connect(self->service, "incoming", G_CALLBACK(on_connection), self);
    return nullptr;
}

void listener_free(Listener *listener) {
    if (!listener)
        return;
    g_signal_handlers_disconnect_by_data(listener->service, listener);
    g_socket_service_stop(listener->service);
    g_socket_listener_close(G_SOCKET_LISTENER(listener->service));
    g_object_unref(listener->service);
    g_hash_table_unref(listener->open);
    g_free(listener);
}

unsigned listener_port(const Listener *listener) {
    return listener->port;
}
