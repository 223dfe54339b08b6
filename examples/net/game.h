// What the server and the client share: the components, the input and how it moves a player.
#ifndef NET_GAME_H
#define NET_GAME_H

#include "program.h"

#include <inttypes.h>

enum { STATE_CHANNEL, INPUT_CHANNEL, CHANNEL_COUNT };
enum { MOST_PLAYERS = 8, INPUTS_PER_MATCH = 120, STRIDE = 10 };

// A refused connection stays up until the other side has been heard in this many more ticks, so
// that both learn which component differs.
enum { PARTING_TICKS = 20 };

// A client that is built with another width is refused.
#ifndef POSITION_BITS
#define POSITION_BITS 16
#endif

FK_STRUCT(position, (int32_t, x, INT(POSITION_BITS)), (int32_t, y, INT(POSITION_BITS)));
FK_COMPONENT(position);

// An entity's update arrives all at once, so this always belongs with the position beside it.
FK_STRUCT(progress, (uint32_t, last_input));
FK_COMPONENT(progress);

FK_ENUM(phase, WAITING, PLAYING, OVER);
FK_STRUCT(match, (phase, phase));
FK_COMPONENT(match);

// The treasures that a player has found, which are nobody else's business.
#define FK_NAME satchel
#define FK_VALUE uint32_t
#include <firkin/array.h>

// Sent as it is: it has no padding, and Firkin's targets are little-endian.
typedef struct input {
    uint32_t number; // From 1.
    int16_t dx, dy;  // -1, 0 or 1.
} input;

// Components are numbered in the order of their registration.
static const fk_component POSITION = {1}, PROGRESS = {2}, SATCHEL = {3}, MATCH = {4};

static inline fk_world *new_world(void) {
    const fk_component_options components[] = {
        {FK_STRUCT_COMPONENT(position), .send = FK_SEND_ALL},
        {FK_STRUCT_COMPONENT(progress), .send = FK_SEND_OWNER},
        {.name = "satchel", .type = satchel_type(), .send = FK_SEND_OWNER},
        {FK_STRUCT_COMPONENT(match), .send = FK_SEND_ALL, .is_singleton = true},
    };
    fk_world *world;
    fk_component registered;
    must(fk_world_create(&world, NULL));
    for (size_t i = 0; i < sizeof components / sizeof *components; i++)
        must(fk_world_register(world, &components[i], &registered));
    return world;
}

static inline match *match_of(const fk_world *world) {
    return match_on(world, fk_singleton(), MATCH);
}

static inline void walk(position *at, input step) {
    at->x += step.dx * STRIDE;
    at->y += step.dy * STRIDE;
}

static inline void print_players(const fk_world *world) {
    for (fk_query q = fk_world_query(world, &POSITION, 1); fk_query_next(&q);) {
        const uint32_t player = fk_world_owner(world, q.entity);
        const position *at = position_in(&q, POSITION);
        printf("player %" PRIu32 " ends at %" PRId32 " %" PRId32 "\n", player, at->x, at->y);
        satchel found;
        if (satchel_on(&found, world, q.entity, SATCHEL) != FK_OK) continue;
        printf("player %" PRIu32 " holds", player);
        for (satchel_iter it = satchel_iterate(&found); satchel_next(&it);)
            printf(" %" PRIu32, *it.value);
        putchar('\n');
    }
}

#endif
