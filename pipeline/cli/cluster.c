/* vigil cluster: changes and inspects a cluster from any machine. */
#include "clustering/remote.h"
#include "querying/printer.h"

#include <stdio.h>
#include <string.h>

static char *urls, *role, *key;
static GStrv plugins;
static Printer printer;

static const GOptionEntry options[] = {
    CLUSTER_OPTION(urls),
    {"role", 0, 0, G_OPTION_ARG_FILENAME, &role, "push: the nodes that it is for (default: worker)",
     "NAME"},
    {"plugin", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &plugins, "push: a plugin; may be repeated",
     "FILE"},
    {"key", 0, 0, G_OPTION_ARG_FILENAME, &key, "push: sign with this Ed25519 private key", "FILE"},
    PRINTER_OPTIONS(printer),
    {},
};

static VigilError *push(const Remote *remote, char **arguments, const VigilClusterReceiver *to) {
    VigilPush release = {role ? role : "worker", arguments[0], (const char *const *)arguments + 1,
                         (const char *const *)plugins, key};
    return remote->calls->push(remote->cluster, &release, to);
}

static VigilError *status(const Remote *remote, char **arguments, const VigilClusterReceiver *to) {
    VIGIL_TRY(remote->calls->nodes(remote->cluster, to));
    return remote->calls->cameras(remote->cluster, to);
}

static VigilError *write_piece(void *unused, const uint8_t *bytes, size_t length) {
    return fwrite(bytes, 1, length, stdout) == length
               ? nullptr
               : vigil_error_new("can't write to standard output");
}

static VigilError *cat(const Remote *remote, char **arguments, const VigilClusterReceiver *to) {
    return remote->calls->fetch(remote->cluster, arguments[0], arguments[1], write_piece, nullptr);
}

static VigilError *forget(const Remote *remote, char **arguments, const VigilClusterReceiver *to) {
    return remote->calls->forget(remote->cluster, arguments[0]);
}

static const struct {
    const char *name;
    guint least, most; /* arguments */
    VigilError *(*run)(const Remote *remote, char **arguments, const VigilClusterReceiver *to);
} actions[] = {{"push", 1, G_MAXUINT, push},
               {"status", 0, 0, status},
               {"cat", 2, 2, cat},
               {"forget", 1, 1, forget}};

static int run(const Command *self, int argc, char **argv) {
    g_auto(GStrv) arguments = cli_parse(self, options, nullptr, argc, argv, 1, -1);
    if (!arguments)
        return EXIT_USAGE;
    guint count = g_strv_length(arguments) - 1;
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++) {
        if (strcmp(actions[i].name, arguments[0]) != 0 || count < actions[i].least ||
            count > actions[i].most)
            continue;
        g_auto(Remote) remote = {};
        int opened = remote_open(&remote, urls);
        if (opened != EXIT_DONE)
            return opened;
        RowSink sink = printer_sink(&printer);
        VigilClusterReceiver receiver = remote_receiver(&remote, &sink);
        VigilError *error = actions[i].run(&remote, arguments + 1, &receiver);
        printer_finish(&printer);
        return remote_status(&remote, error);
    }
    return cli_fail(vigil_error_new("usage: vigil cluster %s", self->arguments), EXIT_USAGE);
}

const Command command_cluster = {
    .name = "cluster",
    .arguments = "push CONFIG [FILE...] | status | cat NODE REFERENCE | forget NODE",
    .summary = "Push a config to a cluster, or see how it is doing",
    .examples =
        "  vigil cluster push --cluster nats://localhost worker.yaml wanted.csv\n"
        "  vigil cluster push worker.yaml wanted.csv --plugin build/mine.so --key city.key\n"
        "  vigil cluster status\n"
        "  vigil cluster cat node-2 blob:0123456789abcdef0123456789abcdef >car.jpg\n",
    .run = run,
};
