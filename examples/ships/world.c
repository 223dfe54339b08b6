// The world's components, and what is put in it.
#include "spawn.h"

#include <stdio.h>

enum { WORLD_SIZE = 1 << 21, BOTS = 18, CRATES = 8, BOLT_FUEL = 40, MOST_OF_AN_ITEM = 99 };

fk_status game_create_world(fk_world **world) {
    const fk_component_options components[] = {
        {FK_STRUCT_COMPONENT(body), .send = FK_SEND_ALL},
        {FK_STRUCT_COMPONENT(ship), .send = FK_SEND_ALL},
        {FK_STRUCT_COMPONENT(hull), .send = FK_SEND_TEAM},
        {FK_STRUCT_COMPONENT(engine), .send = FK_SEND_OWNER},
        {.name = "cargo", .type = cargo_type(), .send = FK_SEND_OWNER},
        {FK_STRUCT_COMPONENT(bolt), .send = FK_SEND_ALL},
        {FK_STRUCT_COMPONENT(crate), .send = FK_SEND_ALL},
        {FK_STRUCT_COMPONENT(match), .send = FK_SEND_ALL, .is_singleton = true},
        {FK_STRUCT_COMPONENT(laser_record)},
        {FK_STRUCT_COMPONENT(luck)},
        {FK_STRUCT_COMPONENT(pilot)},
    };
    const size_t count = sizeof components / sizeof *components;
    *world = NULL;
    fk_status status =
        fk_world_create(world, &(fk_world_options){.size = WORLD_SIZE, .max_components = count});
    fk_component registered;
    for (size_t i = 0; i < count && status == FK_OK; i++)
        status = fk_world_register(*world, &components[i], &registered);
    return status;
}

static float roll(fk_world *world, uint32_t sides) {
    luck *source = luck_on(world, fk_singleton(), luck_id);
    return (float)(fk_hash_u64(++source->draws, source->seed) % sides);
}

static fk_entity discard(fk_world *world, fk_entity unfinished) {
    fk_world_destroy(world, unfinished);
    return (fk_entity){0};
}

static fk_entity spawn(fk_world *world, uint32_t owner, body at, fk_component kind,
                       const void *value) {
    const fk_entity self = fk_world_spawn(world);
    const bool is_whole = fk_world_set_owner(world, self, owner) == FK_OK &&
                          body_add_to(world, self, body_id, at) == FK_OK &&
                          fk_world_add(world, self, kind, value) == FK_OK;
    return is_whole ? self : discard(world, self);
}

fk_entity game_spawn_bolt(fk_world *world, uint32_t owner, body from) {
    return spawn(world, owner, from, bolt_id, &(bolt){BOLT_FUEL});
}

fk_entity game_spawn_crate(fk_world *world, item holds) {
    body at = {.x = 64 + roll(world, ARENA_SIZE - 128)};
    at.y = 64 + roll(world, ARENA_SIZE - 128);
    return spawn(world, FK_NO_OWNER, at, crate_id, &(crate){holds});
}

fk_entity game_spawn_ship(fk_world *world, uint32_t owner, fk_string32 name) {
    const fk_entity self = spawn(world, owner, (body){0}, ship_id, &(ship){.name = name});
    const fk_component parts[] = {hull_id, engine_id, cargo_id, laser_record_id};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (fk_world_add(world, self, parts[i], NULL) != FK_OK) return discard(world, self);
    game_respawn(world, self);
    return self;
}

void game_stow(fk_world *world, fk_entity self, item kind) {
    cargo hold;
    if (cargo_on(&hold, world, self, cargo_id) != FK_OK) return;
    uint8_t *count = cargo_get_or_add(&hold, kind, NULL);
    if (count) *count = (uint8_t)fk_min_size(*count + (kind == BOLTS ? 40U : 4U), MOST_OF_AN_ITEM);
}

void game_respawn(fk_world *world, fk_entity self) {
    const bool is_red = team_of(fk_world_owner(world, self)) == RED;
    *body_on(world, self, body_id) =
        (body){is_red ? 64 : ARENA_SIZE - 64, roll(world, ARENA_SIZE), is_red ? 0 : 180};
    fk_schema_write_defaults(&hull_schema, hull_on(world, self, hull_id));
    cargo hold;
    if (cargo_on(&hold, world, self, cargo_id) == FK_OK) cargo_clear(&hold);
    game_stow(world, self, BOLTS);
    game_stow(world, self, LASER_CELLS);
}

fk_status game_start(fk_world *world, uint64_t seed) {
    const fk_status status = luck_add_to(world, fk_singleton(), luck_id, (luck){.seed = seed});
    if (status != FK_OK) return status;
    for (int i = 0; i < BOTS; i++) {
        fk_string32 name = {0};
        (void)snprintf(name.c_str, sizeof name.c_str, "bot %d", i + 1);
        if (!game_spawn_ship(world, i % 2 ? BLUE_BOTS : RED_BOTS, name).bits) return FK_FULL;
    }
    for (int i = 0; i < CRATES; i++)
        if (!game_spawn_crate(world, i % 2 ? LASER_CELLS : BOLTS).bits) return FK_FULL;
    return FK_OK;
}
