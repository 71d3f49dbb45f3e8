#include "leases.h"
#include "follower.h"

#include <string.h>
#include <vigil/log.h>

enum { ROUNDS_TO_EXPIRE = 8 };

/* A key as it was last seen. */
typedef struct {
    json_t *value;
    uint64_t revision;
    int idle_rounds;
} Entry;

struct Leases {
    Link *link;
    LeaseHooks hooks;
    const char *node;
    char *member; /* new for each run, so that a restart is not taken for the old holder */
    char *member_prefix, *camera_prefix, *subject;
    Follower watch;
    GHashTable *entries; /* by key */
    GHashTable *held;    /* by camera's token: what `take` returned */
};

static void free_entry(void *entry) {
    json_decref(((Entry *)entry)->value);
    g_free(entry);
}

Leases *leases_new(Link *link, const char *pool, LeaseHooks hooks) {
    g_autofree char *prefix = prefixed(LEASE_KEY, pool);
    const char *node = g_getenv("VIGIL_NODE");
    Leases *leases = g_new(Leases, 1);
    *leases = (Leases){
        .link = link,
        .hooks = hooks,
        .node = node ? node : g_get_host_name(),
        .member = g_uuid_string_random(),
        .member_prefix = g_strconcat(prefix, ".member.", nullptr),
        .camera_prefix = g_strconcat(prefix, ".camera.", nullptr),
        .subject = g_strconcat(STORE_SUBJECT, prefix, ".>", nullptr),
        .entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_entry),
        .held = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr),
    };
    leases->watch = (Follower){link, STORE_STREAM, leases->subject, .latest_only = true};
    return leases;
}

static Entry *entry_of(Leases *leases, const char *key) {
    Entry *entry = g_hash_table_lookup(leases->entries, key);
    if (!entry)
        g_hash_table_insert(leases->entries, g_strdup(key), entry = g_new0(Entry, 1));
    return entry;
}

/* Takes `value`. */
static void observe(Leases *leases, const char *key, json_t *value, uint64_t revision) {
    Entry *entry = entry_of(leases, key);
    if (revision > entry->revision) {
        json_decref(entry->value);
        *entry = (Entry){json_incref(value), revision};
    }
    json_decref(value);
}

/* nullptr if it was handed back or has expired. */
static const char *holder_of(const Entry *entry) {
    return entry->idle_rounds < ROUNDS_TO_EXPIRE
               ? json_string_value(json_object_get(entry->value, "holder"))
               : nullptr;
}

/* Takes `progress`. A nullptr `holder` hands the key back. */
static VigilError *write_key(Leases *leases, const char *key, const char *holder, json_t *progress,
                             bool compares) {
    g_autofree char *node = g_utf8_make_valid(leases->node, -1);
    json_auto_t *value = json_pack("{ss* ss* so*}", "holder", holder, "node",
                                   holder ? node : nullptr, "progress", progress);
    uint64_t revision = entry_of(leases, key)->revision;
    VIGIL_TRY(store_put(leases->link, key, value, compares ? &revision : nullptr));
    if (compares)
        observe(leases, key, json_incref(value), revision);
    return nullptr;
}

/* Once our own renewal has come back, we have seen everything that was written before it. */
static VigilError *catch_up(Leases *leases) {
    g_autofree char *own = g_strconcat(leases->member_prefix, leases->member, nullptr);
    uint64_t before = entry_of(leases, own)->revision;
    VIGIL_TRY(link_open_store(leases->link));
    VIGIL_TRY(write_key(leases, own, leases->member, nullptr, false));
    while (entry_of(leases, own)->revision == before || leases->watch.pending) {
        g_autoptr(natsMsg) message = nullptr;
        VIGIL_TRY(follower_next(&leases->watch, WAIT_MS, &message));
        if (!message) {
            follower_reset(&leases->watch);
            return vigil_error_new("the store does not answer");
        }
        observe(leases, natsMsg_GetSubject(message) + strlen(STORE_SUBJECT),
                json_loadb(natsMsg_GetData(message), natsMsg_GetDataLength(message), 0, nullptr),
                leases->watch.sequence);
    }
    return nullptr;
}

/* Ages every key, and forgets the members that are gone. Gives our share of `cameras`: the shares
 * of all members differ by one at most, and add up to it. */
