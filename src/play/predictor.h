// The insides of a play.
//
// The predicted entities live in a world of their own, so the game's step meets no others. Each
// keeps a snapshot for every tick that the server has not confirmed. So going back costs what is
// predicted, however large the client's world is.
//
// A spawn of the step's has a local id, until an entity with the same components comes from the
// server and takes its place. If a correction undoes the spawn, it stays in the drawn world for a
// moment as an orphan, since a later tick often makes it again.
#ifndef FK_PLAY_PREDICTOR_H
#define FK_PLAY_PREDICTOR_H

#include "play/interpolator.h"
#include "play/rules.h"

#include <firkin/clock.h>

#define FK_PREDICTED_TICKS ((size_t)2 * FK_MAX_INPUT_LEAD)

typedef struct fk_predicted {
    fk_entity id;    ///< In the predicted world. Null for an orphan.
    fk_entity drawn; ///< In the drawn world, or null.
    uint64_t since;  ///< The tick of its spawn or, of the server's, the first that the client has.
    uint64_t kind;   ///< A hash of which sent components it had then.
    double orphaned_for; ///< In seconds.

    bool is_new;    ///< The server's state has not been applied yet.
    bool is_gone;   ///< The client no longer has it, or no longer predicts it.
    bool is_hidden; ///< It is gone, since it went out of sight.
    bool is_due;    ///< The server has spoken of this tick:
    uint64_t due;
    uint64_t checked; ///< The last such tick that it has been compared with.

    /// What was drawn before a correction, and what took its place. A share of that is still drawn.
    fk_entity_snapshot *error_from, *error_to;
    double error_share;

    fk_entity_snapshot *past[FK_PREDICTED_TICKS]; ///< By tick. NULL where it was not alive.
    bool was_received[]; ///< By component: whether the server has sent that one.
} fk_predicted;

#define FK_NAME fk_predicted_list
#define FK_VALUE fk_predicted *
#include <firkin/array.h>

struct fk_play {
    fk_tick_source source;
    fk_client *client;
    fk_rules rules;
    fk_play_switches switches;
    fk_clock *clock;
    fk_interpolator *interpolator;

    fk_world *world;
    fk_predicted_list entities;
    bool is_predicting;
    bool must_restart;       ///< The predicted world cannot be relied on.
    bool must_search;        ///< Entities to predict may have been missed.
    bool has_singleton;      ///< The predicted world's is the client's.
    uint32_t restarts;       ///< The client's.
    uint64_t oldest, latest; ///< The ticks that have snapshots.
    uint64_t now;            ///< That of the predicted world: the latest, unless it has gone back.

    void *input, *neutral; ///< For the step.
    /// The images of the last input, of the controls that wait for a tick, and of the latest ones.
    unsigned char controls[3][FK_INPUT_IMAGE_ROOM];
    fk_drawn_moment seen; ///< When those that wait were given.

    fk_play_stats stats;
    fk_string correction;
};

/// The list must not grow meanwhile.
// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name.
#define FK_EACH_PREDICTED(one, play)                                                               \
    for (fk_predicted * one, **one##_next = fk_predicted_list_data(&(play)->entities);             \
         (one = fk_take_predicted(play, &one##_next)) != NULL;)
// NOLINTEND(bugprone-macro-parentheses)

static inline fk_predicted *fk_take_predicted(const fk_play *play, fk_predicted ***next) {
    const fk_predicted_list *all = &play->entities;
    return *next < fk_predicted_list_data(all) + fk_predicted_list_count(all) ? *(*next)++ : NULL;
}

static inline fk_entity_snapshot **fk_past_of(fk_predicted *one, uint64_t tick) {
    return &one->past[tick % FK_PREDICTED_TICKS];
}

static inline bool fk_is_orphan(const fk_predicted *one) {
    return !one->id.bits && !one->is_gone;
}

static inline bool fk_is_servers(const fk_predicted *one) {
    return one->id.bits && !fk_entity_is_local(one->id);
}

static inline const fk_played_components *fk_components_of(const fk_play *play) {
    return &play->interpolator->components;
}

/// Whether the client has that entity of the server's.
static inline bool fk_client_has(const fk_play *play, fk_entity entity) {
    return fk_client_version_of(play->client, entity) &&
           fk_world_is_alive(play->client->world, entity);
}

// Which entities are predicted: predicted.c

/// The interpolator's `on_change`, whose context is the play.
void fk_consider_entity(void *context, fk_entity entity);

/// Takes on all that are to be predicted and are not yet.
fk_status fk_search_entities(fk_play *play);

/// Takes on the local entities that a step has spawned since that birth, or destroys them if they
/// are not to be predicted.
fk_status fk_take_on_spawns(fk_play *play, uint64_t last_birth, bool is_repeat);

/// The spawn with that local id, or NULL.
fk_predicted *fk_spawn_with_id(const fk_play *play, uint64_t id);

/// Lets one of the server's, which is not in the predicted world, take a spawn's place.
fk_status fk_confirm_spawn(fk_play *play, fk_predicted *one);

/// Takes an entity out of the predicted world, without its children.
void fk_remove_from_prediction(const fk_play *play, fk_entity entity);

void fk_forget_past(fk_play *play, fk_predicted *one);

/// Does both, and leaves it in the drawn world.
void fk_make_orphan(fk_play *play, fk_predicted *one);

/// Stops predicting it. If it is the server's, the interpolator draws it again.
void fk_release(fk_play *play, fk_predicted *one);

/// Frees the orphans that are not drawn.
void fk_sweep_predicted(fk_play *play);

// The server's word: comparison.c

/// Notes the components that the client has of it.
void fk_note_received(const fk_play *play, fk_predicted *one);

/// Whether the server sends this client that component of an entity with that owner and parent.
bool fk_is_expected(const fk_play *play, const fk_played_component *component, uint32_t owner,
                    bool has_parent);

/// Whether a receiver could not tell the snapshot from the entity in the client's world. NULL
/// stands for an entity that is not there. With `explains`, a difference becomes the play's
/// correction.
bool fk_agrees_with_server(fk_play *play, const fk_entity_snapshot *predicted,
                           const fk_predicted *one, bool explains);

/// Makes the entity in the predicted world what the server has said, but for what is not sent.
fk_status fk_apply_server(fk_play *play, const fk_predicted *one);
void fk_apply_servers_parent(const fk_play *play, fk_entity entity);

/// The same for the singleton, if it has changed and is not predicted.
fk_status fk_copy_singleton(fk_play *play);

// Stepping, and going back: prediction.c

/// Compares what has arrived with what was predicted, and steps again if they differ.
fk_status fk_reconcile(fk_play *play);

/// Steps up to that tick. Only the last step is no repeat.
fk_status fk_predict(fk_play *play, uint64_t tick);

// Drawing: smoothing.c

/// Notes what is drawn, before and after the predicted world goes back.
void fk_begin_correction(fk_play *play);
void fk_end_correction(fk_play *play);

/// Lets errors and orphans age, and takes from the drawn world what is no longer to be there.
fk_status fk_remove_predicted(fk_play *play, double seconds);
fk_status fk_draw_predicted(fk_play *play);

#endif
