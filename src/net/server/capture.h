// Brings the nodes and the states up to the world, once for all peers, and lists what has changed.
#ifndef FK_NET_SERVER_CAPTURE_H
#define FK_NET_SERVER_CAPTURE_H

#include "net/server/grid.h"
#include "net/server/rooms.h"
#include "net/server/state_history.h"
#include "world/changes.h"

/// Peers keep their slots in buckets of 2 to this.
#define FK_BUCKET_BITS 12

/// What a peer gets of a slot: a layer, a layer without the parent, or nothing.
enum {
    FK_PARENTLESS = FK_LAYERS, ///< Plus the layer.
    FK_VIEW_DESTROYED = 2 * FK_LAYERS,
    FK_VIEW_HIDDEN
};

/// How a slot has changed. The lower bits are the views that have.
enum {
    FK_REBORN = 1 << FK_VIEW_DESTROYED, ///< It is another entity, or may be.
    FK_REPLACED = FK_REBORN << 1,       ///< Its id is another.
    FK_NEW_AUDIENCE = FK_REBORN << 2,   ///< Its owner or its team is another.
    FK_RESTRUCTURED = FK_REBORN << 3    ///< Who gets it may be different.
};

#define FK_NAME fk_team_map
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#include <firkin/map.h>

/// Enough of a restructured node for a peer to tell quickly that it is none of its concern.
typedef struct fk_restructured {
    uint32_t slot, owner, room;
    bool is_placed, has_parent;
} fk_restructured;

#define FK_NAME fk_restructured_list
#define FK_VALUE fk_restructured
#include <firkin/array.h>

typedef struct fk_capture {
    const fk_world *world;
    const fk_compiled_protocol *protocol;
    uint64_t tick;
    fk_changes changes; ///< It watches each sent component, and then the families and the grid's.
    fk_nodes nodes;
    fk_state_history history;
    fk_state_builder whole, layer;
    fk_grid grid;
    unsigned grid_cause; ///< That of its component, or 0.
    fk_rooms rooms;
    fk_team_map teams; ///< By owner.
    bool checks_all;   ///< The rooms or the teams of many may have changed.
    uint64_t out_of_range_count;

    // Since the last tick that was complete.
    fk_words16 changes_by_slot;
    fk_words32 changed;     ///< In rising order.
    fk_words32 bucket_ends; ///< Where in that list each bucket of slots ends.
    fk_restructured_list restructured;
    fk_words32 children; ///< During a tick: the suspects whose states wait for their order.
    bool is_complete;    ///< Otherwise memory was lacking, and nothing of it can be relied on.
} fk_capture;

/// A zeroed one is safe to free, and so is one whose initialisation failed.
fk_status fk_capture_init(fk_capture *capture, const fk_world *world,
                          const fk_compiled_protocol *protocol, const fk_server_options *options);
void fk_capture_free(fk_capture *capture);

/// Starts the next tick. Tells of the first component that is held back.
fk_status fk_capture_tick(fk_capture *capture, fk_problem *problem);

/// Has the next tick look at the slot.
void fk_capture_suspect(fk_capture *capture, uint32_t slot);

static inline unsigned fk_changes_of(const fk_capture *capture, uint32_t slot) {
    return *fk_words16_at(&capture->changes_by_slot, slot);
}

/// There is room for it on the list.
static inline void fk_note_change(fk_capture *capture, uint32_t slot, unsigned changes) {
    uint16_t *own = fk_words16_at(&capture->changes_by_slot, slot);
    if (!*own) (void)fk_words32_push(&capture->changed, slot);
    *own |= (uint16_t)changes;
}

// An entity's states: capture_state.c

/// An fk_container_test.
bool fk_captured_container_differs(void *capture, uint32_t number, uint32_t slot, fk_bytes block);

/// A slot whose node is up to date. The entity is null if it has none.
typedef struct fk_capture_job {
    uint32_t slot;
    fk_entity entity, parent;
    const fk_state *last; ///< If only the values with those causes can differ from it. Or NULL.
    unsigned causes;
} fk_capture_job;

/// Whether the entity has other layers than the public one.
static inline bool fk_is_layered(const fk_compiled_protocol *protocol, const fk_state *state) {
    return state->owner != FK_NO_OWNER && protocol->sends != 1U << FK_SEND_ALL;
}

/// Makes the slot's states, and sets its node's `sends`. A component that cannot be sent stays as
/// it was, and gives a failure. If a state cannot be stored, the capture is not complete.
fk_status fk_capture_states(fk_capture *capture, const fk_capture_job *job, fk_problem *problem);

/// Puts the entity, and the sent component unless that is NULL, before the words of a problem.
fk_status fk_fail_for_entity(fk_problem *problem, fk_status status, uint32_t slot,
                             uint32_t generation, const fk_sent_component *component);

#endif
