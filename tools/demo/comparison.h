// Compares a client's world of the example's game with the server's.
#ifndef TOOLS_DEMO_COMPARISON_H
#define TOOLS_DEMO_COMPARISON_H

#include "ships/game.h"

/// Whether the client has the entity just as `player` should have been sent it.
bool agrees_on(const fk_world *server, const fk_world *client, fk_entity entity, uint32_t player);

/// How many entities differ, are missing though they are in sight, or are there though they are
/// not.
uint64_t count_disagreements(const fk_world *server, const fk_world *client, uint32_t player);

/// How many components the client has that `player` must never see. It holds at any lag.
uint64_t count_leaks(const fk_world *client, uint32_t player);

#endif
