// Compares a client's world of the built-in game with the server's.
#ifndef TOOLS_DEMO_COMPARISON_H
#define TOOLS_DEMO_COMPARISON_H

#include "demo/game.h"

/// How many entities one world lacks, or are not what `player` should have been sent of them.
uint64_t count_disagreements(const fk_world *server, const fk_world *client, uint32_t player);

/// How many components the client has that `player` must never see. It holds at any lag.
uint64_t count_leaks(const fk_world *server, const fk_world *client, uint32_t player);

#endif
