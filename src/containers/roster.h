// What decides the future handles of a slot map and the future indices of a pool, in one form.
// Every slot that was ever used either has an entry or is a vacancy.
#ifndef FK_CONTAINERS_ROSTER_H
#define FK_CONTAINERS_ROSTER_H

#include "containers/kind.h"

#include <firkin/detail/slot_map_core.h>

static inline uint32_t fk_vacancy_count(const fk_header *block) {
    return block->slot_counts.end - block->count;
}

/// The handle that a free slot gives out next, whose generation is 0 if it is retired or a pool's.
/// The highest `depth` is reused first.
fk_handle fk_vacancy_at(const fk_type *type, const fk_header *block, uint32_t depth);

/// The generation that the slot of a slot map's entry gives out next.
static inline uint32_t fk_next_generation(const fk_type *type, const fk_header *block,
                                          size_t place) {
    return fk_handle_generation(fk_slots_of(type, block).roster[place]);
}

// These three rewrite a roster, which is sound again once every slot has its seat.

/// Keeps the lowest `kept` vacancies, which is none if `end` changes. There is room for `end`.
void fk_roster_begin(fk_header *block, uint32_t count, uint32_t end, uint32_t kept);
void fk_roster_seat_vacancy(const fk_type *type, fk_header *block, uint32_t depth, fk_handle next);
/// In a pool only the place counts.
void fk_roster_seat_entry(const fk_type *type, fk_header *block, uint32_t place, fk_handle handle,
                          uint32_t next_generation);

#endif
