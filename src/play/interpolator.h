// The insides of an interpolator.
//
// Each slot has a track: the keyframes that have arrived, around the time that is drawn. That time
// is behind the newest tick by what the link needs, and for each track by what its updates need.
#ifndef FK_PLAY_INTERPOLATOR_H
#define FK_PLAY_INTERPOLATOR_H

#include "net/client/client.h"
#include "play/drawn_world.h"
#include "play/offset.h"

typedef struct fk_keyframe {
    struct fk_keyframe *older, *newer;
    fk_entity entity; ///< Null if the slot is empty from now on.
    fk_entity parent; ///< On the server. The client's world may not have that yet.
    /// Of the containers, it has only those that differ from the keyframe before.
    fk_entity_snapshot *snapshot;
    uint64_t tick;
    uint64_t still_until; ///< The last tick that is known to have been the same.
    bool is_hidden;       ///< The entity that it replaces went out of sight.
} fk_keyframe;

typedef struct fk_track {
    fk_keyframe *shown, *next,
        *newest;          ///< The last that has been applied, and the first that has not.
    double needed_delay;  ///< In ticks, beyond the link's.
    double delay;         ///< Its own, beyond the common one.
    fk_entity predicted;  ///< A predictor draws this one, so arrivals are ignored.
    bool is_active;       ///< It is on the list of those that may look different.
    bool has_gone_hidden; ///< The last arrival hid an entity.
} fk_track;

#define FK_NAME fk_track_map
#define FK_KEY uint32_t
#define FK_VALUE fk_track
#include <firkin/map.h>

struct fk_interpolator {
    fk_client *client;
    fk_played_components components;
    fk_drawn_world drawn;
    fk_track_map tracks;
    fk_words32 active;
    bool is_stale; ///< Arrivals were missed, so every track has to start again from the client's
                   ///< world.
    /// Is told of each entity that arrives, before its track is. With a null one, of many.
    void (*on_change)(void *context, fk_entity entity);
    void *context;

    bool is_running, shows_newest;
    bool has_former_entities; ///< The drawn world has those of an earlier connection.
    uint32_t restarts;        ///< The client's, when it began to run.
    uint64_t origin;
    uint64_t newest; ///< The client's newest tick at the last advance.
    double local;
    fk_offset offset;
    double common_delay, least_need; ///< The first follows the second, of any track that moves.
    double usual_delay;              ///< That a track needs, for those that are new.
};

/// The time that is drawn, after the origin, but for a track's own delay.
static inline double fk_drawn_time(const fk_interpolator *interpolator) {
    if (!interpolator->is_running || interpolator->shows_newest) return 0x1p62;
    return interpolator->local - interpolator->offset.value - interpolator->common_delay;
}

/// The server knows only the common delay, so a track makes do with that if extrapolating a little
/// covers the rest.
static inline double fk_own_delay_target(const fk_interpolator *interpolator,
                                         const fk_track *track) {
    const double excess = track->needed_delay - interpolator->common_delay;
    return excess > 3 ? excess : 0;
}

// What a predictor shares: interpolator.c

/// fk_interpolator_advance() in a frame that has begun.
fk_status fk_interpolate(fk_interpolator *interpolator, double seconds);

// Keyframes: tracks.c

/// An fk_observer's, whose context is the interpolator.
void fk_track_arrival(void *context, const fk_arrival *arrival);

/// Starts every track again, but those of predicted entities.
fk_status fk_tracks_refresh(fk_interpolator *interpolator);

/// Leaves the entity to a predictor from now on. False if there is no memory.
bool fk_track_cede(fk_interpolator *interpolator, fk_entity entity);

/// Has the next frame look at an entity of the server's again.
void fk_track_wake(fk_interpolator *interpolator, fk_entity entity);

/// Takes it back, whether or not the client still has it.
void fk_track_resume(fk_interpolator *interpolator, fk_entity entity);

/// Whether the drawn world has a place for an entity that was ceded: its slot's last is gone.
bool fk_track_has_place(const fk_interpolator *interpolator, fk_entity entity);

/// Frees a keyframe and those before it. It may be NULL.
void fk_keyframes_free(fk_recycler *memory, fk_keyframe *newest);

/// The blend from a keyframe to the next, which is of the same entity.
fk_snapshot_blend fk_blend_after(const fk_keyframe *from);

static inline bool fk_are_of_one_entity(const fk_keyframe *a, const fk_keyframe *b) {
    return a && b && a->snapshot && a->entity.bits == b->entity.bits;
}

#endif
