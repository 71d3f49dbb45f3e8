#include "running/watch_config.h"

#include <string.h>
#include <vigil/camera.h>

typedef struct {
    const Watch *watch;
    GString *yaml;
    bool to_show;
    int secrets;        /* hidden so far */
    GPtrArray *cameras; /* their stages' names */
} Writer;

static void stage(Writer *writer, const char *name, const char *op) {
    g_string_append_printf(writer->yaml, "  %s:\n", name);
    if (strcmp(name, op) != 0)
        g_string_append_printf(writer->yaml, "    operator: %s\n", op);
}

/* `value` is YAML already. */
static void raw_option(Writer *writer, const char *name, const char *value) {
    if (value)
        g_string_append_printf(writer->yaml, "    %s: %s\n", name, value);
}

static void option(Writer *writer, const char *name, const char *text) {
    g_autofree char *value = text ? cli_yaml_text(text) : nullptr;
    raw_option(writer, name, value);
}

static void flag_option(Writer *writer, const char *name, bool is_set) {
    raw_option(writer, name, is_set ? "true" : nullptr);
}

static void list_option(Writer *writer, const char *name, char *const *texts) {
    if (texts)
        g_string_append_printf(writer->yaml, "    %s:\n", name);
    for (; texts && *texts; texts++) {
        g_autofree char *value = cli_yaml_text(*texts);
        g_string_append_printf(writer->yaml, "      - %s\n", value);
    }
}

/* Writes `masked`, with a setting for each `***` in it. */
static void masked_option(Writer *writer, const char *name, const char *masked) {
    g_autofree char *quoted = cli_yaml_text(masked);
    g_autoptr(GString) value = g_string_new(quoted);
    while (strstr(value->str, "***")) {
        g_autofree char *setting = g_strdup_printf("${SECRET_%d}", ++writer->secrets);
        g_string_replace(value, "***", setting, 1);
    }
    raw_option(writer, name, value->str);
}

static void secret_option(Writer *writer, const char *name, const char *secret) {
    if (secret && writer->to_show)
        masked_option(writer, name, "***");
    else
        option(writer, name, secret);
}

static void url_option(Writer *writer, const char *name, const char *url) {
    vigil_secret_add_url(url);
    g_autofree char *masked = vigil_secret_scrub(url);
    if (writer->to_show && strstr(masked, "***") && strcmp(masked, url) != 0)
        masked_option(writer, name, masked);
    else
        option(writer, name, url);
}

/* Slack, ntfy and Home Assistant keep their token in the path. On loopback it is of no use to
 * others. */
static void webhook_option(Writer *writer, const char *url) {
    g_autoptr(GUri) parts = g_uri_parse(url, G_URI_FLAGS_NONE, nullptr);
    const char *host = parts ? g_uri_get_host(parts) : nullptr;
    if (host && g_strv_contains((const char *[]){"localhost", "127.0.0.1", "::1", nullptr}, host))
        url_option(writer, "url", url);
    else
        secret_option(writer, "url", url);
}

/* Lists each camera's output of each of `suffixes`, and then `others`. */
static void from(Writer *writer, const char *const *suffixes, const char *others) {
    g_string_append(writer->yaml, "    from: [");
    for (; *suffixes; suffixes++)
        for (guint i = 0; i < writer->cameras->len; i++)
            g_string_append_printf(writer->yaml, "%s%s, ", (char *)writer->cameras->pdata[i],
                                   *suffixes);
    g_string_append_printf(writer->yaml, "%s]\n", others);
}

/* Owned: `wanted`, or if that is taken, the same with a number. */
static char *unique_name(const char *wanted, GHashTable *taken) {
    char *name = g_strdup(wanted);
    for (int number = 2; g_hash_table_contains(taken, name); number++) {
        g_free(name);
        name = g_strdup_printf("%s-%d", wanted, number);
    }
    g_hash_table_add(taken, g_strdup(name));
    return name;
}

