/* A request to servers that this process runs on loopback. The input is a method and an address,
 * header lines, an empty line and a body; libsoup's own framing is added to it. */
#include "fuzz.h"

#include <gio/gio.h>
#include <stdio.h>
#include <vigil/archive.h>
#include <vigil/log.h>
#include <vigil/pipeline.h>

/* Wrong tokens shut a client out, so they get a server of their own. */
static const char yaml[] =
    "stages:\n"
    "  push: {listen: 0, cameras: gate}\n"
    "  serve: {listen: 0, token: the-right-token}\n"
    "  web: {from: push, listen: 0, archive: store, watchlists: list.csv, zones: zones.yaml}\n";
enum { UPLOADS, GUARDED, SITE, SERVERS };

static VigilRegistry *registry;
static VigilPipeline *pipeline;
static int ports[SERVERS], port_count;

static void note_port(VigilLogLevel level, const char *line, void *data) {
    if (strstr(line, "listening on http://127.0.0.1:") && port_count < SERVERS)
        ports[port_count++] = (int)g_ascii_strtoll(strrchr(line, ':') + 1, nullptr, 10);
}

static void fill_archive() {
    static const char sql[] =
        "CREATE TABLE visits (id TEXT, camera TEXT, time TIME, plate TEXT, readings TEXT,"
        "  zone TEXT, direction TEXT, box BOX, frame BLOB, crop BLOB);"
        "INSERT INTO visits VALUES ('v1', 'gate', '2027-01-02', 'AB12CDE', 'AB12CDE:0.9', 'drive',"
        "  'in', '[1,2,3,4]', to_blob('some bytes'), NULL);"
        "CREATE TABLE alerts (id TEXT, visit TEXT, camera TEXT, time TIME, plate TEXT, list TEXT);"
        "INSERT INTO alerts VALUES ('a1', 'v1', 'gate', '2027-01-02', 'AB12CDE', 'list')";
    VigilArchive *archive;
    must(vigil_archive_open("store", VIGIL_ARCHIVE_CREATE, &archive));
    VigilQuery query = {sql, .functions = vigil_registry_functions(registry)};
    must(vigil_archive_execute(archive, &query, nullptr, nullptr, nullptr));
    vigil_archive_close(archive);
}

static void stop_servers() {
    vigil_pipeline_free(pipeline);
    vigil_registry_free(registry);
}

static void start_servers() {
    VigilNode *config;
    must(vigil_registry_new(&registry));
    fill_archive();
    vigil_log_set_handler(note_port, nullptr);
    must(vigil_node_parse("fuzz", yaml, nullptr, &config));
    must(vigil_pipeline_new(registry, config, &(VigilSettings){.threads = 1}, &pipeline));
    must(vigil_pipeline_start(pipeline));
    g_assert_cmpint(port_count, ==, SERVERS);
    atexit(stop_servers);
}

/* Owned: all of the reply, or the start of a stream of events, which has no end. */
static GString *exchange(int port, const GString *request) {
    g_autoptr(GSocket) client =
        g_socket_new(G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, nullptr);
    g_autoptr(GSocketAddress) address = g_inet_socket_address_new_from_string("127.0.0.1", port);
    g_assert_true(g_socket_connect(client, address, nullptr, nullptr));
    g_assert_cmpint(g_socket_send(client, request->str, request->len, nullptr, nullptr), ==,
                    request->len);
    GString *reply = g_string_new(nullptr);
    char piece[4096];
    for (gssize count;
         !strstr(reply->str, "text/event-stream") &&
         (count = g_socket_receive(client, piece, sizeof piece, nullptr, nullptr)) > 0;)
        g_string_append_len(reply, piece, count);
    return reply;
}

static void check_reply(const char *reply) {
    if (g_str_has_prefix(reply, "HTTP/1.1 500"))
        g_error("bad input is the client's fault, but: %s", reply);
    const char *body = strstr(reply, "\r\n\r\n");
    if (body && body[4] && g_strstr_len(reply, body - reply, "Content-Type: application/json"))
        check_json(body);
}

void fuzz_web(const uint8_t *bytes, size_t length) {
    static const char list[] = "plate,note,valid until\nAB12CDE,wanted,2030-01-31\nVAN*,,\n";
    if (!pipeline)
        start_servers();
    write_file("list.csv", list, strlen(list));
    remove("zones.yaml");

    const uint8_t *gap = length ? memmem(bytes, length, "\n\n", 2) : nullptr;
    g_autofree char *head = gap ? g_strndup((const char *)bytes, gap - bytes) : nullptr;
    /* These would leave the server waiting for more. */
    if (!head || strchr(head, '\r') || strcasestr(head, "-length") ||
        strcasestr(head, "-encoding") || strcasestr(head, "connection"))
        return;
    size_t body_length = bytes + length - gap - 2;
    g_auto(GStrv) lines = g_strsplit(head, "\n", -1);
    g_autoptr(GString) request = g_string_new(lines[0]);
    /* An indented line continues the header above it, which must not be the length: libsoup 3.2
     * leaks the address of a request whose length it can't read, before Vigil sees it. */
    g_string_append_printf(request,
                           " HTTP/1.1\r\nContent-Length: %zu\r\nConnection: close\r\n"
                           "Host: localhost\r\n",
                           body_length);
    for (int i = 1; lines[0] && lines[i]; i++)
        g_string_append_printf(request, "%s\r\n", lines[i]);
    g_string_append_len(g_string_append(request, "\r\n"), (const char *)gap + 2,
                        (gssize)body_length);

    bool logs_in = strstr(head, "Authorization") || strstr(head, "Cookie");
    int server = logs_in ? GUARDED : strstr(head, "/push/") ? UPLOADS : SITE;
    g_autoptr(GString) reply = exchange(ports[server], request);
    check_reply(reply->str);
}
