#include "clustering/remote.h"

#include <dlfcn.h>

VigilError *remote_prepare(char **urls, const VigilClusterCalls **calls) {
    if (!*urls)
        *urls = g_strdup(g_getenv("NATS_URL"));
    if (!*urls)
        return vigil_error_new("name the cluster with --cluster URL or NATS_URL");
    g_autofree char *path = vigil_data_path("nats/nats.so");
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    *calls = module ? dlsym(module, "vigil_cluster") : nullptr;
    return *calls ? nullptr : vigil_error_new("a cluster needs the nats plugin: %s", dlerror());
}

int remote_open(Remote *remote, const char *urls) {
    g_autofree char *servers = g_strdup(urls);
    VigilError *error = remote_prepare(&servers, &remote->calls);
    if (!remote->calls)
        return cli_fail(error, EXIT_USAGE);
    return remote_status(remote, remote->calls->connect(servers, &remote->cluster));
}

void remote_clear(Remote *remote) {
    if (remote->cluster)
        remote->calls->close(remote->cluster);
}

static VigilError *begin(void *data, const VigilColumn *columns, int count) {
    const RowSink *sink = ((Remote *)data)->sink;
    return sink->begin(sink->data, columns, count);
}

static VigilError *pass_row(void *data, const VigilValue *row) {
    const RowSink *sink = ((Remote *)data)->sink;
    return sink->has_enough && *sink->has_enough ? nullptr : sink->row(sink->data, row);
}

static void node_failed(void *data, VigilError *error) {
    cli_fail(error, EXIT_FAILED);
    ((Remote *)data)->some_node_failed = true;
}

VigilClusterReceiver remote_receiver(Remote *remote, const RowSink *sink) {
    remote->sink = sink;
    return (VigilClusterReceiver){begin, pass_row, node_failed, remote};
}

int remote_status(const Remote *remote, VigilError *error) {
    if (error)
        return cli_fail(error, EXIT_FAILED);
    return remote->some_node_failed ? EXIT_FAILED : EXIT_DONE;
}

int remote_ask(Remote *remote, const char *sql, const RowSink *sink) {
    VigilClusterReceiver receiver = remote_receiver(remote, sink);
    return remote_status(remote, remote->calls->query(remote->cluster, sql, &receiver));
}
