#include "base/lease.h"

#include <firkin/assertion.h>
#include <firkin/detail/bits.h>

fk_lease fk_lease_of(fk_allocator allocator, const void *block, size_t size) {
    if (allocator.resize != fk_arena_allocator(NULL).resize) return (fk_lease){0};
    const fk_arena *arena = allocator.context;
    if ((uintptr_t)block - (uintptr_t)arena->base >= arena->size) return (fk_lease){0};
    fk_lease lease = {arena, arena->epoch, arena->epoch, (uintptr_t)block + size};
    for (; lease.outermost->parent; lease.outermost = lease.outermost->parent)
        lease.outermost_epoch = lease.outermost->parent_epoch;
    return lease;
}

void fk_arena_note_release(fk_arena *arena, size_t from) {
    fk_arena_release *releases = arena->releases;
    uint32_t count = arena->release_count;
    while (count > 0 && releases[count - 1].from >= from) count--;
    // Forgetting one can only hide a mistake: the next, which stands in for it, released less.
    if (count == FK_TRACKED_SCOPES) {
        const size_t middle = FK_TRACKED_SCOPES / 2;
        memmove(releases + middle, releases + middle + 1, (--count - middle) * sizeof *releases);
    }
    releases[count] = (fk_arena_release){arena->epoch++, from};
    arena->release_count = count + 1;
}

static bool has_released(const fk_arena *arena, uint64_t epoch, uintptr_t end) {
    // The arena was freed, and perhaps made again.
    if (arena->epoch < epoch || end - (uintptr_t)arena->base > arena->size) return true;
    if (arena->epoch == epoch) return false;
    const fk_arena_release *lowest = arena->releases;
    while (lowest->epoch < epoch) lowest++;
    FK_ASSERT(lowest < arena->releases + arena->release_count,
              "the latest release is never forgotten");
    return (uintptr_t)arena->base + lowest->from < end;
}

bool fk_arena_lost_its_bytes(const fk_arena *arena) {
    for (; arena->parent; arena = arena->parent)
        if (has_released(arena->parent, arena->parent_epoch, (uintptr_t)arena->base + arena->size))
            return true;
    return false;
}

bool fk_lease_has_ended(const fk_lease *lease, fk_allocator allocator) {
    // First, since a nested fk_arena may itself have been released.
    if (has_released(lease->outermost, lease->outermost_epoch, lease->end)) return true;
    const fk_arena *arena = allocator.context;
    return arena != lease->outermost &&
           (has_released(arena, lease->epoch, lease->end) || fk_arena_lost_its_bytes(arena));
}
