// A small seeded game for the demo: ships hunt each other with missiles.
#ifndef TOOLS_GAME_H
#define TOOLS_GAME_H

#include <firkin/schema.h>

enum { BODY_SHIP, BODY_MISSILE };

typedef struct body {
    float x, y;
    float velocity_x, velocity_y;
    uint32_t target; ///< A ship's id.
    uint16_t score;
    uint8_t kind;
    uint8_t health; ///< A missile's fuel.
} body;

static const fk_field body_fields[] = {
    FK_FIELD_F32(body, x),          FK_FIELD_F32(body, y),          FK_FIELD_F32(body, velocity_x),
    FK_FIELD_F32(body, velocity_y), FK_FIELD_UINT(body, target, 5), FK_FIELD_U16(body, score),
    FK_FIELD_UINT(body, kind, 1),   FK_FIELD_UINT(body, health, 7),
};
FK_SCHEMA(body, body_fields);

#define FK_NAME body_map
#define FK_KEY uint32_t
#define FK_VALUE body
#define FK_VALUE_SCHEMA body_schema
#include <firkin/map.h>

typedef struct game {
    body_map bodies;
    uint64_t seed, draws;
    uint32_t next_id;
} game;

/// Call game_free() whether or not it succeeds.
fk_status game_init(game *state, uint64_t seed);
fk_status game_step(game *state);
void game_free(game *state);

#endif
