#include "signature.h"

#include <string.h>
#include <vigil/log.h>

#define PREFIX "whsec_"

VigilError *signature_key(const char *secret, GBytes **key) {
    if (!g_str_has_prefix(secret, PREFIX)) {
        *key = g_bytes_new(secret, strlen(secret));
        return nullptr;
    }
    const char *encoded = secret + strlen(PREFIX);
    vigil_secret_add(encoded);
    size_t digits = strspn(encoded, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+/"), length;
    if (digits < 2 || encoded[digits + strspn(encoded + digits, "=")])
        return vigil_error_new("what follows " PREFIX " in the secret is not base64");
    g_autofree char *padded =
        g_strdup_printf("%.*s%.*s", (int)digits, encoded, (int)(4 - digits % 4) % 4, "===");
    guchar *bytes = g_base64_decode(padded, &length);
    *key = g_bytes_new_take(bytes, length);
    return nullptr;
}

char *signature_make(GBytes *key, const char *id, int64_t timestamp, GBytes *body) {
    g_autofree char *lead = g_strdup_printf("%s.%" G_GINT64_FORMAT ".", id, timestamp);
    GHmac *hmac =
        g_hmac_new(G_CHECKSUM_SHA256, g_bytes_get_data(key, nullptr), g_bytes_get_size(key));
    g_hmac_update(hmac, (const guchar *)lead, -1);
    if (g_bytes_get_size(body))
        g_hmac_update(hmac, g_bytes_get_data(body, nullptr), (gssize)g_bytes_get_size(body));
    guint8 digest[32];
    size_t length = sizeof digest;
    g_hmac_get_digest(hmac, digest, &length);
    g_hmac_unref(hmac);
    g_autofree char *encoded = g_base64_encode(digest, length);
    return g_strconcat("v1,", encoded, nullptr);
}
