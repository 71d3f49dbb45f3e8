/* Backlogs that no running sink will deliver, as after a change of URL or name. Any thread. */
#ifndef ALERTS_STRAYS_H
#define ALERTS_STRAYS_H

/* Warns of each in `folder`, once in the life of the process. Call it only when all of the
 * pipeline's sinks are open: it knows a running sink by the lock on its file. */
void strays_report(const char *folder);

#endif
