// Options and operands, and the numbers in them.
#ifndef TOOLS_CLI_ARGUMENTS_H
#define TOOLS_CLI_ARGUMENTS_H

#include "common/problem.h"

/// A list of them ends with one that has no name.
typedef struct option {
    const char *name;
    const char *value; ///< NULL until one is given.
    bool is_switch;    ///< It takes no value, and gets its own name as one.
} option;

/// Takes `--name value`, `--name=value` and up to `room` operands.
bool read_arguments(char **args, option *options, const char **operands, size_t room, problem *why);

/// Whether it comes before any `--`.
bool has_argument(char **args, const char *wanted);

/// These leave the result as it is if the option was not given. A share is like `0.05` or `5%`.
bool read_count(const option *given, uint64_t least, uint64_t most, uint64_t *count, problem *why);
bool read_share(const option *given, double least, double most, double *share, problem *why);

#endif
