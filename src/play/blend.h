// Moves a struct's floats by a share of the difference between two others. That interpolates,
// extrapolates and smooths an error alike.
//
// A float that moves far faster than it did before, than it does after, and than its field is known
// to, has teleported. It then goes on as it did before.
#ifndef FK_PLAY_BLEND_H
#define FK_PLAY_BLEND_H

#include "play/components.h"

enum { FK_BEFORE, FK_FROM, FK_TO, FK_AFTER, FK_BLEND_STATES };

/// A struct's states in a row. The first and the last may be NULL.
typedef struct fk_blend {
    const void *states[FK_BLEND_STATES];
    double ticks[FK_BLEND_STATES - 1]; ///< From each to the next. Those that are used are above 0.
} fk_blend;

/// Adds to `value` the motion of that many ticks, which may be fewer than 0.
void fk_add_motion(const fk_played_component *component, const fk_blend *blend, double ticks,
                   void *value);

/// Notes the speeds that the first three states have kept up.
void fk_learn_speeds(const fk_played_component *component, const fk_blend *blend);

/// Whether a float does so from the second state to the third.
bool fk_has_teleport(const fk_played_component *component, const fk_blend *blend);

#endif
