/* Keeps default camera names unique within a pipeline. Any thread. */
#ifndef VIGIL_SOURCES_NAMES_H
#define VIGIL_SOURCES_NAMES_H

#include "input.h"

/* Sets the input's `id`: the user's choice, else its default name, else, if another source has that
 * one, as the channels of one recorder would, its stage's name. */
void names_claim(Input *input);
void names_release(const Input *input);

#endif
