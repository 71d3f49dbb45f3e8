#include "deployment.h"
#include "release.h"
#include "vetting.h"
#include "wire.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* `*registry` is borrowed from the deployment. `pushed` is a folder of plugins, or nullptr. */
static VigilError *new_registry(Deployment *deployment, const char *pushed,
                                VigilRegistry **registry) {
    VIGIL_TRY(vigil_registry_new(registry));
    g_ptr_array_add(deployment->registries, *registry);
    for (const char *const *folder = deployment->node->plugin_dirs; folder && *folder; folder++)
        VIGIL_TRY(vigil_registry_load_dir(*registry, *folder));
    return pushed ? vigil_registry_load_dir(*registry, pushed) : nullptr;
}

VigilError *deployment_open(Deployment *deployment) {
    deployment->registries = g_ptr_array_new_with_free_func((GDestroyNotify)vigil_registry_free);
    if (g_mkdir_with_parents(deployment->node->folder, 0700) != 0)
        return vigil_error_new("%s: %s", deployment->node->folder, g_strerror(errno));
    return new_registry(deployment, nullptr, &deployment->registry);
}

void deployment_clear(Deployment *deployment) {
    vigil_pipeline_free(deployment->pipeline);
    g_clear_pointer(&deployment->registries, g_ptr_array_unref);
    g_free(deployment->plugins);
}

/* A release on its way in. */
typedef struct {
    json_t *manifest;
    char *incoming, *live; /* folders: its files are checked in one, and run from the other */
    char *plugins;         /* a folder, or nullptr for none */
    VigilRegistry *registry;
} Candidate;

static void clear_candidate(Candidate *candidate) {
    json_decref(candidate->manifest);
    g_free(candidate->incoming);
    g_free(candidate->live);
    g_free(candidate->plugins);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Candidate, clear_candidate)

/* A loaded plugin can't be replaced, so each set gets a folder and a registry of its own. */
static VigilError *load_plugins(Deployment *deployment, Candidate *candidate, bool *may_retry) {
    const VigilNodeSettings *node = deployment->node;
    json_t *plugins = json_object_get(candidate->manifest, "plugins");
    if (json_object_size(plugins)) {
        if (!node->trust)
            return vigil_error_new("plugins need a signed push, and a node started with --trust");
        g_autofree char *listing = json_dumps(plugins, JSON_SORT_KEYS);
        g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, listing, -1);
        candidate->plugins = g_build_filename(node->folder, "plugins", hash, nullptr);
    }
    candidate->registry = deployment->registry;
    if (g_strcmp0(candidate->plugins, deployment->plugins) == 0)
        return nullptr;
    if (candidate->plugins)
        VIGIL_TRY(
            release_download(deployment->link, node->role, plugins, candidate->plugins, may_retry));
    return new_registry(deployment, candidate->plugins, &candidate->registry);
}

/* `*config` is owned. */
static VigilError *load_config(const Deployment *deployment, const Candidate *candidate,
                               const char *folder, VigilNode **config) {
    g_autofree char *path =
        g_build_filename(folder, text_at(candidate->manifest, "config"), nullptr);
    return deployment->node->trust ? vigil_node_load(path, nullptr, config)
                                   : load_unsigned(path, deployment->node, config);
}

static VigilError *build(const Deployment *deployment, const Candidate *candidate,
                         const char *folder, VigilPipeline **pipeline) {
    VigilNode *config;
    VIGIL_TRY(load_config(deployment, candidate, folder, &config));
    VigilSettings settings = {.threads = deployment->node->threads, .standby = true};
    return vigil_pipeline_new(candidate->registry, config, &settings, pipeline);
}

/* Paths stay the same from one release to the next, so a stage that watches a list just reloads it.
 */
static VigilError *move_into_place(const Candidate *candidate) {
    const char *name;
    json_t *file;
    json_object_foreach(json_object_get(candidate->manifest, "files"), name, file) {
        g_autofree char *from = g_build_filename(candidate->incoming, name, nullptr);
        g_autofree char *to = g_build_filename(candidate->live, name, nullptr);
        g_autofree char *folder = g_path_get_dirname(to);
        if (g_mkdir_with_parents(folder, 0700) != 0 || rename(from, to) != 0)
            return vigil_error_new("%s: %s", to, g_strerror(errno));
    }
    return nullptr;
}

static VigilError *switch_to(Deployment *deployment, Candidate *candidate) {
    if (deployment->pipeline && candidate->registry == deployment->registry) {
        VigilNode *config;
        VIGIL_TRY(load_config(deployment, candidate, candidate->live, &config));
        return vigil_pipeline_reload(deployment->pipeline, config);
    }
    VigilPipeline *pipeline;
    VIGIL_TRY(build(deployment, candidate, candidate->live, &pipeline));
    vigil_pipeline_free(deployment->pipeline);
    deployment->pipeline = pipeline;
    deployment->registry = candidate->registry;
    g_free(deployment->plugins);
    deployment->plugins = g_steal_pointer(&candidate->plugins);
    VigilError *error = vigil_pipeline_start(pipeline);
    deployment->failed_to_start = error;
    if (error)
        g_clear_pointer(&deployment->pipeline, vigil_pipeline_free);
    return error;
}

VigilError *deployment_apply(Deployment *deployment, const json_t *envelope, bool *may_retry) {
    const VigilNodeSettings *node = deployment->node;
    g_auto(Candidate) candidate = {.incoming = g_build_filename(node->folder, "incoming", nullptr),
                                   .live = g_build_filename(node->folder, "config", nullptr)};
    deployment->failed_to_start = false;
    VIGIL_TRY(release_open(envelope, node->role, node->trust, &candidate.manifest));
    int64_t version = integer_at(candidate.manifest, "version");
    if (version < deployment->version)
        return vigil_error_new("it is older than the release that runs");
    VIGIL_TRY(load_plugins(deployment, &candidate, may_retry));
    VIGIL_TRY(release_download(deployment->link, node->role,
                               json_object_get(candidate.manifest, "files"), candidate.incoming,
                               may_retry));

    VigilPipeline *trial;
    VIGIL_TRY(build(deployment, &candidate, candidate.incoming, &trial));
    vigil_pipeline_free(trial);
    VIGIL_TRY(move_into_place(&candidate));
    VIGIL_TRY(switch_to(deployment, &candidate));
    deployment->version = version;
    return nullptr;
}
