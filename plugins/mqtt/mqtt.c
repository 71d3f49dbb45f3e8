/* mqtt: publishes each tuple to a broker, and tells Home Assistant about each camera. */
#include <glib.h>
#include <jansson.h>
#include <mosquitto.h>
#include <poll.h>
#include <string.h>
#include <vigil/pipeline.h>
#include <vigil/plugin.h>
#include <vigil/url.h>

#include "discovery.h"

/* Home Assistant subscribes only after it has read a device's config. */
constexpr VigilTime SUBSCRIBE_MICROSECONDS = VIGIL_SECOND / 2;

typedef struct {
    VigilOutbox *outbox; /* first, for VIGIL_OUTBOX_SINK */
    const char *url, *user, *password, *topic, *discovery_prefix, *picture;
    const char *ca_file, *cert_file, *key_file;
    bool home_assistant;
    VigilOutboxOptions delivery;

    GUri *address;
    char *name, *url_user, *url_password, *base, *status_topic;
    VigilField picture_field;

    VigilStage *stage;
    Broker *broker;
    GMutex lock;
    GHashTable *announced; /* when each camera was, in monotonic time */
} Mqtt;

static const VigilOption options[] = {
    {VIGIL_OPTION_TEXT(Mqtt, url, nullptr), .required = true,
     .help =
         "`mqtt://HOST[:PORT]`, or `mqtts://` for TLS; may hold a login, and `topic` as its path"},
    {VIGIL_OPTION_TEXT(Mqtt, user, nullptr), .help = "The login's name, if it is not in the URL"},
    {VIGIL_OPTION_SECRET(Mqtt, password), .help = "The login's password"},
    {VIGIL_OPTION_TEXT(Mqtt, topic, nullptr),
     .help = "What every topic begins with; by default `vigil`"},
    {VIGIL_OPTION_TEXT(Mqtt, picture, nullptr),
     .help = "The field whose JPEG is published before each event, or `none`; by default `crop`"},
    {VIGIL_OPTION_BOOL(Mqtt, home_assistant, true), .help = "Announce each camera as a device"},
    {VIGIL_OPTION_TEXT(Mqtt, discovery_prefix, "homeassistant"),
     .help = "Where Home Assistant looks for devices"},
    {VIGIL_OPTION_PATH(Mqtt, ca_file), .help = "The certificate to trust, for a private broker"},
    {VIGIL_OPTION_PATH(Mqtt, cert_file), .help = "A client certificate"},
    {VIGIL_OPTION_PATH(Mqtt, key_file), .help = "Its private key"},
    VIGIL_OUTBOX_OPTIONS(Mqtt, delivery),
    {},
};

static bool uses_tls(const Mqtt *self) {
    static const char *const schemes[] = {"mqtts", "ssl", "tls", nullptr};
    return g_strv_contains(schemes, g_uri_get_scheme(self->address));
}

static int port_of(const Mqtt *self) {
    int port = g_uri_get_port(self->address);
    return port > 0 ? port : uses_tls(self) ? 8883 : 1883;
}

static VigilError *read_url(Mqtt *self, const char *stage) {
    static const char *const plain_schemes[] = {"mqtt", "tcp", nullptr};
    g_autofree char *bare = vigil_url_take_login(self->url, &self->url_user, &self->url_password);
    g_autofree char *whole = g_strconcat(strstr(bare, "://") ? "" : "mqtt://", bare, nullptr);
    self->address = g_uri_parse(whole, G_URI_FLAGS_NONE, nullptr);
    if (!self->address || !*g_uri_get_host(self->address) ||
        !(uses_tls(self) || g_strv_contains(plain_schemes, g_uri_get_scheme(self->address))))
        return vigil_error_new("write the URL as mqtt://HOST[:PORT] or mqtts://HOST[:PORT]");
    self->name = g_strdup_printf("%s: %s:%d", stage, g_uri_get_host(self->address), port_of(self));
    return nullptr;
}

