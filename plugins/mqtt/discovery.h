/* Topics, and the messages by which Home Assistant learns of them. Any thread. */
#ifndef MQTT_DISCOVERY_H
#define MQTT_DISCOVERY_H

#include "broker.h"

/* Owned: "BASE/CAMERA/LEAF", with the camera and the leaf made fit for a topic. */
char *topic_of(const char *base, const char *camera, const char *leaf);

/* Borrowed or static: the leaf for a kind of event. Those about the camera itself share one. */
const char *leaf_of_event(const char *event);

#define PICTURE_LEAF "picture"

typedef struct {
    const char *prefix; /* Home Assistant's */
    const char *base, *status_topic;
    bool with_picture;
} Discovery;

/* Publishes, retained, a device for `camera` with its event and image entities. */
void discovery_announce(const Discovery *discovery, Broker *broker, const char *camera);

#endif
