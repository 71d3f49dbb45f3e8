/* What the store says about the nodes and their cameras. */
#include "roster.h"
#include "leases.h"
#include "release.h"
#include "wire.h"

#include <math.h>
#include <string.h>
#include <vigil/log.h>

enum { SILENT_SECONDS = 10, APPLY_SECONDS = 30 };

/* `*values` is owned even after a failure: those of the keys that begin with `prefix`, by the rest
 * of the key with its tokens decoded, each with its "age". */
static VigilError *load_all(Link *link, const char *prefix, json_t **values) {
    g_autofree char *subjects = g_strconcat(STORE_SUBJECT, prefix, nullptr);
    g_autoptr(GPtrArray) tokens = nullptr;
    *values = json_object();
    VIGIL_TRY(link_list(link, STORE_STREAM, subjects, &tokens));
    for (guint i = 0; i < tokens->len; i++) {
        g_autofree char *key = g_strconcat(prefix, tokens->pdata[i], nullptr);
        g_autofree char *name = name_of(tokens->pdata[i]);
        json_auto_t *value = nullptr;
        double age = 0;
        VIGIL_TRY(store_get(link, key, &value, nullptr, &age));
        if (json_object_set_new(value, "age", json_integer(llround(age))) == 0)
            json_object_set(*values, name, value);
    }
    return nullptr;
}

VigilError *load_roster(Link *link, json_t **nodes) {
    return load_all(link, NODE_KEY, nodes);
}

static VigilValue text(const char *value) {
    return (VigilValue){value ? VIGIL_TYPE_TEXT : VIGIL_TYPE_NULL, .text = value};
}

static VigilValue number(int64_t value) {
    return (VigilValue){VIGIL_TYPE_INT, .integer = value};
}

static bool has_stopped(const json_t *record) {
    return json_is_true(json_object_get(record, "stopped"));
}

static bool is_silent(const json_t *record) {
    return has_stopped(record) || integer_at(record, "age") > SILENT_SECONDS;
}

static const VigilColumn node_columns[] = {
    {"state", VIGIL_TYPE_TEXT},   {"role", VIGIL_TYPE_TEXT},  {"vigil", VIGIL_TYPE_TEXT},
    {"release", VIGIL_TYPE_TIME}, {"frames", VIGIL_TYPE_INT}, {"failed", VIGIL_TYPE_INT},
    {"refusal", VIGIL_TYPE_TEXT}, {"node", VIGIL_TYPE_TEXT},
};

static VigilError *node_row(const VigilClusterReceiver *to, const char *name,
                            const json_t *record) {
    int64_t release = integer_at(record, "release");
    const VigilValue row[] = {
        text(has_stopped(record) ? "stopped"
             : is_silent(record) ? "silent"
             : release           ? "running"
                                 : "waiting"),
        text(text_at(record, "role")),
        text(text_at(record, "vigil")),
        {release ? VIGIL_TYPE_TIME : VIGIL_TYPE_NULL, .time = release},
        number(integer_at(record, "frames")),
        number(integer_at(record, "failed")),
        text(text_at(record, "refusal")),
        text(name),
    };
    return to->row(to->data, row);
}

VigilError *list_nodes(Link *link, const VigilClusterReceiver *to) {
    json_auto_t *nodes = nullptr;
    VIGIL_TRY(load_roster(link, &nodes));
    VIGIL_TRY(to->begin(to->data, node_columns, G_N_ELEMENTS(node_columns)));
    const char *name;
    json_t *record;
    json_object_foreach(nodes, name, record) {
        VIGIL_TRY(node_row(to, name, record));
        if (is_silent(record) && !has_stopped(record))
            to->failed(to->data, vigil_error_new("node %s: silent for %" G_GINT64_FORMAT " seconds",
                                                 name, integer_at(record, "age")));
    }
    return nullptr;
}

VigilError *list_cameras(Link *link, const VigilClusterReceiver *to) {
    static const VigilColumn columns[] = {{"pool", VIGIL_TYPE_TEXT},
                                          {"camera", VIGIL_TYPE_TEXT},
                                          {"lag", VIGIL_TYPE_INT},
                                          {"node", VIGIL_TYPE_TEXT}};
    static const char between[] = ".camera.";
    json_auto_t *leases = nullptr;
    VIGIL_TRY(load_all(link, LEASE_KEY, &leases));
    VIGIL_TRY(to->begin(to->data, columns, G_N_ELEMENTS(columns)));
    const char *name;
    json_t *lease;
    json_object_foreach(leases, name, lease) {
        const char *camera = strstr(name, between);
        if (!camera)
            continue;
        g_autofree char *pool = g_strndup(name, camera - name);
        const VigilValue row[] = {text(pool), text(camera + strlen(between)),
                                  number(integer_at(json_object_get(lease, "progress"), "lag")),
                                  text(is_silent(lease) ? nullptr : text_at(lease, "node"))};
        VIGIL_TRY(to->row(to->data, row));
    }
    return nullptr;
}

VigilError *forget_node(Link *link, const char *node) {
    g_autofree char *key = prefixed(NODE_KEY, node);
    json_auto_t *record = nullptr;
    VIGIL_TRY(store_get(link, key, &record, nullptr, nullptr));
    return record ? store_purge(link, key)
                  : vigil_error_new("no node '%s'; `vigil cluster status` lists them", node);
}

/* `*nodes` is owned: those of the role, once each has tried this version or is silent, or time is
 * up. */
static VigilError *await_nodes(Link *link, const char *role, int64_t version, json_t **nodes) {
    int64_t deadline = g_get_monotonic_time() + APPLY_SECONDS * G_USEC_PER_SEC;
    for (;; g_usleep(G_USEC_PER_SEC / 4)) {
        g_clear_pointer(nodes, json_decref);
        VIGIL_TRY(load_roster(link, nodes));
        bool is_settled = true;
        const char *name;
        json_t *record;
        void *next;
        json_object_foreach_safe(*nodes, next, name, record) {
            if (g_strcmp0(text_at(record, "role"), role) != 0)
                json_object_del(*nodes, name);
            else
                is_settled &= is_silent(record) || integer_at(record, "tried") >= version;
        }
        if (is_settled || g_get_monotonic_time() > deadline)
            return nullptr;
    }
}

VigilError *push_release(Link *link, const VigilPush *push, const VigilClusterReceiver *to) {
    int64_t version;
    json_auto_t *nodes = nullptr;
    VIGIL_TRY(release_publish(link, push, &version));
    VIGIL_TRY(await_nodes(link, push->role, version, &nodes));
    if (!json_object_size(nodes)) {
        vigil_log(VIGIL_LOG_INFO, "pushed; no node has the role %s yet", push->role);
        return nullptr;
    }
    VIGIL_TRY(to->begin(to->data, node_columns, G_N_ELEMENTS(node_columns)));
    const char *name;
    json_t *record;
    json_object_foreach(nodes, name, record) {
        VIGIL_TRY(node_row(to, name, record));
        const char *problem = integer_at(record, "tried") < version
                                  ? "no answer; it applies the push when it is back"
                                  : text_at(record, "refusal");
        if (problem)
            to->failed(to->data, vigil_error_new("node %s: %s", name, problem));
    }
    return nullptr;
}
