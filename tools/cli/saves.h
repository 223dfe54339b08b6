// The subcommands that read saves. Each prints to `out`, and returns the exit status.
#ifndef TOOLS_CLI_SAVES_H
#define TOOLS_CLI_SAVES_H

#include "common/problem.h"

#include <stdio.h>

int inspect_save(const char *path, bool as_json, FILE *out, problem *why);
int verify_save(const char *path, FILE *out, problem *why);
int diff_saves(const char *path_a, const char *path_b, FILE *out, problem *why);

#endif
