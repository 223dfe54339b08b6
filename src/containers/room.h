// Lets a long operation get all the room that it needs in one step, after which nothing fails.
#ifndef FK_CONTAINERS_ROOM_H
#define FK_CONTAINERS_ROOM_H

#include "containers/kind.h"

/// What a container is to hold. Each kind ignores what it does not have.
typedef struct fk_room {
    uint64_t entries;
    uint64_t slots; ///< In use or free, in a slot map or a pool.
    uint64_t bytes; ///< In an interner or an any map.
} fk_room;

/// What an entry, in its erased form, counts against `bytes`.
uint64_t fk_entry_weight(const fk_type *type, const void *key, const void *value);

/// Grows in amortised steps. FK_TOO_LARGE if that takes a block of more than `limit` bytes.
fk_status fk_container_make_room(fk_container *container, fk_room room, uint64_t limit);

/// Initialises an empty container with that room, whose block fk_container_overwrite() can give to
/// `target`. It fails, as that would, if `target` cannot have the room.
fk_status fk_container_stage(fk_container *staged, fk_allocator allocator,
                             const fk_container *target, fk_room room, uint64_t limit);

/// Takes on the state of a staged container, or of another perfect map, and keeps its own capacity
/// if that is enough.
fk_status fk_container_overwrite(fk_container *target, const fk_container *staged, uint64_t limit);

/// Whether a copy through a payload would be several times smaller.
bool fk_block_is_sparse(const fk_type *type, const fk_header *block);

#endif
