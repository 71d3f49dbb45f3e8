#include "access.h"

#include <errno.h>
#include <sys/random.h>
#include <vigil/log.h>
#include <vigil/text.h>

#include "listener.h"

enum {
    MAX_GUESSES = 10, /* from one peer in a minute */
    MAX_GUESSERS = 4096,
    COOKIE_SECONDS = 30 * 24 * 3600,
    TOKEN_BYTES = 18,
};

typedef struct {
    int64_t since;
    int count;
} Guesses;

struct Access {
    char *token;
    char *cookie_name, *cookie_value; /* cookies ignore ports, so the name holds ours */
    bool on_loopback, tls;
    GHashTable *guessers;
};

Access *access_new(const char *token, bool on_loopback, bool tls, unsigned port) {
    Access *self = g_new(Access, 1);
    *self = (Access){
        .token = g_strdup(token),
        .cookie_name = g_strdup_printf("vigil-%u", port),
        .on_loopback = on_loopback,
        .tls = tls,
        .guessers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    if (token)
        self->cookie_value = g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)token,
                                                       strlen(token), "cookie", -1);
    return self;
}

void access_free(Access *access) {
    if (!access)
        return;
    g_free(access->token);
    g_free(access->cookie_name);
    g_free(access->cookie_value);
    g_hash_table_unref(access->guessers);
    g_free(access);
}

/* Another site can point a name of its own at 127.0.0.1, and then counts as this site. */
static bool is_local_host(const char *header) {
    g_autoptr(GSocketConnectable) parsed =
        header ? g_network_address_parse(header, 80, nullptr) : nullptr;
    if (!parsed)
        return false;
    g_autofree char *name =
        g_ascii_strdown(g_network_address_get_hostname(G_NETWORK_ADDRESS(parsed)), -1);
    g_autoptr(GInetAddress) address = g_inet_address_new_from_string(name);
    if (address)
        return g_inet_address_get_is_loopback(address);
    return strcmp(name, "localhost") == 0 || g_str_has_suffix(name, ".localhost");
}

/* Programs send neither header. Browsers send Sec-Fetch-Site, or over plain HTTP only Origin. */
static bool is_cross_site(const Request *request) {
    const char *site = request_header(request, "Sec-Fetch-Site");
    if (site)
        return strcmp(site, "same-origin") != 0 && strcmp(site, "none") != 0;
    const char *origin = request_header(request, "Origin"), *host = request_header(request, "Host");
    if (!origin)
        return false;
    const char *authority = strstr(origin, "://");
    return !authority || !host || g_ascii_strcasecmp(authority + 3, host) != 0;
}

/* Digests are compared, so that the time tells nothing of the secret, not even its length. */
static bool is_secret(const char *given, const char *secret) {
    g_autofree char *a = g_compute_checksum_for_string(G_CHECKSUM_SHA256, given, -1);
    g_autofree char *b = g_compute_checksum_for_string(G_CHECKSUM_SHA256, secret, -1);
    volatile unsigned char difference = 0;
    for (size_t i = 0; a[i]; i++)
        difference |= a[i] ^ b[i];
    return difference == 0;
}

/* Owned, or nullptr. Cameras can send only Basic, whose password is then the token. */
static char *shown_token(const Request *request) {
    const char *header = request_header(request, "Authorization");
    if (header && g_ascii_strncasecmp(header, "Bearer ", 7) == 0)
        return g_strstrip(g_strdup(header + 7));
    if (!header || g_ascii_strncasecmp(header, "Basic ", 6) != 0)
        return nullptr;
    gsize length;
    g_autofree char *pair = (char *)g_base64_decode(header + 6, &length);
    const char *colon = length ? memchr(pair, ':', length) : nullptr;
    return colon ? g_strndup(colon + 1, pair + length - colon - 1) : nullptr;
}

/* Owned, or nullptr. */
static char *shown_cookie(const Access *self, const Request *request) {
    const char *header = request_header(request, "Cookie");
    GHashTable *cookies = soup_header_parse_semi_param_list(header ? header : "");
    char *value = g_strdup(g_hash_table_lookup(cookies, self->cookie_name));
    soup_header_free_param_list(cookies);
    return value;
}

static void set_cookie(const Access *self, Request *request, bool valid) {
    g_autofree char *cookie = g_strdup_printf(
        "%s=%s; Max-Age=%d; Path=/; HttpOnly; SameSite=Strict%s", self->cookie_name,
        valid ? self->cookie_value : "", valid ? COOKIE_SECONDS : 0, self->tls ? "; Secure" : "");
    reply_header(request, "Set-Cookie", cookie);
}

