/* What signals ask of a command that runs until it is stopped. */
#ifndef VIGIL_CLI_SIGNALS_H
#define VIGIL_CLI_SIGNALS_H

#include <stdbool.h>

/* From now on SIGINT and SIGTERM ask for a stop. The process exits by itself if that takes too
 * long, or at a second Ctrl-C. */
void signals_catch(void);

/* The signal that asked for a stop, or 0. */
int signals_stop(void);

/* Whether SIGHUP has come since this was last asked. */
bool signals_take_reload(void);

#endif
