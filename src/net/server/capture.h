// Makes a new state for each entity that a receiver could tell from its last, once for all peers.
#ifndef FK_NET_CAPTURE_H
#define FK_NET_CAPTURE_H

#include "net/server/hierarchy.h"
#include "net/state/state.h"
#include "world/changes.h"

typedef struct fk_captured {
    fk_state *state;       ///< NULL if no entity has the slot.
    fk_state *parentless;  ///< The same for peers that may not know the parent, once one needs it.
    uint32_t first_cached; ///< See update_cache.h.
    bool is_stuck;         ///< The state is out of date or NULL, and the next tick tries again.
} fk_captured;

#define FK_NAME fk_captured_list
#define FK_VALUE fk_captured
#include <firkin/array.h>

typedef struct fk_capture {
    const fk_world *world;
    fk_state_builder builder;
    fk_captured_list slots;
    uint32_t updated_end; ///< Slots from this one on have had no tick yet.
    fk_hierarchy hierarchy;
    fk_changes changes;  ///< It watches each sent component, and then the families.
    fk_slot_set changed; ///< In the latest tick.
} fk_capture;

/// A zeroed one is safe to free, and so is one whose initialisation failed.
fk_status fk_capture_init(fk_capture *capture, const fk_world *world, const fk_protocol *protocol);
void fk_capture_free(fk_capture *capture);

/// Gets the memory that fk_capture_update() cannot do without.
fk_status fk_capture_prepare(fk_capture *capture);

/// Tells of the first entity that is stuck.
fk_status fk_capture_update(fk_capture *capture, fk_problem *problem);

/// Makes the slot's state without its parent, unless it is there. False if there is no memory.
bool fk_capture_make_parentless(fk_capture *capture, uint32_t slot);

static inline size_t fk_capture_end(const fk_capture *capture) {
    return fk_captured_list_count(&capture->slots);
}

static inline fk_captured *fk_captured_at(const fk_capture *capture, uint32_t slot) {
    return fk_captured_list_at(&capture->slots, slot);
}

/// As of the latest tick, even if the slot's state is not.
static inline const fk_seen_entity *fk_seen_at(const fk_capture *capture, uint32_t slot) {
    return fk_seen_list_at(&capture->changes.entities, slot);
}

/// Puts the entity, and the sent component unless that is NULL, before the words of a problem.
fk_status fk_fail_for_entity(fk_problem *problem, fk_status status, uint32_t slot,
                             uint32_t generation, const fk_sent_component *component);

/// Words for why a container cannot be sent.
fk_status fk_fail_for_container(fk_problem *problem, fk_status status);

#endif
