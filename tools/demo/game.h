// A small seeded game for the demo: ships hunt each other with missiles, and hoard what they win.
#ifndef TOOLS_DEMO_GAME_H
#define TOOLS_DEMO_GAME_H

#include <firkin/world.h>

#define ARENA_SIZE 1024

FK_STRUCT(vector, (float, x, QUANTIZED(0, ARENA_SIZE, 14)),
          (float, y, QUANTIZED(0, ARENA_SIZE, 14)));
FK_COMPONENT(vector);

/// Only the server knows it, so no player can see who is after them.
FK_STRUCT(pursuit, (fk_entity, target), (float, speed_x), (float, speed_y));
FK_COMPONENT(pursuit);

FK_STRUCT(ship, (uint16_t, score), (uint16_t, health, UINT(7)));
FK_COMPONENT(ship);

FK_STRUCT(missile, (fk_entity, shooter), (uint32_t, fuel, UNSENT));
FK_COMPONENT(missile);

/// From a kind of loot to how much of it a ship has. Only the ship's owner gets it.
#define FK_NAME cargo
#define FK_KEY uint8_t
#define FK_VALUE uint16_t
#include <firkin/map.h>

#define GAME_COMPONENTS 5

/// The components, in a world that has registered those of game_describe() and no others.
static const fk_component position_id = {1}, pursuit_id = {2}, ship_id = {3}, missile_id = {4},
                          cargo_id = {5};

void game_describe(fk_component_options components[GAME_COMPONENTS]);

typedef struct game {
    fk_world *world;
    uint64_t seed, draws;
} game;

/// Spawns a ship for each player, from 1, and some that nobody owns.
fk_status game_start(game *state, fk_world *world, uint32_t players, uint64_t seed);
fk_status game_step(game *state);

#endif
