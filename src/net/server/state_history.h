// The states that each slot has, and has lately had. Peers name a baseline by its tick and hold
// nothing, so one that falls silent cannot keep memory: its baselines go, and it gets whole states.
#ifndef FK_NET_SERVER_STATE_HISTORY_H
#define FK_NET_SERVER_STATE_HISTORY_H

#include "base/prefetch.h"
#include "net/server/nodes.h"

typedef enum fk_state_stage {
    FK_STATE_PRESENT,
    FK_STATE_PAST,
    FK_STATE_IN_USE,    ///< A past one, that the coming sweep must keep.
    FK_STATE_ONLY_PRIOR ///< No baseline any more, and without its containers.
} fk_state_stage;

typedef struct fk_timed_state {
    struct fk_timed_state *older, *newer; ///< Of the same slot and layer.
    uint64_t first_tick, end_tick;
    uint32_t slot;
    uint32_t weight : 27;       ///< About the memory that it alone keeps, in units of 64 bytes.
    uint32_t has_successor : 1; ///< The next state is of the same entity.
    uint32_t layer : 2;
    uint32_t stage : 2;
    fk_state state; ///< Its pieces follow.
} fk_timed_state;

static inline const fk_timed_state *fk_timed_state_of(const fk_state *state) {
    return (const fk_timed_state *)(const void *)((const char *)state -
                                                  offsetof(fk_timed_state, state));
}

/// All of most. `state` may be NULL.
FK_INLINE void fk_prefetch_timed_state(const fk_timed_state *state) {
    if (state) fk_prefetch_bytes(state, 168);
}

typedef struct fk_state_history {
    const fk_compiled_protocol *protocol;
    fk_nodes *nodes;
    struct fk_past_chunk *oldest, *newest; ///< The past states, in the order in which they ended.
    uint64_t present_bytes, past_bytes;
} fk_state_history;

/// Of a slot that has a page. NULL if it has none.
static inline fk_timed_state *fk_present_state(const fk_nodes *nodes, uint32_t slot,
                                               unsigned layer) {
    const fk_node_page *page = *fk_node_pages_at(nodes, slot / FK_NODES_IN_A_PAGE);
    fk_timed_state *newest = page->states[layer][slot % FK_NODES_IN_A_PAGE];
    return newest && newest->stage == FK_STATE_PRESENT ? newest : NULL;
}

/// The one of that tick, among `newest` and those before it. NULL if there is none, or no longer.
static inline fk_timed_state *fk_state_at(fk_timed_state *newest, uint64_t tick) {
    while (newest && fk_is_before(tick, newest->first_tick)) newest = newest->older;
    return newest && (newest->stage == FK_STATE_PRESENT || fk_is_before(tick, newest->end_tick))
               ? newest
               : NULL;
}

/// The same for a slot.
static inline fk_timed_state *fk_slot_state_at(const fk_nodes *nodes, uint32_t slot, unsigned layer,
                                               uint64_t tick) {
    const fk_node_page *page = fk_page_of(nodes, slot);
    return page ? fk_state_at(page->states[layer][slot % FK_NODES_IN_A_PAGE], tick) : NULL;
}

/// Makes a copy of `state` the present one, which takes over its snapshots. With NULL there is none
/// from now on. False if there is no memory.
bool fk_states_replace(fk_state_history *history, uint32_t slot, fk_layer layer,
                       const fk_state *state, uint64_t tick);

/// Drops the baselines of the ticks before `oldest`, but for those that are FK_STATE_IN_USE.
void fk_states_drop_before(fk_state_history *history, uint64_t oldest);

/// Drops everything. A zeroed one is safe.
void fk_states_clear(fk_state_history *history);

#endif
