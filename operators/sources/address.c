#include "address.h"

#include <glib.h>
#include <string.h>
#include <vigil/camera.h>
#include <vigil/log.h>
#include <vigil/url.h>

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-"
#define LAUNCH_PREFIX "gst:"

static char *resolve(const char *path, const char *folder) {
    bool as_given = !folder || g_path_is_absolute(path);
    return as_given ? g_strdup(path) : g_build_filename(folder, path, nullptr);
}

static bool exists(const char *path, const char *folder) {
    g_autofree char *resolved = resolve(path, folder);
    return g_file_test(resolved, G_FILE_TEST_EXISTS);
}

static const char *skip_name(const char *source, const char *folder) {
    size_t length = strspn(source, NAME_CHARACTERS);
    bool named = length > 0 && source[length] == '=' && source[length + 1];
    return named && !exists(source, folder) ? source + length + 1 : source;
}

/* Launch lines, and the paths of some cameras' URLs, carry passwords as settings. */
static void add_secret_settings(const char *text) {
    g_autoptr(GRegex) setting =
        g_regex_new("(?:password|passwd|passphrase|pwd|-pw)\\s*=\\s*(?|\"([^\"]*)\"|'([^']*)'|"
                    "(\\S+?)(?=$|[\\s&\"]|_channel=))",
                    G_REGEX_CASELESS | G_REGEX_RAW, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    g_regex_match(setting, text, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, nullptr)) {
        g_autofree char *secret = g_match_info_fetch(match, 1);
        vigil_secret_add(secret);
    }
    vigil_secret_add_url(text);
}

static void parse_url(Address *address, const char *url, const char *scheme) {
    address->kind = g_str_has_prefix(scheme, "rtsp")   ? ADDRESS_RTSP
                    : g_str_has_prefix(scheme, "http") ? ADDRESS_HTTP
                                                       : ADDRESS_OTHER_URL;
    g_autofree char *lower = g_strconcat(scheme, url + strlen(scheme), nullptr);
    address->location = vigil_url_take_login(lower, &address->user, &address->password);
    const char *host = address->location + strlen(scheme) + strlen("://");
    /* Not the path, which is all the password that some cameras have. */
    size_t length = strcspn(host, "/?");
    address->name = length > 0 ? g_strndup(host, length) : g_strdup(scheme);
    g_strcanon(address->name, NAME_CHARACTERS ".", '-');
    add_secret_settings(url);
}

static char *name_of_path(const char *path) {
    g_autofree char *absolute = g_canonicalize_filename(path, nullptr);
    g_autofree char *base = g_path_get_basename(absolute);
    char *dot = strrchr(base, '.');
    if (dot && dot > base && !g_file_test(path, G_FILE_TEST_IS_DIR))
        *dot = '\0';
    return g_utf8_make_valid(base, -1);
}

static void parse_path(Address *address, const char *source, const char *folder) {
    g_autofree char *local = g_filename_from_uri(source, nullptr, nullptr);
    address->location = resolve(local ? local : source, folder);
    bool device = g_str_has_prefix(source, "/dev/video") || g_str_has_prefix(source, "/dev/v4l/");
    address->kind = device ? ADDRESS_DEVICE : ADDRESS_PATH;
    address->name = name_of_path(address->location);
}

static bool is_url(const char *source, const char *scheme) {
    return scheme && strcmp(scheme, "file") != 0 &&
           g_str_has_prefix(source + strlen(scheme), "://");
}

Address *address_parse(const char *source, const char *folder) {
    Address *address = g_new0(Address, 1);
    const char *rest = skip_name(source, folder);
    const char *scheme = g_uri_peek_scheme(rest);
    if (g_str_has_prefix(rest, LAUNCH_PREFIX) && !exists(rest, folder)) {
        address->kind = ADDRESS_LAUNCH;
        address->location = g_strdup(rest + strlen(LAUNCH_PREFIX));
        address->name = g_strdup("gst");
        add_secret_settings(rest);
    } else if (is_url(rest, scheme)) {
        parse_url(address, rest, scheme);
    } else {
        parse_path(address, rest, folder);
    }
    address->named = rest > source;
    if (address->named) {
        g_free(address->name);
        address->name = g_strndup(source, rest - source - 1);
    }
    return address;
}

void address_free(Address *address) {
    if (!address)
        return;
    g_free(address->location);
    g_free(address->user);
    g_free(address->password);
    g_free(address->name);
    g_free(address);
}

char *vigil_camera_name(const char *source, const char **rest) {
    Address *address = address_parse(source, nullptr);
    char *name = g_steal_pointer(&address->name);
    if (rest)
        *rest = address->named ? source + strlen(name) + 1 : source;
    address_free(address);
    return name;
}
