// The shared entities as trees, as they were at the latest tick. It is all that decides who gets an
// entity, apart from each peer's own settings.
#ifndef FK_NET_HIERARCHY_H
#define FK_NET_HIERARCHY_H

#include "world/slot_set.h"

/// Links are slots. The singleton has no family, so 0 is none.
typedef struct fk_node {
    uint64_t birth;  ///< See world/births.h.
    uint32_t parent; ///< The nearest shared ancestor.
    uint32_t first_child, next, previous;
    uint32_t owner;
    uint8_t sends; ///< A bit for the fk_send of each of its components that is sent.
} fk_node;

#define FK_NAME fk_node_list
#define FK_VALUE fk_node
#include <firkin/array.h>

typedef struct fk_hierarchy {
    fk_node_list nodes;
    fk_slot_set changed; ///< In the latest tick, with those that gained or lost a child.
} fk_hierarchy;

/// A zeroed one is safe to free, and so is one whose initialisation failed.
fk_status fk_hierarchy_init(fk_hierarchy *hierarchy, fk_allocator allocator);
void fk_hierarchy_free(fk_hierarchy *hierarchy);

/// Makes room for the slots below `end`.
fk_status fk_hierarchy_reach(fk_hierarchy *hierarchy, size_t end);

static inline const fk_node *fk_node_at(const fk_hierarchy *hierarchy, uint32_t slot) {
    return fk_node_list_at(&hierarchy->nodes, slot);
}

/// Takes the birth, the parent, the owner and the sends of `now`. There may be a cycle until all of
/// a tick's changes are made.
void fk_hierarchy_set(fk_hierarchy *hierarchy, uint32_t slot, fk_node now);

#endif