static VigilError *check_topic(const char *topic) {
    if (*topic && mosquitto_pub_topic_check(topic) == MOSQ_ERR_SUCCESS &&
        mosquitto_validate_utf8(topic, (int)strlen(topic)) == MOSQ_ERR_SUCCESS)
        return nullptr;
    return vigil_error_new("'%s' can't begin a topic: it must be text without + or #", topic);
}

static VigilError *choose_topics(Mqtt *self) {
    const char *path = g_uri_get_path(self->address);
    path += strspn(path, "/");
    self->base = g_strdup(self->topic ? self->topic : *path ? path : "vigil");
    while (g_str_has_suffix(self->base, "/"))
        self->base[strlen(self->base) - 1] = '\0';
    self->status_topic = g_strconcat(self->base, "/status", nullptr);
    VIGIL_TRY(check_topic(self->base));
    return check_topic(self->discovery_prefix);
}

static VigilError *check_tls(const Mqtt *self) {
    const char *files[] = {self->ca_file, self->cert_file, self->key_file};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        if (files[i] && !uses_tls(self))
            return vigil_error_new("a certificate needs a URL that begins with mqtts://");
        if (files[i] && !g_file_test(files[i], G_FILE_TEST_IS_REGULAR))
            return vigil_error_new("%s: there is no such file", files[i]);
    }
    return !self->cert_file == !self->key_file
               ? nullptr
               : vigil_error_new("give both `cert_file` and `key_file`, or neither");
}

static VigilError *setup(void *state, VigilStage *stage) {
    Mqtt *self = state;
    VIGIL_TRY(vigil_stage_blame(stage, "url", read_url(self, vigil_stage_name(stage))));
    VIGIL_TRY(vigil_stage_blame(stage, "topic", choose_topics(self)));
    VIGIL_TRY(check_tls(self));
    const char *picture = self->picture;
    if (!picture && vigil_schema_find(vigil_stage_input(stage), "crop") != VIGIL_FIELD_NONE)
        picture = "crop";
    return vigil_outbox_picture_field(stage, picture, &self->picture_field);
}

static void teardown(void *state) {
    Mqtt *self = state;
    g_clear_pointer(&self->address, g_uri_unref);
    g_free(self->name);
    g_free(self->url_user);
    g_free(self->url_password);
    g_free(self->base);
    g_free(self->status_topic);
}

/* Returns when the camera was announced, which is now if it had not been. */
static int64_t announce(Mqtt *self, const char *camera) {
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    const int64_t *known = g_hash_table_lookup(self->announced, camera);
    if (known)
        return *known;
    Discovery discovery = {self->discovery_prefix, self->base, self->status_topic,
                           self->picture_field != VIGIL_FIELD_NONE};
    discovery_announce(&discovery, self->broker, camera);
    int64_t now = g_get_monotonic_time();
    g_hash_table_insert(self->announced, g_strdup(camera), g_memdup2(&now, sizeof now));
    return now;
}

/* Live cameras appear in Home Assistant at once, and not only with their first car. */
static void announce_live_cameras(Mqtt *self) {
    VigilPipeline *pipeline = vigil_stage_pipeline(self->stage);
    VigilStatus *status = pipeline ? vigil_pipeline_status(pipeline) : nullptr;
    for (int i = 0; status && i < status->camera_count; i++)
        if (status->cameras[i].live)
            announce(self, status->cameras[i].id);
    vigil_status_free(status);
}

static void tend(void *data, bool fresh) {
    Mqtt *self = data;
    if (fresh) {
        g_mutex_lock(&self->lock);
        g_hash_table_remove_all(self->announced); /* the broker may have lost what it retained */
        g_mutex_unlock(&self->lock);
        vigil_outbox_wake(self->outbox);
    }
    if (self->home_assistant)
        announce_live_cameras(self);
}

