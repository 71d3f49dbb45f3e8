/* The config that `vigil watch` runs, written from its options. */
#ifndef VIGIL_CLI_WATCH_CONFIG_H
#define VIGIL_CLI_WATCH_CONFIG_H

#include "cli.h"

/* Texts are as typed, and nullptr if not given; the operators check them. */
typedef struct {
    GStrv sources;
    char *time_zone, *start, *fps, *speed, *user, *password;
    gboolean follow, loop;
    GStrv cameras;
    char *since, *until;

    char *zones, *region;
    GStrv watchlists;
    char *cool_down;
    gboolean exact, unlisted;

    gboolean json;
    char *archive, *keep_for, *max_size, *images;
    GStrv webhooks;
    char *webhook_secret, *mqtt;
    char *web, *token, *tls_certificate, *tls_key;
} Watch;

/* `*yaml` is owned. To be shown, it has `${SECRET_1}` and so on in place of secrets. */
VigilError *watch_config(const Watch *watch, bool to_show, char **yaml);

#endif
