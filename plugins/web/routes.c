/* Every address of the site, and the page's own files. */
#include "site.h"

enum {
    FORM_KIB = 64,
    ZONES_KIB = 1 << 10,
    LIST_KIB = 64 << 10,
};

static VigilError *get_page_file(Request *request) {
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".svg", "image/svg+xml"},
    };
    const char *name = request->arguments->len ? request->arguments->pdata[0] : "index.html";
    g_autofree char *path = g_strconcat("/vigil/page/", name, nullptr);
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        GBytes *content = g_str_has_suffix(name, types[i][0])
                              ? g_resources_lookup_data(path, 0, nullptr)
                              : nullptr;
        if (content)
            return reply_bytes(request, types[i][1], content);
    }
    return NOT_FOUND(request, "no such file");
}

const Route site_routes[] = {
    {"GET", "/", get_page_file, .public = true},
    {"GET", "/page/*", get_page_file, .public = true},
    {"GET", "/healthz", get_health, .public = true},
    {"GET", "/metrics", get_metrics},
    {"GET", "/api/site", get_site},
    {"GET", "/api/pipeline", get_pipeline},

    {"GET", "/api/events"},
    {"GET", "/api/recent", get_recent},
    {"GET", "/api/recent/*/*", get_recent_picture},
    {"GET", "/api/cameras", get_cameras},
    {"GET", "/api/cameras/*/picture", get_picture},
    {"GET", "/api/cameras/*/zones", get_zones},
    {"PUT", "/api/cameras/*/zones", put_zones, ZONES_KIB},

    {"GET", "/api/visits", get_visits},
    {"GET", "/api/alerts", get_alerts},
    {"GET", "/api/visits.csv", get_visits_csv},
    {"GET", "/api/alerts.csv", get_alerts_csv},
    {"GET", "/api/choices", get_choices},
    {"PUT", "/api/visits/*/plate", put_plate, FORM_KIB},
    {"POST", "/api/alerts/*/acknowledge", post_acknowledgement, FORM_KIB},
    {"GET", "/api/corrections.tar", get_corrections},
    {"GET", "/api/blobs/*", get_blob},

    {"GET", "/api/watchlists", get_watchlists},
    {"GET", "/api/watchlists/*/entries", get_entries},
    {"POST", "/api/watchlists/*/entries", post_entry, FORM_KIB},
    {"PUT", "/api/watchlists/*/entries/*", put_entry, FORM_KIB},
    {"DELETE", "/api/watchlists/*/entries/*", delete_entry},
    {"POST", "/api/watchlists/*/preview", post_preview, LIST_KIB},
    {"POST", "/api/watchlists/*/import", post_import, LIST_KIB},
    {},
};
