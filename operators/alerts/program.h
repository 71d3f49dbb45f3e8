/* Runs a program to its end, with no shell and with a time limit. Any thread. */
#ifndef ALERTS_PROGRAM_H
#define ALERTS_PROGRAM_H

#include <vigil/outbox.h>

/* Where the program finds the picture. */
#define PROGRAM_PICTURE_PATH "/dev/fd/3"

/* Gives the program the delivery's JSON on standard input, and succeeds if it exits with 0. At the
 * time limit it is killed, with all that it started. Errors end with the last of its output. */
VigilError *program_run(const char *path, char *const *arguments, char *const *environment,
                        VigilDelivery *delivery);

#endif
