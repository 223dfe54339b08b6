// The example's game in one process: its server, its clients, and simulated links between them.
#ifndef TOOLS_DEMO_SIMULATION_H
#define TOOLS_DEMO_SIMULATION_H

#include "common/links.h"
#include "ships/netcode.h"

typedef struct seat {
    game_client game;
    links links;
    uint64_t next_line_tick; ///< When its script says something next.
} seat;

typedef struct simulation {
    network_options options;
    game_server game;
    seat seats[MAX_CLIENTS];
    traffic traffic;
} simulation;

/// The clients join over their links, as the ticks go by. Those past the names, which end with
/// NULL, get a number. Call simulation_close() whether or not it succeeds.
bool simulation_open(simulation *self, const network_options *options, const char *const *names,
                     problem *why);
void simulation_close(simulation *self);

/// Delivers what is due to the server, and lets a tick pass on the links.
bool simulation_receive(simulation *self, problem *why);

/// Makes the server's next tick, and sends it.
bool simulation_tick(simulation *self, problem *why);

/// One frame of a client: it receives, advances and sends.
bool seat_frame(seat *self, double seconds, const controls *held, problem *why);

/// The same for a scripted player, who flies by what it draws and chats now and then.
bool seat_scripted_frame(seat *self, double seconds, problem *why);

#endif
