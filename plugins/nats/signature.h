/* Ed25519 signatures, in base64, with keys in PEM files. */
#ifndef VIGIL_NATS_SIGNATURE_H
#define VIGIL_NATS_SIGNATURE_H

#include <vigil/error.h>

/* `*signature` is owned. */
VigilError *sign_text(const char *private_key, const char *text, char **signature);

/* With a nullptr `text` it only checks that the key can be read. */
VigilError *verify_text(const char *public_key, const char *text, const char *signature);

#endif
