// The children that each slot has on the server, by the newest states, whatever the world has.
#ifndef FK_NET_FAMILY_INDEX_H
#define FK_NET_FAMILY_INDEX_H

#include <firkin/container.h>

/// Links are slots, and the children are in no order. The singleton has no family, so 0 is none.
typedef struct fk_family_entry {
    uint64_t order; ///< That of its state.
    uint32_t parent, first_child, next, previous;
} fk_family_entry;

// Only a slot with a parent or a child has an entry.
#define FK_NAME fk_family_index
#define FK_KEY uint32_t
#define FK_VALUE fk_family_entry
#include <firkin/map.h>

/// There is room for two more entries.
void fk_family_index_set(fk_family_index *index, uint32_t slot, uint32_t parent, uint64_t order);

static inline uint32_t fk_first_child_slot(const fk_family_index *index, uint32_t slot) {
    const fk_family_entry *entry = fk_family_index_find(index, slot);
    return entry ? entry->first_child : 0;
}

static inline uint32_t fk_next_child_slot(const fk_family_index *index, uint32_t child) {
    return fk_family_index_find(index, child)->next;
}

#endif
