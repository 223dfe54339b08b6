// A server and its clients in one process, each with a world, and simulated links between them.
#ifndef TOOLS_REPLAY_NETWORK_H
#define TOOLS_REPLAY_NETWORK_H

#include "common/links.h"

typedef struct player {
    uint32_t owner;
    fk_world *world;
    fk_client *client;
    links links;
    bool has_news; ///< It applied a packet in the latest tick.
} player;

typedef struct network {
    network_options options;
    fk_world *world; ///< The server's.
    fk_server *server;
    player players[MAX_CLIENTS];
    traffic traffic;
    uint64_t drain_limit; ///< 0 until the drain begins.
} network;

/// Registers the components in every world, in their order, and connects the clients.
/// Call network_close() whether or not it succeeds.
bool network_open(network *net, const network_options *options,
                  const fk_component_options *components, size_t count, problem *why);

/// Sends the server's world as it is now, and delivers all that is due in both directions.
bool network_tick(network *net, problem *why);

/// Runs one more tick, on links that no longer lose or delay. False once every client has
/// acknowledged everything, once that is long overdue, or with a problem.
bool network_drain(network *net, problem *why);

/// Whether the client has acknowledged all of the latest tick, and no packet is on its way to it.
bool network_has_settled(const network *net, const player *one);

/// Safe on a zeroed network.
void network_close(network *net);

#endif
