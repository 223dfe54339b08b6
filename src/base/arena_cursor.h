// How far an arena is used and committed.
#ifndef FK_BASE_ARENA_CURSOR_H
#define FK_BASE_ARENA_CURSOR_H

#include "base/poison.h"

#include <firkin/arena.h>
#include <firkin/assertion.h>
#include <firkin/detail/bits.h>

static inline size_t fk_arena_used_of(const fk_arena *arena) {
    return (size_t)(arena->cursor - (uintptr_t)arena->base);
}

static inline size_t fk_arena_peak_of(const fk_arena *arena) {
    return fk_max_size(arena->peak, fk_arena_used_of(arena));
}

static inline void fk_arena_move_cursor(fk_arena *arena, size_t used) {
    FK_ASSERT(used <= arena->size, "the cursor stays in the arena");
    arena->peak = fk_arena_peak_of(arena);
    arena->cursor = (uintptr_t)arena->base + used;
}

static inline void fk_arena_set_committed(fk_arena *arena, size_t committed) {
    arena->committed = committed;
    arena->limit =
        fk_is_poisoning() ? 0 : (uintptr_t)arena->base + fk_min_size(committed, arena->size);
}

#endif
