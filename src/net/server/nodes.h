// What the server knows of each slot as of the latest tick. It lies in pages, so that its memory
// follows the entities that there are.
#ifndef FK_NET_SERVER_NODES_H
#define FK_NET_SERVER_NODES_H

#include "net/state/state.h"

/// An entity has a state for each audience that gets other components. The last two exist only
/// while it has an owner, and if the protocol has such components.
typedef enum fk_layer { FK_PUBLIC_LAYER, FK_TEAM_LAYER, FK_OWNER_LAYER, FK_LAYERS } fk_layer;

/// A bit for each fk_send that the layer has.
static inline unsigned fk_sends_of(fk_layer layer) {
    return 1U << FK_SEND_ALL | 1U << (layer == FK_OWNER_LAYER ? FK_SEND_OWNER : FK_SEND_OTHERS) |
           (layer == FK_PUBLIC_LAYER ? 0 : 1U << FK_SEND_TEAM);
}

static inline bool fk_has_layer(const fk_compiled_protocol *protocol, fk_layer layer) {
    const unsigned own_sends =
        layer == FK_TEAM_LAYER ? 1U << FK_SEND_TEAM : 1U << FK_SEND_OWNER | 1U << FK_SEND_OTHERS;
    return layer == FK_PUBLIC_LAYER || protocol->sends & own_sends;
}

/// In the grid's units.
typedef struct fk_point {
    int32_t axes[3];
} fk_point;

/// All 0 for a slot with no entity. Links are slots; the singleton has no family, so 0 is none.
typedef struct fk_node {
    uint32_t generation, owner, team, room;
    uint32_t parent; ///< The nearest shared ancestor.
    uint32_t first_child;
    uint8_t sends;          ///< A bit for the fk_send of each of its components that is sent.
    bool has_shared_parent; ///< Then its state names that.
    bool is_placed;         ///< The grid decides who sees it.
    bool is_unsorted;       ///< During a tick: its order is still to be checked.
    bool is_room_in_doubt;  ///< It may not be the entity that was given a room.
    uint32_t next, previous;
    uint32_t spawn_tick; ///< Its low half.
    uint32_t place_in_cell;
    fk_point position;
    uint32_t first_in_order; ///< The child that the world has first.
    uint64_t birth;          ///< See world/births.h.
    uint64_t order;
} fk_node;

#define FK_NODES_IN_A_PAGE 64

typedef struct fk_node_page {
    struct fk_timed_state *states[FK_LAYERS][FK_NODES_IN_A_PAGE]; ///< See state_history.h.
    fk_node nodes[FK_NODES_IN_A_PAGE];
    uint32_t users; ///< Its entities, and its lists of states.
} fk_node_page;

#define FK_NAME fk_node_pages
#define FK_VALUE fk_node_page *
#include <firkin/array.h>

typedef fk_node_pages fk_nodes;

/// NULL if it has none.
static inline fk_node_page *fk_page_of(const fk_nodes *nodes, uint32_t slot) {
    const uint32_t index = slot / FK_NODES_IN_A_PAGE;
    return index < fk_node_pages_count(nodes) ? *fk_node_pages_at(nodes, index) : NULL;
}

/// Of a slot that has a page.
static inline fk_node *fk_node_to_edit(const fk_nodes *nodes, uint32_t slot) {
    return &(*fk_node_pages_at(nodes, slot / FK_NODES_IN_A_PAGE))->nodes[slot % FK_NODES_IN_A_PAGE];
}

static inline const fk_node *fk_node_of(const fk_nodes *nodes, uint32_t slot) {
    static const fk_node nothing = {0};
    const fk_node_page *page = fk_page_of(nodes, slot);
    return page ? &page->nodes[slot % FK_NODES_IN_A_PAGE] : &nothing;
}

/// Moves `*slot` on to the first from there that has an entity. False if there is none.
static inline bool fk_find_living(const fk_nodes *nodes, uint32_t *slot) {
    for (; *slot / FK_NODES_IN_A_PAGE < fk_node_pages_count(nodes); ++*slot) {
        const fk_node_page *page = fk_page_of(nodes, *slot);
        if (!page)
            *slot |= FK_NODES_IN_A_PAGE - 1;
        else if (page->nodes[*slot % FK_NODES_IN_A_PAGE].generation)
            return true;
    }
    return false;
}

/// Gives the slot a page, unless it has one. False if there is no memory.
bool fk_nodes_reach(fk_nodes *nodes, fk_recycler *memory, uint32_t slot);

/// Frees the pages that have no users or, at the end, all.
void fk_nodes_trim(fk_nodes *nodes, fk_recycler *memory, bool frees_all);

/// Links a node to another parent. There may be a cycle until all of a tick's changes are made.
void fk_node_set_parent(const fk_nodes *nodes, uint32_t slot, uint32_t parent);

#endif
