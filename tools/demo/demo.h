// `firkin demo`, apart from its arguments: scripted players in the example's game, on a network.
#ifndef TOOLS_DEMO_DEMO_H
#define TOOLS_DEMO_DEMO_H

#include "common/links.h"

#define MAX_DEMO_TICKS 100000000
#define MAX_FRAME_RATE 1000
#define MAX_PAUSE 60
#define MAX_CLOCK_SKEW 0.1

typedef struct demo_options {
    network_options network;
    uint64_t ticks;
    uint64_t frame_rate; ///< Of each client, in a second by its own clock.
    double clock_skew;   ///< The share by which the clients' clocks are fast.
    uint64_t pause;      ///< For so many seconds after the first two, the clients have no frames.
} demo_options;

/// How many of all cases were of some kind.
typedef struct share {
    uint64_t some, all;
} share;

/// Sums over all clients, from two seconds after the start or the pause.
typedef struct play_figures {
    uint64_t ticks; ///< The server's, and no sum.
    uint64_t input_bytes;
    share late_inputs, frozen_frames, corrections, laser_hits;
} play_figures;

typedef struct demo_totals {
    demo_options options;
    uint64_t mismatches, leaks;
    size_t most_entities;
    uint64_t whole_state_bytes; ///< The payloads of all that each client has, in every tick.
    traffic traffic;
    play_figures play;
} demo_totals;

bool play_demo(const demo_options *options, demo_totals *totals, problem *why);

/// Returns the exit status: 0 if all clients agree, otherwise 1.
int demo_report(const demo_totals *totals, FILE *out);

#endif
