/* A node's main loop: it applies releases, takes its share of the config's own cameras, and says
 * how it is doing. A nats_source shares the cameras of its stream by itself. */
#include "cluster.h"
#include "deployment.h"
#include "leases.h"
#include "release.h"
#include "signature.h"
#include "wire.h"

#include <string.h>

typedef struct {
    const VigilNodeSettings *settings;
    Link *link;
    Deployment deployment;
    Answerer *answerer;
    Leases *leases;
    GPtrArray *cameras; /* the tokens of the config's `camera` stages */
    GHashTable *held;   /* the names of those that run here */
    uint64_t revision;  /* of the last release that was tried */
    int64_t tried;      /* its version */
    char *refusal;      /* why that does not run, or nullptr */
} Node;

static void activate(const Node *node, const char *stage, bool active) {
    /* This fails only for a stage that the last release removed. */
    if (node->deployment.pipeline)
        vigil_error_free(vigil_pipeline_activate(node->deployment.pipeline, stage, active));
}

static void *take_camera(void *data, const char *stage, const json_t *progress) {
    Node *node = data;
    char *name = g_strdup(stage);
    g_hash_table_add(node->held, name);
    activate(node, name, true);
    return name;
}

static json_t *no_progress(void *name) {
    return nullptr;
}

static json_t *give_up_camera(void *data, void *name) {
    Node *node = data;
    activate(node, name, false);
    g_hash_table_remove(node->held, name);
    return nullptr;
}

/* After a change, new sources are on standby: cameras wait for their leases, and the rest start. */
static void start_sources(Node *node) {
    g_ptr_array_set_size(node->cameras, 0);
    if (!node->deployment.pipeline)
        return;
    VigilStatus *status = vigil_pipeline_status(node->deployment.pipeline);
    for (const VigilStageStatus *stage = status->stages;
         stage < status->stages + status->stage_count; stage++) {
        bool is_camera = strcmp(stage->op->name, "camera") == 0;
        if (is_camera)
            g_ptr_array_add(node->cameras, token_of(stage->name));
        if (stage->op->run && (!is_camera || g_hash_table_contains(node->held, stage->name)))
            activate(node, stage->name, true);
    }
    vigil_status_free(status);
}

static VigilError *follow_releases(Node *node) {
    g_autofree char *key = prefixed(RELEASE_KEY, node->settings->role);
    json_auto_t *envelope = nullptr;
    uint64_t revision;
    VIGIL_TRY(store_get(node->link, key, &envelope, &revision, nullptr));
    bool is_new = revision != node->revision;
    if (!envelope || (!is_new && !node->deployment.failed_to_start))
        return nullptr;
    bool may_retry = false;
    VigilError *error = deployment_apply(&node->deployment, envelope, &may_retry);
    if (may_retry)
        return error;

    node->revision = revision;
    node->tried = integer_at(envelope, "version");
    g_free(node->refusal);
    node->refusal = error ? g_strdup(vigil_error_message(error)) : nullptr;
    vigil_error_free(error);
    char time[VIGIL_TIME_TEXT_SIZE];
    vigil_time_format(node->tried, time);
    if (node->refusal && is_new)
        vigil_log(VIGIL_LOG_ERROR, "refused the release of %s: %s", time, node->refusal);
    else if (!node->refusal)
        vigil_log(VIGIL_LOG_INFO, "running the release of %s", time);
    answerer_use(node->answerer, vigil_registry_functions(node->deployment.registry));
    start_sources(node);
    return nullptr;
}

static VigilError *report(const Node *node, bool has_stopped) {
    VigilPipeline *pipeline = node->deployment.pipeline;
    VigilStatus *status = pipeline ? vigil_pipeline_status(pipeline) : nullptr;
    json_auto_t *record = json_pack(
        "{sb so ss sI sI ss* sb sI sI}", "stopped", has_stopped, "role",
        wire_text(node->settings->role), "vigil", VIGIL_VERSION, "release",
        (json_int_t)(pipeline ? node->deployment.version : 0), "tried", (json_int_t)node->tried,
        "refusal", node->refusal, "archive", vigil_archive_exists(node->settings->archive),
        "frames", (json_int_t)(status ? status->frames : 0), "failed",
        (json_int_t)(status ? status->failed : 0));
    vigil_status_free(status);
    g_autofree char *key = prefixed(NODE_KEY, node->settings->name);
    return store_put(node->link, key, record, nullptr);
}

static VigilError *take_a_round(Node *node) {
    VIGIL_TRY(link_open_store(node->link));
    if (!node->answerer) {
        VIGIL_TRY(answerer_start(node->link, node->settings, &node->answerer));
        answerer_use(node->answerer, vigil_registry_functions(node->deployment.registry));
        vigil_log(VIGIL_LOG_INFO, "joined as %s, to run what is pushed for the role %s",
                  node->settings->name, node->settings->role);
    }
    VIGIL_TRY(follow_releases(node));
    VIGIL_TRY(report(node, false));
    return node->cameras->len || g_hash_table_size(node->held)
               ? leases_round(node->leases, node->cameras)
               : nullptr;
}

static void serve(Node *node) {
    enum { NAPS_A_ROUND = 10 };
    bool in_trouble = false;
    for (int nap = 0; !node->settings->should_stop(); nap = (nap + 1) % NAPS_A_ROUND) {
        if (!nap)
            note_trouble(&in_trouble, "the cluster", take_a_round(node));
        g_usleep((gulong)(ROUND_SECONDS * G_USEC_PER_SEC / NAPS_A_ROUND));
    }
}

VigilError *run_node(const char *urls, const VigilNodeSettings *settings) {
    if (!*settings->name || !*settings->role)
        return vigil_error_new("a node's name and role can't be empty");
    if (settings->trust)
        VIGIL_TRY(verify_text(settings->trust, nullptr, nullptr));
    g_autoptr(GPtrArray) cameras = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) held = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    Link *link = link_new(urls);
    Node node = {settings, link, {link, settings}, .cameras = cameras, .held = held};
    node.leases = leases_new(link, settings->role,
                             (LeaseHooks){take_camera, no_progress, give_up_camera, &node});
    VigilError *error = deployment_open(&node.deployment);
    if (!error)
        serve(&node);
    leases_free(node.leases);
    if (node.answerer)
        vigil_error_free(report(&node, true)); /* or it falls silent */
    answerer_stop(node.answerer);
    deployment_clear(&node.deployment);
    link_free(link);
    g_free(node.refusal);
    return error;
}
