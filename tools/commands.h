// What the subcommands of `firkin` do, apart from reading arguments and printing.
#ifndef TOOLS_COMMANDS_H
#define TOOLS_COMMANDS_H

#include "problem.h"
#include "replay.h"

/// `fields_path` is NULL to infer the types, and `decimal_mark` 0 to find it out.
bool play_trace(const char *path, const char *fields_path, char decimal_mark, replay_totals *totals,
                problem *why);

bool play_demo(uint64_t seed, uint64_t ticks, replay_totals *totals, problem *why);

#endif
