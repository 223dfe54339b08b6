// A small seeded game for the demo: ships hunt each other with missiles, and hoard what they win.
#ifndef TOOLS_DEMO_GAME_H
#define TOOLS_DEMO_GAME_H

#include <firkin/world.h>

#define ARENA_SIZE 1024

typedef struct vector {
    float x, y;
} vector;

static const fk_field vector_fields[] = {
    FK_FIELD_QUANTIZED(vector, x, 0, ARENA_SIZE, 14),
    FK_FIELD_QUANTIZED(vector, y, 0, ARENA_SIZE, 14),
};
FK_SCHEMA(vector, vector_fields);
FK_COMPONENT(vector);

/// Only the server knows it, so no player can see who is after them.
typedef struct pursuit {
    fk_entity target;
    float speed_x, speed_y;
} pursuit;

static const fk_field pursuit_fields[] = {
    FK_FIELD_ENTITY(pursuit, target),
    FK_FIELD_F32(pursuit, speed_x),
    FK_FIELD_F32(pursuit, speed_y),
};
FK_SCHEMA(pursuit, pursuit_fields);
FK_COMPONENT(pursuit);

typedef struct ship {
    uint16_t score, health;
} ship;

static const fk_field ship_fields[] = {FK_FIELD_U16(ship, score), FK_FIELD_UINT(ship, health, 7)};
FK_SCHEMA(ship, ship_fields);
FK_COMPONENT(ship);

typedef struct missile {
    fk_entity shooter;
    uint32_t fuel;
} missile;

static const fk_field missile_fields[] = {
    FK_FIELD_ENTITY(missile, shooter),
    FK_FIELD_UNSENT(missile, fuel, U32),
};
FK_SCHEMA(missile, missile_fields);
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
