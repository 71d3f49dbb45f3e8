/* The actions of `vigil archive`. Each is named "archive ACTION". */
#ifndef VIGIL_CLI_ACTIONS_H
#define VIGIL_CLI_ACTIONS_H

#include "cli.h"

extern const Command action_import, action_cat, action_export;
extern const Command action_verify, action_backup, action_prune, action_compact, action_move;

/* Reads a size option into `*bytes`, which stays as it is if `text` is nullptr. */
VigilError *parse_size_option(const char *option, const char *text, int64_t least, int64_t *bytes);

#endif
