/* Each connection gets a new client. libmosquitto would otherwise send its unacknowledged messages
 * again by itself, perhaps long past their deadline; retries are the outbox's business. */
#include "broker.h"

#include <errno.h>
#include <glib.h>
#include <mosquitto.h>
#include <mqtt_protocol.h>
#include <string.h>

constexpr int KEEP_ALIVE_SECONDS = 30;
constexpr VigilTime CONNECT_LIMIT = 10 * VIGIL_SECOND;
constexpr VigilTime LONGEST_RETRY = 8 * VIGIL_SECOND;
constexpr int LOOP_MILLISECONDS = 200;
constexpr int NO_ANSWER = -1;
#define ONLINE "online"
#define OFFLINE "offline"

struct Broker {
    BrokerSettings settings;
    GThread *thread;
    int protocol; /* MQTT 5 where it can be had, since only that says when it refuses a message */
    bool fresh, warned;
    char *detail; /* the library's first complaint, which for TLS has the cause */

    GMutex lock; /* for all below */
    GCond changed;
    struct mosquitto *client; /* while connected */
    char *problem;            /* why not connected; nullptr during the first attempt */
    int awaited, answer;      /* a message's id, and the reason code that it got */
    bool stopping, stalled;
};

static int publish(struct mosquitto *client, const Publication *publication, int *id) {
    return mosquitto_publish(client, id, publication->topic, (int)publication->length,
                             publication->payload, 1, publication->retain);
}

static void say_online(const Broker *self, struct mosquitto *client) {
    publish(client, &(Publication){self->settings.status_topic, ONLINE, strlen(ONLINE), true},
            nullptr);
}

static void note_detail(Broker *self, const char *detail) {
    if (!self->detail)
        self->detail = g_strdup(detail);
}

static void on_log(struct mosquitto *client, void *data, int level, const char *text) {
    if (level == MOSQ_LOG_ERR)
        note_detail(data, text);
}

static void on_connect(struct mosquitto *client, void *data, int reason) {
    Broker *self = data;
    if (reason == MQTT_RC_UNSUPPORTED_PROTOCOL_VERSION)
        self->protocol = MQTT_PROTOCOL_V311;
    if (reason) {
        note_detail(self, reason < MQTT_RC_UNSPECIFIED ? mosquitto_connack_string(reason)
                                                       : mosquitto_reason_string(reason));
        return;
    }
    say_online(self, client);
    mosquitto_subscribe(client, nullptr, self->settings.status_topic, 0);
    if (self->warned)
        vigil_log(VIGIL_LOG_INFO, "%s: connected", self->settings.name);
    self->warned = false;
    self->fresh = true;
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    self->client = client;
    g_cond_broadcast(&self->changed);
}

/* The will of our last connection, or another Vigil that stops, must not mark this one offline. */
static void on_message(struct mosquitto *client, void *data,
                       const struct mosquitto_message *message) {
    if (!g_strcmp0(message->payload, OFFLINE))
        say_online(data, client);
}

static void on_publish(struct mosquitto *client, void *data, int id, int reason,
                       const mosquitto_property *properties) {
    Broker *self = data;
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    if (id == self->awaited)
        self->answer = reason;
    g_cond_broadcast(&self->changed);
}

static int configure_tls(const BrokerSettings *settings, struct mosquitto *client) {
    if (!settings->ca_file)
        mosquitto_int_option(client, MOSQ_OPT_TLS_USE_OS_CERTS, 1);
    if (!settings->ca_file && !settings->cert_file)
        return MOSQ_ERR_SUCCESS;
    /* It insists on a file or folder of authorities, even beside those of the system. */
    return mosquitto_tls_set(client, settings->ca_file,
                             settings->ca_file ? nullptr : "/etc/ssl/certs", settings->cert_file,
                             settings->key_file, nullptr);
}

static int begin_connecting(Broker *self, struct mosquitto *client) {
    const BrokerSettings *settings = &self->settings;
    mosquitto_threaded_set(client, true);
    mosquitto_int_option(client, MOSQ_OPT_PROTOCOL_VERSION, self->protocol);
    mosquitto_int_option(client, MOSQ_OPT_TCP_NODELAY, 1);
    mosquitto_log_callback_set(client, on_log);
    mosquitto_connect_callback_set(client, on_connect);
    mosquitto_message_callback_set(client, on_message);
    mosquitto_publish_v5_callback_set(client, on_publish);
    mosquitto_will_set(client, settings->status_topic, strlen(OFFLINE), OFFLINE, 1, true);
    int code = mosquitto_username_pw_set(client, settings->user, settings->password);
    if (!code && settings->tls)
        code = configure_tls(settings, client);
    return code ? code
                : mosquitto_connect_async(client, settings->host, settings->port,
                                          KEEP_ALIVE_SECONDS);
}

/* Static: why the connection should be given up, or nullptr. */
static const char *reason_to_leave(Broker *self, int64_t began) {
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    if (self->stopping)
        return "stopped";
    bool overdue = !self->client && g_get_monotonic_time() - began > CONNECT_LIMIT;
    return self->stalled || overdue ? "the broker does not answer" : nullptr;
}

