// `firkin demo`, apart from its arguments: plays the built-in game over a network.
#ifndef TOOLS_DEMO_DEMO_H
#define TOOLS_DEMO_DEMO_H

#include "common/network.h"

#define MAX_DEMO_TICKS 100000000

typedef struct demo_totals {
    network_options network;
    uint64_t ticks, mismatches, leaks;
    size_t most_entities;
    uint64_t whole_state_bytes; ///< The payloads of all that each client may see, in every tick.
    traffic traffic;
} demo_totals;

bool play_demo(const network_options *options, uint64_t ticks, demo_totals *totals, problem *why);

/// Returns the exit status: 0 if all clients agree, otherwise 1.
int demo_report(const demo_totals *totals, FILE *out);

#endif
