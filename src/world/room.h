// Lets a world fill up. An array of structs may move only when it gains a row, and a container only
// when it grows, since the game may have pointers into them. So a large array needs a gap for a
// second copy of itself, which a world that is nearly full has not. Two things make up for that:
// the last growth of an array is early, and a call that finds the world full reclaims room. That
// growth takes structs to the far end of the block, so that the free room stays in one piece.
#ifndef FK_WORLD_ROOM_H
#define FK_WORLD_ROOM_H

#include "world/compact.h"

/// What an entity takes of its entity table and its births.
#define FK_ENTITY_SIZE 28

/// Each grows arrays that cannot hold `needed`. Once the world is about 40% full, large ones take
/// what they will need in the full world, if all goes on growing in proportion. After a reclaim
/// they take what fits, and may move the world's own chunks.
fk_status fk_grow_storage(fk_world *world, uint32_t index, size_t needed);
fk_status fk_grow_entity_table(fk_world *world, bool is_local, size_t needed);

/// These save a second copy by moving what lies after the arrays, where they can.
fk_status fk_widen_storage(fk_world *world, uint32_t index, size_t capacity, fk_movable movable);
fk_status fk_widen_entity_table(fk_world *world, bool is_local, const fk_header *planned,
                                fk_movable movable);

/// The bit of the preamble's `reserved` for a storage. Index 0 is for the entity tables.
static inline uint64_t fk_reserved_bit(uint32_t index) {
    return (uint64_t)1 << (index ? 1 + (index - 1) % 63 : 0);
}

typedef fk_status (*fk_attempt)(fk_world *world, void *context);

/// For an attempt that has given FK_FULL, and that has no edits reserved. This takes back the spare
/// rows that the game has not reserved, moves the chunks together, and attempts it again. That
/// takes linear time, so it is done only a few times until the world's size changes.
///
/// `size` is a rough count of the bytes that are asked for, or 0 for one row or entity. Each order
/// of magnitude has its own few times, so that a request which is too large shuts out no other.
fk_status fk_reclaim_and_retry(fk_world *world, fk_movable movable, uint64_t size,
                               fk_attempt attempt, void *context);

/// The attempt, and then that.
static inline fk_status fk_attempt_with_reclaim(fk_world *world, fk_movable movable, uint64_t size,
                                                fk_attempt attempt, void *context) {
    const fk_status status = attempt(world, context);
    return status == FK_FULL ? fk_reclaim_and_retry(world, movable, size, attempt, context)
                             : status;
}

/// Each makes room for one more, and reclaims room if it must.
fk_status fk_room_for_entity(fk_world *world, bool is_local);
fk_status fk_room_for_row(fk_world *world, uint32_t index, fk_entity entity);

/// For the game's containers: fk_world_allocator(), which reclaims room if it must.
fk_allocator fk_reclaiming_allocator(fk_world *world);

#endif
