// A small game on a server and its clients, in simulated time, over links that delay by parts of a
// tick. Pawns walk by input and shoot bolts. Drones are the server's alone, though a
// shot leaves one in the drawn world as its flash.
#ifndef TESTS_MATCH_H
#define TESTS_MATCH_H

#include "support/support.h"

#include <firkin/link_sim.h>
#include <firkin/play.h>

FK_STRUCT(body, (float, x, STEP(0.01)), (float, y, STEP(0.01)), (float, speed, STEP(0.001)));
FK_TRACKED_COMPONENT(body);

FK_STRUCT(pawn, (fk_entity, last_bolt), (uint16_t, shots), (uint32_t, steps, UNSENT));
FK_TRACKED_COMPONENT(pawn);

FK_STRUCT(bolt, (fk_entity, shooter), (uint8_t, life));
FK_TRACKED_COMPONENT(bolt);

/// It goes round a circle.
FK_STRUCT(drone, (double, phase), (double, radius));
FK_TRACKED_COMPONENT(drone);

FK_STRUCT(quaternion, (float, x), (float, y), (float, z), (float, w));
FK_STRUCT(pose, (float, yaw, ANGLE(0, 360, 12)), (quaternion, turn, ROTATION(12)),
          (int32_t, stance));
FK_TRACKED_COMPONENT(pose);

/// The ticks of a pawn's last shots.
#define FK_NAME shot_log
#define FK_VALUE uint32_t
#include <firkin/array.h>

FK_STRUCT(controls, (int8_t, push, INT(2)), (bool, fire), (uint8_t, buttons), (float, aim_x),
          (float, aim_y));

FK_STRUCT(note, (uint32_t, number), (fk_entity, about), (uint8_t, filler, BOUNDED(5000)));
FK_STRUCT(gauge, (uint8_t, level, UINT(3)), (float, value));

enum { NOTE, REPLY, PING, SHOUT, GAUGE, MESSAGE_TYPES }; ///< Clients may send all but the first.
extern const fk_protocol match_protocol;

static const FK_UNUSED fk_component BODY = {1}, PAWN = {2}, BOLT = {3}, DRONE = {4}, POSE = {5},
                                    SHOT_LOG = {6}, BALL = {7},
                                    SPRITE = {8}; ///< A tag, and an unsent body.

enum { BOLT_LIFE = 40, TICK_RATE = 60, MOST_SEATS = 3 };

/// Whether the components of the worlds to come are tracked.
extern bool is_match_tracked;

/// `options` may be NULL.
fk_world *new_match_world(const fk_world_options *options);

typedef struct link_quality {
    double latency, jitter; ///< In ticks, each way.
    double loss;
} link_quality;

/// Perfect, fair and bad: round trips of 0, 6 and 15 ticks.
extern const link_quality usual_links[3];

typedef struct seat {
    fk_world *world;
    fk_client *client;
    fk_play *play; ///< NULL in a match that is bare.
    fk_peer peer;
    fk_entity pawn;
    fk_link_sim *up, *down;
    controls controls;
    double frame_time, skew; ///< A frame takes so many ticks, and its clock is so much faster.
    double last_frame, next_frame;
    double paused_until, stalled_until; ///< Its frames stop, or its link delivers nothing.
    double most_seconds;                ///< The game clamps a frame's time to this, unless it is 0.
    bool is_deceived; ///< The server's packets are forged, so its advance may fail.
    uint64_t frames, packets_sent;
    size_t most_bytes_received; ///< In a tick.
    uint64_t first_runs, shot_sounds;
    uint64_t inputs, late_inputs; ///< The server's counts.
} seat;

typedef struct match {
    fk_world *world;
    fk_server *server;
    fk_authority *authority;
    fk_allocator allocator;
    seat seats[MOST_SEATS];
    size_t seat_count;
    uint64_t moment; ///< In parts of a tick.
    double paused_until;
    bool is_bare;                         ///< Its clients have no play, and write once a tick.
    bool may_fail;                        ///< For lack of memory.
    bool has_strays;                      ///< Reads may fail.
    uint64_t seed;                        ///< Of the links.
    void (*on_step)(const fk_tick *tick); ///< On the server, before the game's own.
    void (*before_frame)(seat *s);
    void (*after_frame)(seat *s);
} match;

/// The one match that is being played.
extern match game;

/// `options` may be NULL, and get the match's protocol unless they have one.
void begin_match(const fk_server_options *options);
void begin_match_in(fk_allocator allocator, const fk_server_options *options);
void end_match(void);

/// Its owner and its session are its number, from 1. The options may be NULL.
seat *join_with(link_quality link, const fk_peer_options *peer_options,
                const fk_client_options *client_options);

/// The same, with a pawn.
seat *join(link_quality link);

void set_link(seat *s, link_quality link);

/// In ticks.
double match_time(void);
void run(double ticks);

fk_entity spawn_body(body value);
fk_entity spawn_drone(double phase);

/// Where a drone is at a time in ticks.
body drone_at(drone value, double tick);

fk_world *drawn_by(const seat *s);
fk_play_stats play_stats(const seat *s);

void assert_near(double actual, double expected, double tolerance);

#endif
