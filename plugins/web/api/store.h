/* The site's archive. Failures set the request's status. */
#ifndef VIGIL_WEB_STORE_H
#define VIGIL_WEB_STORE_H

#include "site.h"

/* `*archive` is borrowed from the site, for reading. */
VigilError *store_open(Request *request, VigilArchive **archive);

/* `*rows` is owned. Its time is limited, unless it feeds a download. */
VigilError *store_query(Request *request, const char *sql, const VigilValue *parameters, int count,
                        bool is_download, VigilRows **rows);

/* `*names` is an owned set: the columns of `table`, or none if there is no such table. */
VigilError *store_columns(Request *request, const char *table, GHashTable **names);

/* `*objects` is an owned array of the rows, with each blob as the address that serves it. */
VigilError *store_select(Request *request, const char *sql, const VigilValue *parameters, int count,
                         json_t **objects);

/* Runs an UPDATE of `table`, having added `column` if it is missing. */
VigilError *store_update(Request *request, const char *table, VigilColumn column,
                         const VigilQuery *update, int64_t *changed);

static inline VigilValue text_value(const char *text) {
    return (VigilValue){text ? VIGIL_TYPE_TEXT : VIGIL_TYPE_NULL, .text = text};
}

#endif
