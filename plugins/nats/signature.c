#include "signature.h"

#include <errno.h>
#include <glib.h>
#include <openssl/pem.h>
#include <string.h>

enum { SIGNATURE_BYTES = 64 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_PKEY, EVP_PKEY_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_MD_CTX, EVP_MD_CTX_free)

static VigilError *load_key(const char *path, bool is_private, EVP_PKEY **key) {
    FILE *file = fopen(path, "re");
    if (!file)
        return vigil_error_new("%s: %s", path, g_strerror(errno));
    *key = is_private ? PEM_read_PrivateKey(file, nullptr, nullptr, nullptr)
                      : PEM_read_PUBKEY(file, nullptr, nullptr, nullptr);
    fclose(file);
    if (!*key || EVP_PKEY_id(*key) != EVP_PKEY_ED25519)
        return vigil_error_new("%s: not an Ed25519 %s key in PEM", path,
                               is_private ? "private" : "public");
    return nullptr;
}

VigilError *sign_text(const char *private_key, const char *text, char **signature) {
    g_autoptr(EVP_PKEY) key = nullptr;
    VIGIL_TRY(load_key(private_key, true, &key));
    g_autoptr(EVP_MD_CTX) context = EVP_MD_CTX_new();
    unsigned char bytes[SIGNATURE_BYTES];
    size_t length = sizeof bytes;
    if (EVP_DigestSignInit(context, nullptr, nullptr, nullptr, key) != 1 ||
        EVP_DigestSign(context, bytes, &length, (const unsigned char *)text, strlen(text)) != 1)
        return vigil_error_new("%s: signing failed", private_key);
    *signature = g_base64_encode(bytes, length);
    return nullptr;
}

VigilError *verify_text(const char *public_key, const char *text, const char *signature) {
    g_autoptr(EVP_PKEY) key = nullptr;
    VIGIL_TRY(load_key(public_key, false, &key));
    if (!text)
        return nullptr;
    if (!signature)
        return vigil_error_new("it is not signed, and this node runs only what %s verifies",
                               public_key);
    gsize length;
    g_autofree guchar *bytes = g_base64_decode(signature, &length);
    g_autoptr(EVP_MD_CTX) context = EVP_MD_CTX_new();
    if (EVP_DigestVerifyInit(context, nullptr, nullptr, nullptr, key) != 1 ||
        EVP_DigestVerify(context, bytes, length, (const unsigned char *)text, strlen(text)) != 1)
        return vigil_error_new("its signature does not match %s", public_key);
    return nullptr;
}