static void await_subscription(Mqtt *self, const char *camera, VigilDelivery *delivery) {
    int64_t wait = announce(self, camera) + SUBSCRIBE_MICROSECONDS - g_get_monotonic_time();
    if (wait <= 0 || delivery->seconds * VIGIL_SECOND < 4.0 * (double)wait)
        return;
    poll(&(struct pollfd){delivery->cancel_fd, POLLIN}, 1, (int)(wait / 1000));
    delivery->seconds -= (double)wait / VIGIL_SECOND;
}

static const char *text_of(const json_t *event, const char *key, const char *otherwise) {
    const char *text = json_string_value(json_object_get(event, key));
    return text ? text : otherwise;
}

/* The picture goes first, so that an automation finds it there, but one that the broker will not
 * take does not hold the event back. */
static VigilError *publish_event(Mqtt *self, VigilDelivery *delivery) {
    json_auto_t *event = json_loads(delivery->json, 0, nullptr);
    const char *camera = text_of(event, "camera", ""), *kind = text_of(event, "event", "event");
    VIGIL_TRY(broker_await(self->broker, delivery));
    if (self->home_assistant && !delivery->test)
        await_subscription(self, camera, delivery);
    if (delivery->picture) {
        g_autofree char *topic = topic_of(self->base, camera, PICTURE_LEAF);
        broker_post(self->broker,
                    &(Publication){topic, delivery->picture, delivery->picture_length});
    }
    g_autofree char *topic = topic_of(self->base, camera, leaf_of_event(kind));
    json_object_set_new(event, "event_type", json_string(kind));
    g_autofree char *payload = json_dumps(event, JSON_COMPACT | JSON_REAL_PRECISION(15));
    if (!payload)
        return vigil_error_new("the stored event is not JSON");
    return broker_publish(self->broker, &(Publication){topic, payload, strlen(payload)}, delivery);
}

static VigilError *deliver(void *data, VigilDelivery *delivery) {
    Mqtt *self = data;
    return vigil_error_prefix(publish_event(self, delivery), "%s:%d", g_uri_get_host(self->address),
                              port_of(self));
}

static VigilError *open_sink(void *state, VigilStage *stage, const char *camera) {
    Mqtt *self = state;
    self->stage = stage;
    g_mutex_init(&self->lock);
    self->announced = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    self->broker = broker_new(&(BrokerSettings){
        .name = self->name,
        .host = g_uri_get_host(self->address),
        .port = port_of(self),
        .user = self->user ? self->user : self->url_user,
        .password = self->password ? self->password : self->url_password,
        .tls = uses_tls(self),
        .ca_file = self->ca_file,
        .cert_file = self->cert_file,
        .key_file = self->key_file,
        .status_topic = self->status_topic,
        .tend = tend,
        .data = self,
    });
    g_autofree char *destination = g_strjoin("\n", self->name, self->base, nullptr);
    self->outbox = vigil_outbox_new(stage, &(VigilOutboxSpec){&self->delivery, destination,
                                                              self->picture_field, deliver, self});
    broker_start(self->broker);
    return nullptr;
}

/* The broker's thread calls the outbox and the outbox's calls the broker, hence the three steps. */
static void close_sink(void *state) {
    Mqtt *self = state;
    broker_stop(self->broker);
    vigil_outbox_free(self->outbox);
    broker_free(self->broker);
    g_hash_table_unref(self->announced);
    g_mutex_clear(&self->lock);
}

static const VigilOperator mqtt = {
    .name = "mqtt",
    .summary = "Publish each event to an MQTT broker, with Home Assistant discovery",
    VIGIL_OUTBOX_SINK,
    .state_size = sizeof(Mqtt),
    .options = options,
    .setup = setup,
    .teardown = teardown,
    .open = open_sink,
    .close = close_sink,
};

const VigilPlugin vigil_plugin = {
    .abi = VIGIL_ABI,
    .name = "mqtt",
    .operators = (const VigilOperator *const[]){&mqtt, nullptr},
};
