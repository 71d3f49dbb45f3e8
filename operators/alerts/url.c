#include <vigil/url.h>

#include <glib.h>
#include <string.h>
#include <vigil/log.h>

/* Owned. A stray `%` shows that the text was not encoded. */
static char *decode(const char *start, const char *end) {
    char *decoded = g_uri_unescape_segment(start, end, NULL);
    return decoded ? decoded : g_strndup(start, end - start);
}

/* The `@` that ends the login, or NULL. */
static const char *find_login_end(const char *authority) {
    size_t length = strcspn(authority, "/");
    const char *at = memrchr(authority, '@', length), *colon = memchr(authority, ':', length);
    bool has_port = colon && strchr("/?#", colon[1 + strspn(colon + 1, "0123456789")]);
    if (at || !colon || has_port || *authority == '[')
        return at;
    /* What follows the colon is no port, so it is a password that holds a slash. */
    at = strchr(authority, '@');
    return at ? memrchr(at, '@', strcspn(at, "/")) : NULL;
}

char *vigil_url_take_login(const char *url, char **user, char **password) {
    *user = *password = NULL;
    const char *authority = strstr(url, "://");
    authority = authority ? authority + 3 : url;
    const char *end = find_login_end(authority);
    if (!end)
        return g_strdup(url);
    const char *colon = memchr(authority, ':', end - authority);
    *user = decode(authority, colon ? colon : end);
    if (colon) {
        *password = decode(colon + 1, end);
        vigil_secret_add(*password);
    }
    return g_strdup_printf("%.*s%s", (int)(authority - url), url, end + 1);
}
