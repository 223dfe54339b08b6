// The simulated links between a server and one client in the same process, and what they carry.
#ifndef TOOLS_COMMON_LINKS_H
#define TOOLS_COMMON_LINKS_H

#include "common/problem.h"

#include <firkin/client.h>
#include <firkin/link_sim.h>
#include <firkin/server.h>

#include <time.h>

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

typedef struct links {
    fk_server *server;
    fk_client *client;
    traffic *traffic;
    fk_peer peer;
    fk_link_sim *down, *up;
    fk_link_sim *unread; ///< What has reached the client waits here in its order, as in a socket.
} links;

/// Set the first three members. It makes the rest, for a client whose session is `number`.
/// Call links_close() whether or not it succeeds.
fk_status links_open(links *self, const network_options *options, uint32_t number, uint32_t owner);
void links_close(links *self);

bool links_server_send(const links *self, problem *why);
bool links_server_receive(const links *self, problem *why);
bool links_client_send(const links *self, problem *why);
/// `has_news` may be NULL. It tells whether a packet was applied.
bool links_client_receive(const links *self, bool *has_news, problem *why);

void links_tick(const links *self);

/// Makes all that is on its way due, and loses and delays nothing more.
void links_mend(const links *self);

/// For `server_seconds`.
struct timespec wall_time(void);
double seconds_since(struct timespec start);

/// True for FK_OK. Otherwise fails with the server's problem.
bool server_succeeded(const fk_server *server, fk_status status, problem *why);

/// What `total` comes to for one client in one of `ticks` ticks.
double per_client_tick(double total, uint64_t clients, uint64_t ticks);

#endif