static gboolean has_lapsed(void *peer, void *guesses, void *unused) {
    return g_get_monotonic_time() - ((Guesses *)guesses)->since >= G_TIME_SPAN_MINUTE;
}

/* A peer that is shut out is not told whether its token is right, or it could go on guessing. */
static VigilError *check_guesses(Access *self, Request *request, const char *peer) {
    g_hash_table_foreach_remove(self->guessers, has_lapsed, nullptr);
    const Guesses *guesses = g_hash_table_lookup(self->guessers, peer);
    if (guesses ? guesses->count < MAX_GUESSES : g_hash_table_size(self->guessers) < MAX_GUESSERS)
        return nullptr;
    reply_header(request, "Retry-After", "60");
    return request_fail(request, 429, vigil_error_new("too many wrong tokens; wait a minute"));
}

static void count_guess(Access *self, const char *peer) {
    Guesses *guesses = g_hash_table_lookup(self->guessers, peer);
    if (!guesses) {
        guesses = g_memdup2(&(Guesses){g_get_monotonic_time()}, sizeof(Guesses));
        g_hash_table_insert(self->guessers, g_strdup(peer), guesses);
    }
    guesses->count++;
}

static VigilError *check_token(Access *self, Request *request) {
    bool from_page = request_header(request, "X-Vigil-Page") != nullptr;
    g_autofree char *token = shown_token(request);
    g_autofree char *cookie = shown_cookie(self, request);
    if (token || cookie) {
        g_autofree char *peer = peer_name(soup_server_message_get_remote_address(request->message));
        VIGIL_TRY(check_guesses(self, request, peer));
        bool right = token ? is_secret(token, self->token) : is_secret(cookie, self->cookie_value);
        /* Use renews the cookie, or a screen that is left on would one day stop showing alerts. */
        if (right ? from_page : !token)
            set_cookie(self, request, right);
        if (right)
            return nullptr;
        count_guess(self, peer);
    }
    /* Cameras wait for Basic to be offered; a browser would answer it with a dialog of its own. */
    bool is_browser = from_page || (cookie && !token) ||
                      g_strcmp0(request_header(request, "Accept"), "text/event-stream") == 0;
    reply_header(request, "WWW-Authenticate",
                 is_browser ? "Bearer realm=\"Vigil\"" : "Basic realm=\"Vigil\"");
    return request_fail(request, SOUP_STATUS_UNAUTHORIZED,
                        vigil_error_new(token ? "that is not the token" : "a token is needed"));
}

VigilError *access_check(Access *access, Request *request, bool needs_token) {
    if (access->on_loopback && !is_local_host(request_header(request, "Host")))
        return request_fail(request, SOUP_STATUS_FORBIDDEN,
                            vigil_error_new("on loopback, Host must be localhost or its address"));
    const char *method = soup_server_message_get_method(request->message);
    if (method != SOUP_METHOD_GET && method != SOUP_METHOD_HEAD && is_cross_site(request))
        return request_fail(request, SOUP_STATUS_FORBIDDEN,
                            vigil_error_new("other sites can change nothing here"));
    return needs_token && access->token ? check_token(access, request) : nullptr;
}

static VigilError *make_token(const char *path) {
    guchar bytes[TOKEN_BYTES];
    g_autofree char *folder = g_path_get_dirname(path);
    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes || g_mkdir_with_parents(folder, 0700))
        return vigil_error_new("%s: %s; give a token yourself", path, g_strerror(errno));
    g_autofree char *token = g_base64_encode(bytes, sizeof bytes);
    g_autofree char *line = g_strconcat(g_strdelimit(token, "+/", 'x'), "\n", nullptr);
    g_autoptr(GError) failure = nullptr;
    if (!g_file_set_contents_full(path, line, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, &failure))
        return vigil_error_new("%s; give a token yourself", failure->message);
    return nullptr;
}

VigilError *access_stored_token(const char *purpose, char **token, char **path) {
    g_autofree char *file = g_strdup_printf("%s/vigil/%s-token", g_get_user_state_dir(), purpose);
    if (!g_file_test(file, G_FILE_TEST_EXISTS))
        VIGIL_TRY(make_token(file));
    g_autofree char *text = nullptr;
    VIGIL_TRY(vigil_text_load(file, 4096, &text, nullptr));
    if (!*g_strstrip(text))
        return vigil_error_new("%s: the file is empty; delete it to get a new token", file);
    vigil_secret_add(text);
    *token = g_steal_pointer(&text);
    *path = g_steal_pointer(&file);
    return nullptr;
}
