// What decides the future handles of a slot map and the future indices of a pool, in one form.
// Every slot that was ever used either has an entry or is a free slot.
#ifndef FK_CONTAINERS_FREE_SLOTS_H
#define FK_CONTAINERS_FREE_SLOTS_H

#include "containers/kind.h"

#include <firkin/detail/slot_map_core.h>

static inline uint32_t fk_free_slot_count(const fk_header *block) {
    return block->slot_counts.end - block->count;
}

/// The handle that a free slot gives out next, whose generation is 0 if it is retired or a pool's.
/// The highest `depth` is reused first.
fk_handle fk_free_slot_at(const fk_type *type, const fk_header *block, uint32_t depth);

/// How many of the lowest free slots two states share. 0 if they have used different slots.
uint32_t fk_free_slots_kept(const fk_type *type, const fk_header *from, const fk_header *to);

/// The generation that the slot of a slot map's entry gives out next.
static inline uint32_t fk_next_generation(const fk_type *type, const fk_header *block,
                                          size_t place) {
    return fk_handle_generation(fk_slots_of(type, block).by_place[place]);
}

/// Whether the slots are sound, whatever else the block has.
bool fk_slots_are_sound(const fk_type *type, const fk_header *block);

// These three rewrite the slots, which are sound again once each has been set.

/// Keeps the lowest `kept` free slots, which is none if `end` changes. There is room for `end`.
void fk_free_slots_begin(fk_header *block, uint32_t count, uint32_t end, uint32_t kept);
void fk_set_free_slot(const fk_type *type, fk_header *block, uint32_t depth, fk_handle next);
/// In a pool only the place counts.
void fk_set_used_slot(const fk_type *type, fk_header *block, uint32_t place, fk_handle handle,
                      uint32_t next_generation);

#endif
