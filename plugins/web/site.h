/* What the handlers share, and the handlers. docs/api.md says what each one does. */
#ifndef VIGIL_WEB_SITE_H
#define VIGIL_WEB_SITE_H

#include <vigil/archive.h>
#include <vigil/pipeline.h>

#include "http/server.h"
#include "live.h"

typedef struct {
    Server *server;
    Live *live;
    VigilPipeline *pipeline; /* nullptr when only an archive is served */
    const char *archive_folder, *zones_file;
    GPtrArray *watchlists;
    GMutex lock;           /* for `archive`, and for saving zones */
    VigilArchive *archive; /* opened when first needed, since its writer may start later */
} Site;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(VigilBlob, vigil_blob_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VigilRows, vigil_rows_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VigilStatus, vigil_status_free)

extern const Route site_routes[];
extern const VigilOperator push_operator;

#define NOT_FOUND(request, ...)                                                                    \
    request_fail(request, SOUP_STATUS_NOT_FOUND, vigil_error_new(__VA_ARGS__))

/* api/blobs.c */
VigilError *reply_blob(Request *request, VigilBlob *blob);
VigilError *get_blob(Request *request);
VigilError *get_recent_picture(Request *request);

/* api/cameras.c. The array is owned. */
json_t *describe_cameras(Site *site, const VigilStatus *status);
VigilError *get_cameras(Request *request);
VigilError *get_picture(Request *request);
VigilError *get_recent(Request *request);
VigilError *get_zones(Request *request);
VigilError *put_zones(Request *request);

/* api/corrections.c */
VigilError *put_plate(Request *request);
VigilError *post_acknowledgement(Request *request);
VigilError *get_corrections(Request *request);

/* api/search.c */
VigilError *get_visits(Request *request);
VigilError *get_alerts(Request *request);
VigilError *get_visits_csv(Request *request);
VigilError *get_alerts_csv(Request *request);
VigilError *get_choices(Request *request);

/* api/status.c */
VigilError *get_site(Request *request);
VigilError *get_pipeline(Request *request);
VigilError *get_metrics(Request *request);
VigilError *get_health(Request *request);

/* api/watchlists.c. The array is owned, and borrows the paths in `files`. */
GPtrArray *watchlist_files_new(const VigilNode *files);
VigilError *get_watchlists(Request *request);
VigilError *get_entries(Request *request);
VigilError *post_entry(Request *request);
VigilError *put_entry(Request *request);
VigilError *delete_entry(Request *request);
VigilError *post_preview(Request *request);
VigilError *post_import(Request *request);

#endif
