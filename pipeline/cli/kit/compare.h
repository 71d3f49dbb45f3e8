/* A case's expected output, which is a file of JSON lines. */
#ifndef VIGIL_CLI_COMPARE_H
#define VIGIL_CLI_COMPARE_H

#include "kit/case.h"

/* Adds an owned text to `problems` for each difference. An error means that the file is unfit. */
VigilError *expected_compare(const Case *test, const GArray *results, GPtrArray *problems);

VigilError *expected_write(const Case *test, const GArray *results);

#endif