static guint count_share(Leases *leases, guint cameras) {
    guint members = 0, rank = 0;
    GHashTableIter walk;
    g_hash_table_iter_init(&walk, leases->entries);
    for (gpointer key, entry; g_hash_table_iter_next(&walk, &key, &entry);) {
        if (((Entry *)entry)->idle_rounds < ROUNDS_TO_EXPIRE)
            ((Entry *)entry)->idle_rounds++;
        if (!g_str_has_prefix(key, leases->member_prefix))
            continue;
        const char *member = holder_of(entry);
        if (member) {
            members++;
            rank += strcmp(member, leases->member) < 0;
        } else {
            vigil_error_free(store_purge(leases->link, key)); /* or another member will */
            g_hash_table_iter_remove(&walk);
        }
    }
    members = MAX(members, 1);
    return cameras / members + (rank < cameras % members);
}

static VigilError *give_up(Leases *leases, const char *camera, bool still_ours) {
    g_autofree char *key = g_strconcat(leases->camera_prefix, camera, nullptr);
    g_autofree char *name = name_of(camera);
    json_auto_t *progress =
        leases->hooks.give_up(leases->hooks.data, g_hash_table_lookup(leases->held, camera));
    g_hash_table_remove(leases->held, camera);
    vigil_log(VIGIL_LOG_INFO, still_ours ? "handed back %s" : "another node has taken %s", name);
    return still_ours ? write_key(leases, key, nullptr, json_incref(progress), true) : nullptr;
}

static VigilError *tend(Leases *leases, const char *camera, bool is_wanted) {
    g_autofree char *key = g_strconcat(leases->camera_prefix, camera, nullptr);
    const json_t *holder = json_object_get(entry_of(leases, key)->value, "holder");
    bool still_ours = g_strcmp0(json_string_value(holder), leases->member) == 0;
    if (!still_ours || !is_wanted)
        return give_up(leases, camera, still_ours);
    json_t *progress = leases->hooks.progress(g_hash_table_lookup(leases->held, camera));
    return write_key(leases, key, leases->member, progress, true);
}

static void try_to_take(Leases *leases, const char *camera) {
    g_autofree char *key = g_strconcat(leases->camera_prefix, camera, nullptr);
    const Entry *entry = entry_of(leases, key);
    const char *holder = holder_of(entry);
    if (g_hash_table_contains(leases->held, camera) ||
        (holder && strcmp(holder, leases->member) != 0))
        return;
    json_auto_t *progress = json_incref(json_object_get(entry->value, "progress"));
    VigilError *lost_the_race = write_key(leases, key, leases->member, json_incref(progress), true);
    if (!lost_the_race) {
        g_autofree char *name = name_of(camera);
        vigil_log(VIGIL_LOG_INFO, "took %s", name);
        g_hash_table_insert(leases->held, g_strdup(camera),
                            leases->hooks.take(leases->hooks.data, name, progress));
    }
    vigil_error_free(lost_the_race);
}

VigilError *leases_round(Leases *leases, const GPtrArray *cameras) {
    VIGIL_TRY(catch_up(leases));
    guint share = count_share(leases, cameras->len);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < cameras->len; i++)
        g_hash_table_add(known, cameras->pdata[i]);

    g_autoptr(GList) held = g_hash_table_get_keys(leases->held);
    for (const GList *link = held; link; link = link->next) {
        bool is_wanted =
            g_hash_table_contains(known, link->data) && g_hash_table_size(leases->held) <= share;
        VIGIL_TRY(tend(leases, link->data, is_wanted));
    }
    for (guint i = 0; i < cameras->len && g_hash_table_size(leases->held) < share; i++)
        try_to_take(leases, cameras->pdata[i]);
    return nullptr;
}

void leases_free(Leases *leases) {
    if (!leases)
        return;
    /* Whatever can't be handed back expires. */
    bool in_touch = leases->link->store;
    g_autoptr(GList) held = g_hash_table_get_keys(leases->held);
    for (const GList *link = held; link; link = link->next) {
        if (!in_touch) {
            json_decref(leases->hooks.give_up(leases->hooks.data,
                                              g_hash_table_lookup(leases->held, link->data)));
            continue;
        }
        VigilError *error = give_up(leases, link->data, true);
        in_touch = !error;
        vigil_error_free(error);
    }
    g_autofree char *own = g_strconcat(leases->member_prefix, leases->member, nullptr);
    if (in_touch)
        vigil_error_free(write_key(leases, own, nullptr, nullptr, false));

    follower_reset(&leases->watch);
    g_hash_table_unref(leases->entries);
    g_hash_table_unref(leases->held);
    g_free(leases->member);
    g_free(leases->member_prefix);
    g_free(leases->camera_prefix);
    g_free(leases->subject);
    g_free(leases);
}