/* Static: why the connection ended. */
static const char *converse(Broker *self, struct mosquitto *client) {
    int64_t began = g_get_monotonic_time(), next_tending = 0;
    const char *reason = nullptr;
    int code = begin_connecting(self, client);
    while (!code && !(reason = reason_to_leave(self, began))) {
        if (self->client && g_get_monotonic_time() >= next_tending) {
            self->settings.tend(self->settings.data, self->fresh);
            self->fresh = false;
            next_tending = g_get_monotonic_time() + VIGIL_SECOND;
        }
        code = mosquitto_loop(client, LOOP_MILLISECONDS, 1);
    }
    return reason ? reason : mosquitto_strerror(code);
}

/* Returns whether it got connected. */
static bool run_connection(Broker *self) {
    int protocol = self->protocol;
    struct mosquitto *client = mosquitto_new(nullptr, true, self);
    const char *reason = client ? converse(self, client) : g_strerror(errno);

    g_mutex_lock(&self->lock);
    bool connected = self->client, stopping = self->stopping,
         refused_version = protocol != self->protocol;
    self->client = nullptr;
    self->stalled = false;
    if (!refused_version) {
        g_free(self->problem);
        self->problem = g_strdup(self->detail ? self->detail : reason);
        if (g_str_has_suffix(self->problem, "."))
            self->problem[strlen(self->problem) - 1] = '\0';
    }
    g_cond_broadcast(&self->changed);
    g_mutex_unlock(&self->lock);

    if (!stopping && !refused_version && !self->warned) {
        vigil_log(VIGIL_LOG_WARNING, "%s: %s; trying again", self->settings.name, self->problem);
        self->warned = true;
    }
    mosquitto_destroy(client); /* with no DISCONNECT, so that the broker publishes the will */
    g_clear_pointer(&self->detail, g_free);
    return connected;
}

/* False once the broker is stopping. */
static bool pause_for(Broker *self, int64_t span) {
    int64_t end = g_get_monotonic_time() + span;
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    while (!self->stopping)
        if (!g_cond_wait_until(&self->changed, &self->lock, end))
            return true;
    return false;
}

static void *stay_connected(void *data) {
    Broker *self = data;
    int64_t pause = 0;
    while (pause_for(self, pause))
        pause = run_connection(self) ? VIGIL_SECOND : CLAMP(2 * pause, VIGIL_SECOND, LONGEST_RETRY);
    return nullptr;
}

static void *start_library(void *unused) {
    mosquitto_lib_init();
    return nullptr;
}

Broker *broker_new(const BrokerSettings *settings) {
    static GOnce once = G_ONCE_INIT;
    g_once(&once, start_library, nullptr);
    Broker *self = g_new0(Broker, 1);
    self->settings = *settings;
    self->protocol = MQTT_PROTOCOL_V5;
    g_mutex_init(&self->lock);
    g_cond_init(&self->changed);
    return self;
}

void broker_start(Broker *self) {
    self->thread = g_thread_new("vigil-mqtt", stay_connected, self);
}

void broker_stop(Broker *self) {
    g_mutex_lock(&self->lock);
    self->stopping = true;
    g_cond_broadcast(&self->changed);
    g_mutex_unlock(&self->lock);
    g_thread_join(self->thread);
}

void broker_free(Broker *self) {
    g_mutex_clear(&self->lock);
    g_cond_clear(&self->changed);
    g_free(self->problem);
    g_free(self);
}

/* With the lock held: waits for a change. False once `end` has passed or the broker is stopping. */
static bool await_change(Broker *self, int64_t end) {
    return !self->stopping && g_cond_wait_until(&self->changed, &self->lock, end);
}

static int64_t end_of(const VigilDelivery *delivery) {
    return g_get_monotonic_time() + (int64_t)(delivery->seconds * VIGIL_SECOND);
}

static VigilError *not_connected(const Broker *self) {
    return vigil_error_new("%s", self->problem ? self->problem : "the broker does not answer");
}

VigilError *broker_await(Broker *self, const VigilDelivery *delivery) {
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    for (int64_t end = end_of(delivery); !self->client && !self->problem;)
        if (!await_change(self, end))
            break;
    return self->client ? nullptr : not_connected(self);
}

void broker_post(Broker *self, const Publication *publication) {
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    if (self->client)
        publish(self->client, publication, nullptr);
}

VigilError *broker_publish(Broker *self, const Publication *publication, VigilDelivery *delivery) {
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    if (!self->client)
        return not_connected(self);
    self->answer = NO_ANSWER;
    int code = publish(self->client, publication, &self->awaited);
    if (code) {
        delivery->refused = code == MOSQ_ERR_OVERSIZE_PACKET || code == MOSQ_ERR_PAYLOAD_SIZE;
        return vigil_error_new("%s", mosquitto_strerror(code));
    }
    for (int64_t end = end_of(delivery); self->client && self->answer == NO_ANSWER;)
        if (!await_change(self, end))
            break;
    if (self->answer == NO_ANSWER) {
        self->stalled = self->client;
        return self->client ? vigil_error_new("the broker does not answer") : not_connected(self);
    }
    if (self->answer < MQTT_RC_UNSPECIFIED)
        return nullptr;
    delivery->refused = true;
    return vigil_error_new("the broker refused %s: %s", publication->topic,
                           mosquitto_reason_string(self->answer));
}
