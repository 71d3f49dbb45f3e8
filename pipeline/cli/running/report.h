/* What a run tells the person at the terminal, on standard error. */
#ifndef VIGIL_CLI_REPORT_H
#define VIGIL_CLI_REPORT_H

#include "cli.h"

/* One line that is rewritten in place. Only for a terminal. */
void report_progress(const VigilStatus *status);
void report_progress_end();

/* Frames in, what each stage discarded, and where the time went. */
void report_funnel(const VigilStatus *status);

/* Sends a made-up alert to each sink that takes events. Returns the exit status. */
int send_test_alert(VigilPipeline *pipeline);

#endif
