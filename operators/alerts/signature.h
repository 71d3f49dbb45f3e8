/* Signatures as Standard Webhooks defines them. Any thread. */
#ifndef ALERTS_SIGNATURE_H
#define ALERTS_SIGNATURE_H

#include <glib.h>
#include <vigil/error.h>

/* `*key` is owned: the base64 after `whsec_` decoded, or any other secret as it is. */
VigilError *signature_key(const char *secret, GBytes **key);

/* Owned: the value of the header `webhook-signature`. */
char *signature_make(GBytes *key, const char *id, int64_t timestamp, GBytes *body);

#endif
