/* What signals ask of a command that runs until it is stopped. */
#ifndef VIGIL_CLI_SIGNALS_H
#define VIGIL_CLI_SIGNALS_H

/* From now on SIGINT and SIGTERM ask for a stop. The process exits by itself if that takes too
 * long, or at a second Ctrl-C. */
void signals_catch();

/* The signal that asked for a stop, or 0. */
int signals_stop();

/* Whether SIGHUP has come since this was last asked. */
bool signals_take_reload();

#endif
