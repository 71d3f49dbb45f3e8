/* Values as the JSON that crosses the network. Blobs travel apart. */
#ifndef VIGIL_NATS_WIRE_H
#define VIGIL_NATS_WIRE_H

#include <jansson.h>
#include <vigil/value.h>

/* Both are owned. A blob is its length. */
json_t *wire_text(const char *text);
json_t *wire_value(const VigilValue *value);

/* Reads null or a value of `type`, which is not blob. Text is borrowed from `json`. */
VigilError *unwire_value(const json_t *json, VigilType type, VigilValue *value);

/* Borrowed: the text under `key`, or nullptr. */
static inline const char *text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

/* The whole number under `key`, or 0. */
static inline int64_t integer_at(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

#endif
