// `firkin replay`, apart from its arguments: plays a trace, and says what it cost.
#ifndef TOOLS_REPLAY_REPLAY_H
#define TOOLS_REPLAY_REPLAY_H

#include "replay/costs.h"

typedef struct replay_options {
    const char *fields_path; ///< NULL infers the types.
    char decimal_mark;       ///< 0 finds it out.
    bool is_compact;         ///< Whole payloads, and no network.
    network_options network;
} replay_options;

typedef struct replay_totals {
    uint64_t ticks, rows, mismatches;
    size_t fields, text_fields, columns_left_out, most_entities;
    bool is_compact; ///< Then there is one client, and of the rest only the bytes are known.
    uint64_t clients;
    traffic traffic;
    costs costs;
} replay_totals;

bool play_trace(const char *path, const replay_options *options, replay_totals *totals,
                problem *why);

/// Prints `name: value` lines, and returns the exit status: 1 after a mismatch, otherwise 0.
int replay_report(const replay_totals *totals, FILE *out);

#endif
