/* A sheet of mistakes: one HTML file that holds its own pictures. */
#ifndef VIGIL_CLI_SHEET_H
#define VIGIL_CLI_SHEET_H

#include "stills.h"

typedef struct {
    GString *figures;
    int count;
} Sheet;

/* Either `label` or `read` may be nullptr. Past 1,000, mistakes are only counted. */
VigilError *sheet_add(Sheet *sheet, const Still *still, const char *verdict, const Plate *label,
                      const Plate *read);
VigilError *sheet_save(const Sheet *sheet, const char *folder, const char *path);

#endif
