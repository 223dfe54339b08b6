// How things enter the world. A spawn gives a null entity if the world is full.
#ifndef SHIPS_SPAWN_H
#define SHIPS_SPAWN_H

#include "game.h"

fk_entity game_spawn_ship(fk_world *world, uint32_t owner, fk_string32 name);
fk_entity game_spawn_bolt(fk_world *world, uint32_t owner, body from);
fk_entity game_spawn_crate(fk_world *world, item holds);

/// Puts a ship on its team's side, repaired and with a fresh cargo.
void game_respawn(fk_world *world, fk_entity self);

/// Adds a crate's worth, as far as there is room.
void game_stow(fk_world *world, fk_entity self, item kind);

/// Removes the ships that have waited too long for their players.
void game_give_up_on_absent(fk_world *world);

#endif
