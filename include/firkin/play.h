/// @file
/// Runs one step function on both sides, with the clock, inputs, prediction, interpolation and lag
/// compensation. A server's loop and a client's frame are:
///
///     receive(server);                             receive(client);
///     fk_authority_advance(authority, seconds);    fk_play_advance(play, seconds, &controls);
///     send(server);                                send(client);
///                                                  draw(fk_play_world(play));
#ifndef FK_PLAY_H
#define FK_PLAY_H

#include <firkin/interpolator.h>
#include <firkin/server.h>

FK_BEGIN_C

/// What the step is given.
typedef struct fk_tick {
    /// The world to step. A client's has only the entities that it predicts, and the singleton.
    /// That is a copy of the newest, unless it has the rules' `also_predicted`.
    fk_world *world;
    /// For reading everything else: `world` on a server, and on a client the newest that it has.
    const fk_world *surroundings;
    /// The world that is drawn, for sparks and the like. NULL on a server and in a repeat.
    fk_world *drawn;
    uint64_t number; ///< Of the tick that is being made.
    double seconds;  ///< How long a tick is.
    bool is_server;
    bool is_repeat; ///< A client is stepping again after it went back, so play no sound.
    void *context;
    const struct fk_tick_source *source; ///< Private.
} fk_tick;

/// The input of the entity's owner for this tick. It is the schema's defaults for an entity of no
/// player's, and on a client for another's. NULL only if the protocol has no input.
FK_API const void *fk_tick_input(const fk_tick *tick, fk_entity entity);

/// The world as the entity's owner saw it when it made that input, to test a shot against. The
/// entities that it predicts are at the present. On a client that is the drawn world. The server's
/// rules need `max_rewind`. It lasts until the next call.
FK_API const fk_world *fk_tick_seen(const fk_tick *tick, fk_entity entity);

/// The game, the same on both sides.
typedef struct fk_rules {
    /// Makes the next tick. With none, a client predicts nothing.
    void (*step)(const fk_tick *tick);
    void *context;
    /// A client predicts the entities that it owns and those with the first of these, but none that
    /// has the second. Each is null or a sent component.
    fk_component also_predicted, never_predicted;
    double max_rewind; ///< For fk_tick_seen(), in seconds; see fk_rewinder_create(). 0 is none.
} fk_rules;

// The server

typedef struct fk_authority fk_authority;

/// `world` is the server's, with all its components registered. The server must outlive it.
/// FK_INVALID for another world, or for rules that name a component which is not sent.
FK_API fk_status fk_authority_create(fk_authority **authority, fk_server *server, fk_world *world,
                                     const fk_rules *rules);

/// `authority` may be NULL.
FK_API void fk_authority_free(fk_authority *authority);

/// Makes one tick: it steps, rounds the quantized fields of the entities that clients predict to
/// what those receive, and calls fk_server_tick(), as which it fails. So a change of less than half
/// a level in a tick is lost.
FK_API fk_status fk_authority_step(fk_authority *authority);

/// Makes the ticks that are due after that much time, and returns the first failure. Time past a
/// quarter of a second is dropped.
FK_API fk_status fk_authority_advance(fk_authority *authority, double seconds);

/// The seconds until the next tick is due.
FK_API FK_PURE double fk_authority_wait(const fk_authority *authority);

// The client

typedef struct fk_play fk_play;

/// For showing what the two do, and for a player who prefers to go without.
typedef struct fk_play_switches {
    bool skips_prediction;    ///< The player's own entities are drawn like all others.
    bool skips_interpolation; ///< The others are drawn as they arrive.
} fk_play_switches;

typedef struct fk_play_stats {
    uint64_t ticks;       ///< For which an input has been made.
    uint64_t corrections; ///< How often the server's state has differed from the predicted one.
    uint64_t repeats;     ///< How many steps have been taken again.
    double lead;          ///< How many ticks the inputs are ahead of the newest that has arrived.
    double delay;         ///< How many the drawn time is behind that.
    fk_moment drawn;      ///< As fk_interpolator_now().
} fk_play_stats;

/// It has a clock and an interpolator of its own, and fails as those do, or as an authority does
/// for its rules. The client must outlive it. Leave the server's entities in the client's world as
/// they arrive.
FK_API fk_status fk_play_create(fk_play **play, fk_client *client, const fk_rules *rules);

/// `play` may be NULL.
FK_API void fk_play_free(fk_play *play);

/// Call it once a frame, after reading. It corrects what the server has contradicted, sends
/// `controls` as the input of each tick that is due and predicts that, and updates the world to
/// draw. A press in a frame between two ticks is kept for the next. NULL is the schema's defaults.
/// Controls that fk_client_input() would refuse give its status, and the last ones are used.
FK_API fk_status fk_play_advance(fk_play *play, double seconds, const void *controls);

/// As fk_interpolator_world(), with the predicted entities at the present and their errors
/// smoothed. A predicted spawn has a local id until the server confirms it.
FK_API FK_PURE fk_world *fk_play_world(const fk_play *play);

/// The predicted entities at the latest tick, with their unsent components and with no smoothing.
FK_API FK_PURE const fk_world *fk_play_predicted_world(const fk_play *play);

/// As fk_interpolator_event() and fk_interpolator_message().
FK_API bool fk_play_event(fk_play *play, fk_drawn_event *event);
FK_API bool fk_play_message(fk_play *play, fk_message *message);

/// Why it was last corrected, like `3v1.body.x: 1 != 2` with the prediction on the left, or "".
/// The text lasts until the next advance.
FK_API FK_PURE const char *fk_play_correction(const fk_play *play);

FK_API FK_PURE fk_play_stats fk_play_stats_of(const fk_play *play);

/// From the next advance on.
FK_API void fk_play_switch(fk_play *play, fk_play_switches switches);

FK_END_C

#endif
