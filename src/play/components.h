// A world's sent components, compiled for blending, rounding and comparing.
#ifndef FK_PLAY_COMPONENTS_H
#define FK_PLAY_COMPONENTS_H

#include "net/state/protocol.h"

typedef struct fk_played_component {
    const fk_sent_component *sent; ///< NULL if it is not sent.
    fk_field whole;
    fk_step *steps; ///< Of a struct, as a receiver sees it. Otherwise NULL.
    bool has_floats, is_rounded;
    /// By step: about the most that a float has moved in a tick, two updates in a row.
    double *top_speeds;
} fk_played_component;

typedef struct fk_played_components {
    const fk_compiled_protocol *protocol;
    fk_played_component *items; ///< By the component's index in the world.
    uint32_t count;
    bool have_levels;
} fk_played_components;

/// A zeroed one is safe to free, and so is one whose initialisation failed.
fk_status fk_played_components_init(fk_played_components *all, const fk_compiled_protocol *protocol,
                                    const fk_world *world);
void fk_played_components_free(fk_played_components *all);

/// One that is not sent, if it was registered later.
static inline const fk_played_component *fk_played(const fk_played_components *all,
                                                   uint32_t index) {
    return &all->items[index < all->count ? index : 0];
}

/// Sets each quantized number of the entity to what a client would get.
void fk_round_entity(const fk_played_components *all, fk_world *world, fk_entity entity);

#endif