/* Owned. It holds the camera's id where that is safe, so that the funnel says which camera. */
static char *camera_stage_name(const Writer *writer, const char *id) {
    if (!writer->watch->sources[1])
        return g_strdup("camera");
    if (!id[strspn(id, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-")])
        return g_strconcat("camera-", id, nullptr);
    return g_strdup_printf("camera_%u", writer->cameras->len + 1);
}

static void write_camera(Writer *writer, const char *source, const char *id, bool is_renamed) {
    const Watch *watch = writer->watch;
    char *name = camera_stage_name(writer, id);
    g_ptr_array_add(writer->cameras, name);
    stage(writer, name, "camera");
    url_option(writer, "source", source);
    option(writer, "id", is_renamed ? id : nullptr); /* else a recording keeps its cameras' ids */
    option(writer, "time_zone", watch->time_zone);
    option(writer, "start", watch->start);
    option(writer, "fps", watch->fps);
    option(writer, "speed", watch->speed);
    flag_option(writer, "follow", watch->follow);
    flag_option(writer, "loop", watch->loop);
    option(writer, "user", watch->user);
    secret_option(writer, "password", watch->password);
    list_option(writer, "cameras", watch->cameras);
    option(writer, "since", watch->since);
    option(writer, "until", watch->until);
}

static VigilError *write_cameras(Writer *writer) {
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    const char *rest;
    /* The names that were given come first, so that no default takes one. */
    for (char **source = writer->watch->sources; *source; source++) {
        g_autofree char *name = vigil_camera_name(*source, &rest);
        if (rest != *source && !g_hash_table_add(taken, g_strdup(name)))
            return vigil_error_new("two cameras are named '%s'", name);
    }
    for (char **source = writer->watch->sources; *source; source++) {
        g_autofree char *wanted = vigil_camera_name(*source, &rest);
        g_autofree char *id = rest == *source ? unique_name(wanted, taken) : g_strdup(wanted);
        write_camera(writer, *source, id, strcmp(id, wanted) != 0);
    }
    return nullptr;
}

static void write_analysis(Writer *writer, const char *zones) {
    const Watch *watch = writer->watch;
    if (zones) {
        stage(writer, "zones", "zones");
        option(writer, "file", zones);
    }
    stage(writer, "motion", "motion");
    stage(writer, "moving", "filter");
    option(writer, "where", "look");
    stage(writer, "find_plates", "find_plates");
    stage(writer, "read_plate", "read_plate");
    option(writer, "region", watch->region);
    stage(writer, "track", "track");
    stage(writer, "watchlist", "watchlist");
    list_option(writer, "lists", watch->watchlists);
    option(writer, "match", watch->exact ? "exact" : nullptr);
    flag_option(writer, "unlisted", watch->unlisted);
    option(writer, "cool_down", watch->cool_down);
}

static void write_table(Writer *writer, const char *table, const char *stream) {
    stage(writer, table, "archive");
    raw_option(writer, "from", stream);
    option(writer, "folder", writer->watch->archive);
    option(writer, "table", table);
    option(writer, "keep_for", writer->watch->keep_for);
    option(writer, "max_size", writer->watch->max_size);
}

static void write_sinks(Writer *writer, const char *zones) {
    static const char *const events[] = {".events", nullptr}, *const everything[] = {"", ".events",
                                                                                     nullptr};
    const Watch *watch = writer->watch;
    g_autofree char *outbox =
        watch->archive ? g_build_filename(watch->archive, "outbox", nullptr) : nullptr;
    for (guint i = 0; watch->webhooks && watch->webhooks[i]; i++) {
        g_autofree char *name = i ? g_strdup_printf("webhook-%u", i + 1) : g_strdup("webhook");
        stage(writer, name, "webhook");
        raw_option(writer, "from", "watchlist");
        webhook_option(writer, watch->webhooks[i]);
        secret_option(writer, "secret", watch->webhook_secret);
        option(writer, "outbox", outbox);
    }
    if (watch->mqtt) {
        stage(writer, "mqtt", "mqtt");
        from(writer, events, "track.visits, watchlist");
        /* A password is recognised only in a whole URL. */
        g_autofree char *url =
            g_strconcat(strstr(watch->mqtt, "://") ? "" : "mqtt://", watch->mqtt, nullptr);
        url_option(writer, "url", url);
        option(writer, "outbox", outbox);
    }
    if (watch->archive) {
        write_table(writer, "visits", "track.visits");
        write_table(writer, "alerts", "watchlist");
    }
    if (watch->images) {
        stage(writer, "save_images", "save_images");
        raw_option(writer, "from", "track.visits");
        option(writer, "folder", watch->images);
    }
    if (watch->web) {
        stage(writer, "web", "web");
        from(writer, everything, "read_plate, track, track.visits, watchlist");
        option(writer, "listen", watch->web);
        secret_option(writer, "token", watch->token);
        option(writer, "tls_certificate", watch->tls_certificate);
        option(writer, "tls_key", watch->tls_key);
        option(writer, "archive", watch->archive);
        list_option(writer, "watchlists", watch->watchlists);
        option(writer, "zones", zones);
    }
    stage(writer, "print", "print");
    from(writer, events, "watchlist, track.visits");
    option(writer, "format", watch->json ? "json" : nullptr);
}

/* Owned, or nullptr. Zones that are drawn on the web page need a file, to survive a restart. */
static char *zones_file(const Watch *watch) {
    if (watch->zones || !(watch->web || watch->archive))
        return g_strdup(watch->zones);
    return watch->archive
               ? g_build_filename(watch->archive, "zones.yaml", nullptr)
               : g_build_filename(g_get_user_state_dir(), "vigil", "zones.yaml", nullptr);
}

VigilError *watch_config(const Watch *watch, bool to_show, char **result) {
    g_autoptr(GString) yaml = g_string_new("stages:\n");
    g_autoptr(GPtrArray) cameras = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *zones = zones_file(watch);
    Writer writer = {watch, yaml, to_show, 0, cameras};
    VIGIL_TRY(write_cameras(&writer));
    write_analysis(&writer, zones);
    write_sinks(&writer, zones);
    if (writer.secrets)
        g_string_prepend(yaml,
                         "# Give each ${SECRET_n} its value in the environment, or with --set.\n");
    *result = g_string_free(g_steal_pointer(&yaml), false);
    return nullptr;
}
