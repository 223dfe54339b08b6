// Two teams of ships fight in a fog. This declares all that the server and its clients share.
#ifndef SHIPS_GAME_H
#define SHIPS_GAME_H

#include <firkin/play.h>

enum { TICK_RATE = 60, ARENA_SIZE = 1024, SIGHT = 320, SHIP_RADIUS = 16, LASER_RANGE = 280 };

// Players own their ships and bolts, and are numbered from 1. Two more owners stand for the bots.
enum { MOST_PLAYERS = 256, RED_BOTS, BLUE_BOTS };
enum { RED = 1, BLUE };

static inline uint32_t team_of(uint32_t owner) {
    return owner % 2 ? RED : BLUE;
}

// Components

// A client that is built with another width is refused.
#ifndef POSITION_BITS
#define POSITION_BITS 14
#endif

FK_STRUCT(body, (float, x, QUANTIZED(0, ARENA_SIZE, POSITION_BITS)),
          (float, y, QUANTIZED(0, ARENA_SIZE, POSITION_BITS)), (float, heading, ANGLE(0, 360, 9)));
FK_COMPONENT(body);

FK_STRUCT(ship, (fk_string32, name), (uint8_t, beam_ticks, UINT(4)));
FK_COMPONENT(ship);

FK_STRUCT(hull, (uint8_t, health, UINT(7), DEFAULT(100)));
FK_COMPONENT(hull);

// The owner needs these to predict its ship.
FK_STRUCT(engine, (float, speed, STEP(0.125)), (uint8_t, reload_ticks, UINT(6)));
FK_COMPONENT(engine);

FK_ENUM(item, BOLTS, LASER_CELLS);

// How many of each item a ship has. One that runs out is removed.
#define FK_NAME cargo
#define FK_KEY item
#define FK_VALUE uint8_t
#include <firkin/map.h>

FK_STRUCT(bolt, (uint8_t, fuel, UINT(6)));
FK_COMPONENT(bolt);

FK_STRUCT(crate, (item, holds));
FK_COMPONENT(crate);

FK_STRUCT(match, (uint32_t, red_score), (uint32_t, blue_score), (bool, is_frozen));
FK_COMPONENT(match);

// Only the server has these three.

// Who flies a player's ship: a peer's bits, or 0 while the ship waits for one after a load.
FK_STRUCT(pilot, (fk_string64, token), (uint64_t, peer), (uint32_t, waited_ticks));
FK_COMPONENT(pilot);

FK_STRUCT(laser_record, (uint32_t, shots), (uint32_t, hits));
FK_COMPONENT(laser_record);

FK_STRUCT(luck, (uint64_t, seed), (uint64_t, draws));
FK_COMPONENT(luck);

// Components are numbered in the order in which game_create_world() registers them.
static const fk_component body_id = {1}, ship_id = {2}, hull_id = {3}, engine_id = {4},
                          cargo_id = {5}, bolt_id = {6}, crate_id = {7}, match_id = {8},
                          laser_record_id = {9}, luck_id = {10}, pilot_id = {11};

// The protocol

FK_ENUM(rudder, STRAIGHT, LEFT, RIGHT);
FK_STRUCT(controls, (rudder, rudder), (bool, boost), (bool, fire), (bool, laser));

// The server fills in who it is from.
FK_STRUCT(chat, (fk_string32, from), (fk_string128, text));

enum { CHAT, MESSAGE_COUNT };
static const fk_message_type game_messages[] = {
    [CHAT] = {.name = "chat", .schema = &chat_schema, .from_client = true},
};
static const fk_protocol game_protocol = {game_messages, MESSAGE_COUNT, .input = &controls_schema,
                                          .tick_rate = TICK_RATE};

// The game

/// Makes one tick, on the server and for what a client predicts.
void game_step(const fk_tick *tick);

static const fk_rules game_rules = {.step = game_step, .max_rewind = 1};

/// An empty world, as a client needs. Free it whether or not this succeeds.
fk_status game_create_world(fk_world **world);

/// Puts the bots and the crates in the server's.
fk_status game_start(fk_world *world, uint64_t seed);

typedef struct admission {
    const char *refusal; ///< Why the player may not join, or NULL.
    uint32_t player;
    fk_entity ship;
    fk_peer replaced; ///< The one that had the ship until now, or null.
} admission;

/// A ticket is a name, and may go on with a line break and a secret token. Whoever brings both
/// again gets the same ship.
admission game_add_player(fk_world *world, fk_peer peer, fk_bytes ticket);

/// Unless another peer has taken its ship over.
void game_remove_player(fk_world *world, fk_peer peer);

/// After a load, the players' ships wait half a minute for them.
void game_await_players(fk_world *world);

/// The line with its player's name, and with no control characters.
chat game_sign(const fk_world *world, uint32_t player, const chat *line);

/// Null if the world has no ship of that owner's.
fk_entity game_ship_of(const fk_world *world, uint32_t owner);

/// What a bot or a scripted player does with its ship, after a look at `world`.
controls game_autopilot(const fk_world *world, fk_entity self, uint64_t tick);

#endif
