#include "link.h"

#include <string.h>
#include <vigil/log.h>
#include <vigil/text.h>

enum { CLUSTER_REPLICAS = 3 };

Link *link_new(const char *urls) {
    g_auto(GStrv) each = g_strsplit(urls, ",", -1);
    for (char **url = each; *url; url++) {
        vigil_secret_add_url(*url);
        /* A user name with no password is a token. */
        g_autoptr(GUri) parts = g_uri_parse(*url, G_URI_FLAGS_HAS_PASSWORD, nullptr);
        if (parts && !g_uri_get_password(parts))
            vigil_secret_add(g_uri_get_user(parts));
    }
    Link *link = g_new0(Link, 1);
    link->urls = g_strdup(urls);
    return link;
}

void link_free(Link *link) {
    if (!link)
        return;
    kvStore_Destroy(link->store);
    jsCtx_Destroy(link->jetstream);
    natsConnection_Destroy(link->connection);
    g_free(link->urls);
    g_free(link);
}

VigilError *nats_error(natsStatus status) {
    if (status == NATS_OK)
        return nullptr;
    natsStatus last;
    const char *detail = nats_GetLastError(&last);
    const char *after_place = detail && last == status ? strstr(detail, "): ") : nullptr;
    return vigil_error_new("%s", after_place ? after_place + 3 : natsStatus_GetText(status));
}

/* Each caller finds out about the errors that concern it; by default the library prints them all.
 */
static void ignore_error(natsConnection *connection, natsSubscription *subscription,
                         natsStatus status, void *unused) {}

static VigilError *set_credentials(natsOptions *options, const char *urls) {
    const char *credentials = g_getenv("NATS_CREDS"), *authority = g_getenv("NATS_CA");
    const char *certificate = g_getenv("NATS_CERT"), *key = g_getenv("NATS_KEY");
    if (authority || certificate || strstr(urls, "tls://"))
        VIGIL_TRY(nats_error(natsOptions_SetSecure(options, true)));
    if (authority)
        VIGIL_TRY(vigil_error_prefix(
            nats_error(natsOptions_LoadCATrustedCertificates(options, authority)), "NATS_CA"));
    if (certificate)
        VIGIL_TRY(vigil_error_prefix(nats_error(natsOptions_LoadCertificatesChain(
                                         options, certificate, key ? key : certificate)),
                                     "NATS_CERT"));
    return credentials
               ? nats_error(natsOptions_SetUserCredentialsFromFiles(options, credentials, nullptr))
               : nullptr;
}

static VigilError *connect_with(Link *link, natsOptions *options) {
    g_auto(GStrv) urls = g_strsplit(link->urls, ",", -1);
    for (char **url = urls; *url; url++)
        g_strstrip(*url);
    VIGIL_TRY(
        nats_error(natsOptions_SetServers(options, (const char **)urls, (int)g_strv_length(urls))));
    VIGIL_TRY(set_credentials(options, link->urls));
    natsOptions_SetName(options, "vigil");
    natsOptions_SetTimeout(options, WAIT_MS);
    natsOptions_SetMaxReconnect(options, -1);
    natsOptions_SetReconnectWait(options, 500);
    natsOptions_SetPingInterval(options, WAIT_MS); /* notices a cut link in seconds, not minutes */
    natsOptions_SetWriteDeadline(options, 5 * WAIT_MS);
    natsOptions_SetSendAsap(options, true);
    natsOptions_SetErrorHandler(options, ignore_error, nullptr);
    VIGIL_TRY(nats_error(natsConnection_Connect(&link->connection, options)));
    jsOptions waiting;
    jsOptions_Init(&waiting);
    waiting.Wait = WAIT_MS;
    return nats_error(natsConnection_JetStream(&link->jetstream, link->connection, &waiting));
}

VigilError *link_connect(Link *link) {
    VigilError *error = nullptr;
    if (!link->connection) {
        natsOptions *options = nullptr;
        error = nats_error(natsOptions_Create(&options));
        if (!error)
            error = connect_with(link, options);
        natsOptions_Destroy(options);
    } else if (natsConnection_Status(link->connection) != NATS_CONN_STATUS_CONNECTED) {
        error = vigil_error_new("not connected");
    }
    return vigil_error_prefix(error, "%s", link->urls);
}

VigilError *link_ensure_stream(Link *link, jsStreamConfig *config) {
    jsStreamInfo *info = nullptr;
    natsStatus status = js_GetStreamInfo(&info, link->jetstream, config->Name, nullptr, nullptr);
    jsStreamInfo_Destroy(info);
    jsErrCode code = 0;
    config->Replicas = CLUSTER_REPLICAS;
    if (status == NATS_NOT_FOUND)
        status = js_AddStream(nullptr, link->jetstream, config, nullptr, &code);
    config->Replicas = 1;
    if (code == JSStreamReplicasNotSupportedErr)
        status = js_AddStream(nullptr, link->jetstream, config, nullptr, nullptr);
    if (status == NATS_NO_RESPONDERS)
        return vigil_error_new("%s: JetStream is not enabled", link->urls);
    return vigil_error_prefix(nats_error(status), "the stream %s", config->Name);
}

