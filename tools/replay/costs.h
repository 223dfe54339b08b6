// Where the bytes that a server sent of one struct component went.
#ifndef TOOLS_REPLAY_COSTS_H
#define TOOLS_REPLAY_COSTS_H

#include "replay/network.h"

#define COSTLIEST_FIELDS 10

typedef struct named_cost {
    excerpt name;
    double bytes;
} named_cost;

/// In bytes, over all clients and ticks. They add up to all that was sent.
typedef struct costs {
    named_cost costliest[COSTLIEST_FIELDS]; ///< Costliest first. Unused ones cost nothing.
    double other_fields;
    double masks;    ///< Which fields follow.
    double overhead; ///< Packet headers and entity ids.
} costs;

/// The server must measure fields.
costs costs_of(const fk_server *server, fk_component component);

/// Prints a table, in bytes for one client in one tick.
void costs_print(const costs *all, uint64_t clients, uint64_t ticks, FILE *out);

#endif
