/* vigil node: runs what is pushed to a cluster, on its share of the cameras. */
#include "clustering/remote.h"
#include "running/signals.h"

static char *urls, *name, *role, *folder, *archive, *trust;
static GStrv plugin_dirs;
static int threads;

static const GOptionEntry options[] = {
    CLUSTER_OPTION(urls),
    {"name", 0, 0, G_OPTION_ARG_FILENAME, &name, "Unique in the cluster (default: the host name)",
     "NAME"},
    {"role", 0, 0, G_OPTION_ARG_FILENAME, &role, "Whose pushes to run (default: worker)", "NAME"},
    {"trust", 0, 0, G_OPTION_ARG_FILENAME, &trust,
     "Run only pushes that this public key signed; plugins and `exec` need it", "FILE"},
    {"archive", 0, 0, G_OPTION_ARG_FILENAME, &archive,
     "The archive that answers queries, which a config names as ${VIGIL_ARCHIVE}", "DIR"},
    {"state", 0, 0, G_OPTION_ARG_FILENAME, &folder,
     "Where pushes are kept (default: in the XDG state folder)", "DIR"},
    {"threads", 0, 0, G_OPTION_ARG_INT, &threads, "Workers (default: one for each core)", "N"},
    CLI_PLUGIN_DIR(plugin_dirs),
    {},
};

static bool should_stop() {
    return signals_stop() != 0;
}

static int run(const Command *self, int argc, char **argv) {
    g_auto(GStrv) arguments = cli_parse(self, options, nullptr, argc, argv, 0, 0);
    if (!arguments)
        return EXIT_USAGE;
    const VigilClusterCalls *calls;
    VigilError *error = remote_prepare(&urls, &calls);
    if (error)
        return cli_fail(error, EXIT_USAGE);
    if (!name)
        name = g_strdup(g_get_host_name());
    if (!folder)
        folder = g_build_filename(g_get_user_state_dir(), "vigil", "nodes", name, nullptr);
    g_autofree char *state = g_canonicalize_filename(folder, nullptr);
    g_autofree char *served = archive ? g_canonicalize_filename(archive, nullptr)
                                      : g_build_filename(state, "archive", nullptr);

    /* A pushed config is the same for every node, and learns these from its environment. */
    g_setenv("NATS_URL", urls, true);
    g_setenv("VIGIL_NODE", name, true);
    g_setenv("VIGIL_ARCHIVE", served, true);
    signals_catch();
    VigilNodeSettings settings = {.name = name,
                                  .role = role ? role : "worker",
                                  .folder = state,
                                  .archive = served,
                                  .trust = trust,
                                  .plugin_dirs = (const char *const *)plugin_dirs,
                                  .threads = threads,
                                  .should_stop = should_stop};
    error = calls->run_node(urls, &settings);
    return error ? cli_fail(error, EXIT_USAGE) : EXIT_DONE;
}

const Command command_node = {
    .name = "node",
    .arguments = "--cluster URL",
    .summary = "Join a cluster, and run its config on a share of the cameras",
    .examples =
        "  vigil node --cluster nats://localhost\n"
        "  NATS_CREDS=node.creds vigil node --cluster tls://nats1,tls://nats2 --trust city.pub\n",
    .run = run,
};
