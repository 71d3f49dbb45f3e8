#include "subscribers.h"

#include "listener.h"

enum {
    MAX_UNSENT_BYTES = 1 << 20,
    HEARTBEAT_SECONDS = 5, /* only so does either end find out that the other has gone */
};

typedef struct {
    Subscribers *all;
    SoupServerMessage *message;
    size_t unsent;
} Client;

static void send_to(Client *client, GBytes *event) {
    if (client->unsent > MAX_UNSENT_BYTES) {
        listener_hang_up(client->message);
        return;
    }
    client->unsent += g_bytes_get_size(event);
    soup_message_body_append_bytes(soup_server_message_get_response_body(client->message), event);
    soup_server_message_unpause(client->message);
}

void subscribers_send(Subscribers *subscribers, GBytes *event) {
    for (GList *each = subscribers->clients; each; each = each->next)
        send_to(each->data, event);
}

static gboolean beat(void *subscribers) {
    static const char text[] = "event: heartbeat\ndata: {}\n\n"; /* a page can't see a comment */
    g_autoptr(GBytes) event = g_bytes_new_static(text, sizeof text - 1);
    subscribers_send(subscribers, event);
    return G_SOURCE_CONTINUE;
}

static void on_written(SoupServerMessage *message, guint length, Client *client) {
    client->unsent -= MIN(length, client->unsent);
}

static void remove_client(Client *client) {
    Subscribers *all = client->all;
    all->clients = g_list_remove(all->clients, client);
    if (g_atomic_int_dec_and_test(&all->count)) {
        g_source_destroy(all->heartbeat);
        g_clear_pointer(&all->heartbeat, g_source_unref);
    }
    g_signal_handlers_disconnect_by_data(client->message, client);
    g_object_unref(client->message);
    g_free(client);
}

void subscribers_add(Subscribers *subscribers, SoupServerMessage *message) {
    Client *client = g_new(Client, 1);
    *client = (Client){subscribers, g_object_ref(message)};
    subscribers->clients = g_list_prepend(subscribers->clients, client);
    if (g_atomic_int_add(&subscribers->count, 1) == 0) {
        subscribers->heartbeat = g_timeout_source_new_seconds(HEARTBEAT_SECONDS);
        g_source_set_callback(subscribers->heartbeat, beat, subscribers, nullptr);
        g_source_attach(subscribers->heartbeat, g_main_context_get_thread_default());
    }
    g_signal_connect(message, "wrote-body-data", G_CALLBACK(on_written), client);
    g_signal_connect_swapped(message, "finished", G_CALLBACK(remove_client), client);
    g_signal_connect_swapped(message, "disconnected", G_CALLBACK(remove_client), client);

    SoupMessageHeaders *headers = soup_server_message_get_response_headers(message);
    soup_message_headers_set_encoding(headers, SOUP_ENCODING_CHUNKED);
    soup_message_headers_replace(headers, "Content-Type", "text/event-stream");
    soup_message_headers_replace(headers, "X-Accel-Buffering", "no");
    soup_server_message_set_status(message, SOUP_STATUS_OK, nullptr);
    SoupMessageBody *body = soup_server_message_get_response_body(message);
    soup_message_body_set_accumulate(body, FALSE);
    static const char opening[] = "retry: 2000\n\n";
    soup_message_body_append(body, SOUP_MEMORY_STATIC, opening, sizeof opening - 1);
}

void subscribers_clear(Subscribers *subscribers) {
    while (subscribers->clients)
        remove_client(subscribers->clients->data);
}
