#include <vigil/url.h>

#include <glib.h>
#include <string.h>
#include <vigil/log.h>

/* Owned. A stray `%` shows that the text was not encoded. */
static char *decode(const char *start, const char *end) {
    char *decoded = g_uri_unescape_segment(start, end, nullptr);
    return decoded ? decoded : g_strndup(start, end - start);
}

/* People leave `@`, `/` and `#` in passwords unescaped, and paths hold `@` too. So unless the URL
 * begins with a host, the login ends at the first `@` that an unmistakable host follows. */
static const char *find_host(const char *authority) {
    if (g_regex_match_simple("^(\\[[^]/]+\\]|[\\w.-]+)(:\\d+)?($|[/?])", authority, G_REGEX_RAW, 0))
        return authority;
    const char *at = strchr(authority, '@');
    while (at && strchr(at + 1, '@') &&
           !g_regex_match_simple("^@([\\w-]+\\.[\\w.-]+(:\\d+)?|[\\w-]+:\\d+)[/?]", at, G_REGEX_RAW,
                                 0))
        at = strchr(at + 1, '@');
    return at ? at + 1 : authority;
}

char *vigil_url_take_login(const char *url, char **user, char **password) {
    *user = *password = nullptr;
    const char *authority = strstr(url, "://");
    authority = authority ? authority + 3 : url;
    const char *host = find_host(authority);
    if (host == authority)
        return g_strdup(url);
    const char *end = host - 1;
    const char *colon = memchr(authority, ':', end - authority);
    *user = decode(authority, colon ? colon : end);
    if (colon) {
        *password = decode(colon + 1, end);
        vigil_secret_add(*password);
    }
    return g_strdup_printf("%.*s%s", (int)(authority - url), url, host);
}
