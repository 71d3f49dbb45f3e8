/* Secrets that must appear in no output. */
#include <glib.h>
#include <pthread.h>
#include <string.h>
#include <vigil/log.h>

/* Replacing a shorter secret wherever its letters occur would garble messages, and the gaps would
 * give it away. Inside a URL it is hidden all the same. */
enum { SHORTEST_SECRET = 4 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GPtrArray *secrets; /* longest first, since one may contain another */

static int longest_first(gconstpointer a, gconstpointer b) {
    return (int)strlen(*(char *const *)b) - (int)strlen(*(char *const *)a);
}

/* Takes `form`, which may be nullptr. */
static void remember(char *form) {
    pthread_mutex_lock(&lock);
    if (!secrets)
        secrets = g_ptr_array_new();
    if (form && strlen(form) >= SHORTEST_SECRET &&
        !g_ptr_array_find_with_equal_func(secrets, form, g_str_equal, nullptr)) {
        g_ptr_array_add(secrets, g_steal_pointer(&form));
        g_ptr_array_sort(secrets, longest_first);
    }
    pthread_mutex_unlock(&lock);
    g_free(form);
}

void vigil_secret_add(const char *secret) {
    if (!secret)
        return;
    remember(g_strdup(secret));
    remember(g_uri_escape_string(secret, nullptr, false));
    remember(g_uri_escape_string(secret, G_URI_RESERVED_CHARS_SUBCOMPONENT_DELIMITERS, false));
    remember(g_uri_unescape_string(secret, nullptr));
}

/* Group 1 is the secret. A password runs to the last `@`, since people leave theirs unescaped,
 * unless what follows the colon is a port. */
static const char *const url_patterns[] = {
    "://[^/\\s:\\[]*:(?!\\d{1,5}/)(\\S+)@",
    "[?&;_](?:[a-z_-]*(?:password|passwd|pwd|secret|token|signature)|pass|auth|sig|"
    "(?:api|access)?[_-]?key)=([^&\\s\"']+)",
};

static GRegex *url_pattern(size_t index) {
    static GRegex *compiled[G_N_ELEMENTS(url_patterns)];
    pthread_mutex_lock(&lock);
    if (!compiled[index])
        compiled[index] =
            g_regex_new(url_patterns[index], G_REGEX_CASELESS | G_REGEX_RAW, 0, nullptr);
    pthread_mutex_unlock(&lock);
    return compiled[index];
}

void vigil_secret_add_url(const char *url) {
    /* A space ends a URL inside a message, but here it may be part of the password. */
    g_autoptr(GString) spaceless = g_string_new(url);
    if (!g_str_has_prefix(spaceless->str, "gst:"))
        g_string_replace(spaceless, " ", "%20", 0);
    for (size_t i = 0; i < G_N_ELEMENTS(url_patterns); i++) {
        g_autoptr(GMatchInfo) match = nullptr;
        g_regex_match(url_pattern(i), spaceless->str, 0, &match);
        for (; g_match_info_matches(match); g_match_info_next(match, nullptr)) {
            g_autofree char *secret = g_match_info_fetch(match, 1);
            vigil_secret_add(secret);
        }
    }
}

static gboolean hide(const GMatchInfo *match, GString *result, gpointer unused) {
    const char *text = g_match_info_get_string(match);
    int start, end, secret_start, secret_end;
    g_match_info_fetch_pos(match, 0, &start, &end);
    g_match_info_fetch_pos(match, 1, &secret_start, &secret_end);
    g_string_append_printf(result, "%.*s***%.*s", secret_start - start, text + start,
                           end - secret_end, text + secret_end);
    return false;
}

char *vigil_secret_scrub(const char *text) {
    GString *known = g_string_new(text);
    pthread_mutex_lock(&lock);
    for (guint i = 0; secrets && i < secrets->len; i++)
        g_string_replace(known, secrets->pdata[i], "***", 0);
    pthread_mutex_unlock(&lock);

    g_autofree char *clean = g_string_free(known, false);
    for (size_t i = 0; i < G_N_ELEMENTS(url_patterns) && strstr(clean, "://"); i++) {
        char *hidden =
            g_regex_replace_eval(url_pattern(i), clean, -1, 0, 0, hide, nullptr, nullptr);
        g_free(clean);
        clean = hidden ? hidden : g_strdup("***");
    }
    return g_utf8_make_valid(clean, -1);
}