VigilError *link_open_store(Link *link) {
    VIGIL_TRY(link_connect(link));
    if (link->store)
        return nullptr;
    /* A store is a stream of this shape. Reads go to its leader, so they are never stale. */
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Name = STORE_STREAM;
    config.Subjects = (const char *[]){STORE_SUBJECT ">"};
    config.SubjectsLen = 1;
    config.MaxMsgsPerSubject = 1;
    config.AllowRollup = true;
    VIGIL_TRY(link_ensure_stream(link, &config));
    return nats_error(js_KeyValue(&link->store, link->jetstream, STORE));
}

VigilError *link_list(Link *link, const char *stream, const char *prefix, GPtrArray **tokens) {
    g_autofree char *filter = g_strconcat(prefix, ">", nullptr);
    jsOptions options;
    jsOptions_Init(&options);
    options.Stream.Info.SubjectsFilter = filter;
    jsStreamInfo *info = nullptr;
    natsStatus status = js_GetStreamInfo(&info, link->jetstream, stream, &options, nullptr);
    if (status != NATS_NOT_FOUND)
        VIGIL_TRY(nats_error(status));
    *tokens = g_ptr_array_new_with_free_func(g_free);
    const jsStreamStateSubjects *subjects = info ? info->State.Subjects : nullptr;
    for (int i = 0; subjects && i < subjects->Count; i++)
        g_ptr_array_add(*tokens, g_strdup(subjects->List[i].Subject + strlen(prefix)));
    g_ptr_array_sort(*tokens, vigil_text_order);
    jsStreamInfo_Destroy(info);
    return nullptr;
}

VigilError *store_get(Link *link, const char *key, json_t **value, uint64_t *revision,
                      double *age) {
    g_autoptr(kvEntry) entry = nullptr;
    natsStatus status = kvStore_Get(&entry, link->store, key);
    if (status != NATS_NOT_FOUND)
        VIGIL_TRY(nats_error(status));
    *value =
        entry ? json_loadb(kvEntry_Value(entry), kvEntry_ValueLen(entry), 0, nullptr) : nullptr;
    if (revision)
        *revision = entry ? kvEntry_Revision(entry) : 0;
    if (age && entry)
        *age = MAX(0, (double)(nats_NowInNanoSeconds() - kvEntry_Created(entry)) / 1e9);
    return nullptr;
}

VigilError *store_put(Link *link, const char *key, const json_t *value, uint64_t *revision) {
    g_autofree char *text = json_dumps(value, JSON_COMPACT);
    int length = (int)strlen(text);
    uint64_t written = 0;
    VIGIL_TRY(nats_error(revision
                             ? kvStore_Update(&written, link->store, key, text, length, *revision)
                             : kvStore_Put(nullptr, link->store, key, text, length)));
    if (revision)
        *revision = written;
    return nullptr;
}

VigilError *store_purge(Link *link, const char *pattern) {
    g_autofree char *subject = g_strconcat(STORE_SUBJECT, pattern, nullptr);
    jsOptions options;
    jsOptions_Init(&options);
    options.Stream.Purge.Subject = subject;
    return nats_error(js_PurgeStream(link->jetstream, STORE_STREAM, &options, nullptr));
}

static bool is_token_character(char character) {
    return g_ascii_isalnum(character) || character == '-' || character == '_';
}

char *token_of(const char *name) {
    GString *token = g_string_new(nullptr);
    for (; *name; name++) {
        if (is_token_character(*name))
            g_string_append_c(token, *name);
        else
            g_string_append_printf(token, "=%02X", (unsigned char)*name);
    }
    return g_string_free(token, false);
}

char *name_of(const char *token) {
    g_autofree char *escaped = g_strdelimit(g_strdup(token), "=", '%');
    char *name = g_uri_unescape_string(escaped, nullptr);
    return name ? name : g_strdup(token);
}

char *prefixed(const char *prefix, const char *name) {
    g_autofree char *token = token_of(name);
    return g_strconcat(prefix, token, nullptr);
}

bool note_trouble(bool *in_trouble, const char *what, VigilError *error) {
    if (error && !*in_trouble)
        vigil_log(VIGIL_LOG_WARNING, "%s: %s; trying again", what, vigil_error_message(error));
    else if (!error && *in_trouble)
        vigil_log(VIGIL_LOG_INFO, "%s: working again", what);
    *in_trouble = error;
    vigil_error_free(error);
    return !*in_trouble;
}

VigilError *check_address(VigilStage *stage, const char **urls, const char *stream) {
    if (!*urls)
        *urls = g_getenv("NATS_URL");
    if (!*urls)
        *urls = NATS_DEFAULT_URL;
    for (; *stream; stream++)
        if (!is_token_character(*stream))
            return vigil_stage_blame(
                stage, "stream", vigil_error_new("a stream's name is letters, digits, _ and -"));
    return nullptr;
}

char *stream_prefix(const char *stream) {
    return g_strconcat("vigil.stream.", stream, ".", nullptr);
}
