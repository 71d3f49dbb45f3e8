#include "release.h"
#include "signature.h"
#include "wire.h"

#include <string.h>

enum { MAX_FILE_BYTES = 256 << 20 };

static char *file_key(const char *role, const char *hash, const char *part) {
    g_autofree char *prefix = prefixed("file.", role);
    return g_strjoin(".", prefix, hash, part, nullptr);
}

static char *part_key(const char *role, const char *hash, uint64_t offset) {
    g_autofree char *part = g_strdup_printf("%" G_GUINT64_FORMAT, offset / PART_BYTES);
    return file_key(role, hash, part);
}

/* Owned: the path from the config's folder, so that the config finds the file as it does here; for
 * a file elsewhere, its last name. */
static char *pushed_name(const char *path, const char *config) {
    g_autofree char *full_config = g_canonicalize_filename(config, nullptr);
    g_autofree char *full = g_canonicalize_filename(path, nullptr);
    size_t folder = strrchr(full_config, '/') + 1 - full_config;
    return strncmp(full, full_config, folder) == 0 ? g_strdup(full + folder)
                                                   : g_path_get_basename(full);
}

static VigilError *store_parts(Link *link, const char *role, VigilBlob *file, const char *name,
                               json_t *files) {
    uint64_t size = vigil_blob_length(file);
    if (size > MAX_FILE_BYTES)
        return vigil_error_new("a pushed file can be at most 256 MiB");
    const uint8_t *bytes;
    VIGIL_TRY(vigil_blob_bytes(file, &bytes));
    g_autofree char *hash = g_compute_checksum_for_data(G_CHECKSUM_SHA256, bytes, size);
    if (json_object_get(files, name) ||
        json_object_set_new(files, name,
                            json_pack("{ss sI}", "sha256", hash, "size", (json_int_t)size)) != 0)
        return vigil_error_new("its name is given twice, or is not UTF-8");
    for (uint64_t offset = 0; offset < size; offset += PART_BYTES) {
        g_autofree char *key = part_key(role, hash, offset);
        VIGIL_TRY(nats_error(kvStore_Put(nullptr, link->store, key, bytes + offset,
                                         (int)MIN(PART_BYTES, size - offset))));
    }
    return nullptr;
}

/* Names each file from the folder of `config`, or with nullptr by its last name. */
static VigilError *store_files(Link *link, const char *role, const char *const *paths,
                               const char *config, json_t *files) {
    for (; paths && *paths; paths++) {
        g_autofree char *name = pushed_name(*paths, config ? config : *paths);
        VigilBlob *file;
        VIGIL_TRY(vigil_blob_open(*paths, VIGIL_MEDIA_BINARY, &file));
        VigilError *error = store_parts(link, role, file, name, files);
        vigil_blob_unref(file);
        VIGIL_TRY(vigil_error_prefix(error, "%s", *paths));
    }
    return nullptr;
}

/* Keeps the files of the last release too, which a node may be downloading. */
static VigilError *remove_old_files(Link *link, const char *role, const char *manifest,
                                    const char *last) {
    g_autofree char *key = file_key(role, "", nullptr);
    g_autofree char *prefix = g_strconcat(STORE_SUBJECT, key, nullptr);
    g_autoptr(GPtrArray) parts = nullptr;
    VIGIL_TRY(link_list(link, STORE_STREAM, prefix, &parts));
    for (guint i = 0; i < parts->len; i++) {
        const char *part = parts->pdata[i];
        g_autofree char *hash = g_strndup(part, strcspn(part, "."));
        g_autofree char *pattern = file_key(role, hash, "*");
        if (g_str_has_suffix(part, ".0") && !strstr(manifest, hash) &&
            !(last && strstr(last, hash)))
            VIGIL_TRY(store_purge(link, pattern));
    }
    return nullptr;
}

