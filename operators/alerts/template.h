/* Templates: text with `{{field}}` or `{{details.Column}}` in it. Values are always escaped for
 * where they land. A template holds no state, so any thread may use these. */
#ifndef ALERTS_TEMPLATE_H
#define ALERTS_TEMPLATE_H

#include <glib.h>
#include <jansson.h>
#include <vigil/schema.h>

typedef enum {
    ESCAPE_NOTHING,
    ESCAPE_JSON, /* inside quotes a value is text, and outside them a whole JSON value */
    ESCAPE_URL,
    ESCAPE_MARKUP,
    ESCAPE_HEADER,
} Escaping;

/* Checks that each placeholder names a field of `schema` or, if `with_picture`, is `picture`. */
VigilError *template_check(const char *template, Escaping escaping, const VigilSchema *schema,
                           bool with_picture);

/* Owned: a checked template with the values of `event`. What that lacks is null. */
char *template_render(const char *template, Escaping escaping, const json_t *event);

/* Owned: a value as people read it; null is empty. */
char *template_value_text(const json_t *value);

#endif
