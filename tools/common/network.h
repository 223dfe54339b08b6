// A server and its clients in one process, each with a world, and simulated links between them.
#ifndef TOOLS_COMMON_NETWORK_H
#define TOOLS_COMMON_NETWORK_H

#include "common/problem.h"

#include <firkin/client.h>
#include <firkin/link_sim.h>
#include <firkin/server.h>

#define MAX_CLIENTS 256
/// With both, an answer still comes while the server remembers the packet.
#define MAX_LATENCY 400
#define MAX_JITTER 10

typedef struct network_options {
    double loss;      ///< In each direction.
    uint64_t latency; ///< How many ticks later than the next one an acknowledgement arrives.
    uint64_t jitter;  ///< Up to so many ticks more, in each direction.
    uint64_t clients;
    uint64_t seed;
    uint64_t packet_size; ///< 0 means FK_DEFAULT_PACKET_SIZE.
    size_t world_size;    ///< 0 means as large as there is address space for.
} network_options;

/// Sums over all clients.
typedef struct traffic {
    uint64_t bytes, packets, packets_lost; ///< From the server, whether or not they arrived.
    uint64_t bytes_back;
    size_t most_bytes;        ///< That one client was sent in one tick.
    uint64_t ticks_cut_short; ///< The server was seen to keep some changes for a later tick.
    uint64_t drain_ticks;     ///< These two are the server's, and no sums.
    double server_seconds;
} traffic;

typedef struct player {
    uint32_t owner;
    fk_world *world;
    fk_client *client;
    fk_peer peer;
    fk_link_sim *down, *up;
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

/// What `total` comes to for one client in one of `ticks` ticks.
double per_client_tick(double total, uint64_t clients, uint64_t ticks);

/// Safe on a zeroed network.
void network_close(network *net);

#endif
