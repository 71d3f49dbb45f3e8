/* URLs as people type them, with a password that may hold any character. Any thread. */
#ifndef VIGIL_URL_H
#define VIGIL_URL_H

#include <vigil/api.h>

VIGIL_BEGIN_DECLS

/* Owned: `url` without its login. `*user` and `*password` are owned, percent-decoded, and nullptr
 * where the URL has none. From now on the password is a secret. */
VIGIL_API char *vigil_url_take_login(const char *url, char **user, char **password);

VIGIL_END_DECLS

#endif