VigilError *release_publish(Link *link, const VigilPush *push, int64_t *version) {
    g_autofree char *key = prefixed(RELEASE_KEY, push->role);
    json_auto_t *last = nullptr;
    uint64_t revision;
    VIGIL_TRY(store_get(link, key, &last, &revision, nullptr));
    *version = MAX(g_get_real_time(), integer_at(last, "version") + 1);

    g_autofree char *config = g_path_get_basename(push->config);
    json_auto_t *manifest =
        json_pack("{so sI so s{} s{}}", "role", wire_text(push->role), "version",
                  (json_int_t)*version, "config", wire_text(config), "files", "plugins");
    json_t *files = json_object_get(manifest, "files");
    VIGIL_TRY(
        store_files(link, push->role, (const char *[]){push->config, nullptr}, nullptr, files));
    VIGIL_TRY(store_files(link, push->role, push->files, push->config, files));
    VIGIL_TRY(store_files(link, push->role, push->plugins, nullptr,
                          json_object_get(manifest, "plugins")));

    g_autofree char *text = json_dumps(manifest, JSON_COMPACT);
    g_autofree char *signature = nullptr;
    if (push->key)
        VIGIL_TRY(sign_text(push->key, text, &signature));
    json_auto_t *envelope = json_pack("{sI ss ss*}", "version", (json_int_t)*version, "manifest",
                                      text, "signature", signature);
    VIGIL_TRY(store_put(link, key, envelope, &revision));
    return remove_old_files(link, push->role, text, text_at(last, "manifest"));
}

static bool stays_inside(const char *name) {
    g_auto(GStrv) steps = g_strsplit(name ? name : "", "/", -1);
    const char *const *each = (const char *const *)steps;
    return *each && !g_strv_contains(each, "") && !g_strv_contains(each, ".") &&
           !g_strv_contains(each, "..");
}

VigilError *release_open(const json_t *envelope, const char *role, const char *trust,
                         json_t **manifest) {
    const char *text = text_at(envelope, "manifest");
    *manifest = text ? json_loads(text, 0, nullptr) : nullptr;
    if (!*manifest || !stays_inside(text_at(*manifest, "config")))
        return vigil_error_new("it is not a release");
    if (trust)
        VIGIL_TRY(verify_text(trust, text, text_at(envelope, "signature")));
    if (g_strcmp0(text_at(*manifest, "role"), role) != 0)
        return vigil_error_new("it was made for another role");
    return nullptr;
}

static VigilError *download_file(Link *link, const char *role, const json_t *file, const char *path,
                                 bool *may_retry) {
    const char *hash = text_at(file, "sha256");
    uint64_t size = integer_at(file, "size");
    if (!hash || size > MAX_FILE_BYTES)
        return vigil_error_new("its entry is malformed");
    g_autoptr(GString) content = g_string_new(nullptr);
    for (uint64_t offset = 0; offset < size; offset += PART_BYTES) {
        g_autofree char *key = part_key(role, hash, offset);
        g_autoptr(kvEntry) part = nullptr;
        natsStatus status = kvStore_Get(&part, link->store, key);
        *may_retry = status != NATS_OK && status != NATS_NOT_FOUND;
        VIGIL_TRY(nats_error(status));
        g_string_append_len(content, kvEntry_Value(part), kvEntry_ValueLen(part));
    }
    g_autofree char *actual =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)content->str, content->len);
    if (strcmp(actual, hash) != 0)
        return vigil_error_new("it does not match its hash");

    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GError) failure = nullptr;
    g_mkdir_with_parents(folder, 0700);
    if (!g_file_set_contents_full(path, content->str, (gssize)content->len,
                                  G_FILE_SET_CONTENTS_CONSISTENT, 0600, &failure))
        return vigil_error_new("%s", failure->message);
    return nullptr;
}

VigilError *release_download(Link *link, const char *role, json_t *files, const char *folder,
                             bool *may_retry) {
    const char *name;
    json_t *file;
    json_object_foreach(files, name, file) {
        g_autofree char *path = g_build_filename(folder, name, nullptr);
        VigilError *error = stays_inside(name)
                                ? download_file(link, role, file, path, may_retry)
                                : vigil_error_new("its name leads out of the node's folder");
        VIGIL_TRY(vigil_error_prefix(error, "%s", name));
    }
    return nullptr;
}
