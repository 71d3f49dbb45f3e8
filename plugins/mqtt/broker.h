/* The connection to an MQTT broker, which a thread of its own keeps up. Any thread. */
#ifndef MQTT_BROKER_H
#define MQTT_BROKER_H

#include <vigil/outbox.h>

typedef struct Broker Broker;

/* Its texts are borrowed for the life of the broker. */
typedef struct {
    const char *name; /* for messages */
    const char *host;
    int port;
    const char *user, *password;
    bool tls;
    const char *ca_file, *cert_file, *key_file;
    const char *status_topic; /* retains "online" or "offline" */
    /* On the connection's thread, about once a second while connected. `fresh` after a connect. */
    void (*tend)(void *data, bool fresh);
    void *data;
} BrokerSettings;

typedef struct {
    const char *topic;
    const void *payload;
    size_t length;
    bool retain;
} Publication;

/* Owned, and not yet connecting. */
Broker *broker_new(const BrokerSettings *settings);
void broker_start(Broker *broker);

/* Disconnects, which makes the status "offline". After that `tend` is not called, and publishing
 * fails. */
void broker_stop(Broker *broker);
void broker_free(Broker *broker);

/* Waits, within the delivery's time, for a connection that is being made. */
VigilError *broker_await(Broker *broker, const VigilDelivery *delivery);

/* Publishes at QoS 1 if connected, and does not wait. */
void broker_post(Broker *broker, const Publication *publication);

/* Publishes at QoS 1, and waits for the broker to take it. Calls must not overlap. */
VigilError *broker_publish(Broker *broker, const Publication *publication, VigilDelivery *delivery);

#endif
