// The parts of a block that are in use. In an entry store, spare room is often most of the
// rest, so work that is repeated in each tick leaves it out. Nothing reads a byte outside these
// parts before writing it, except to copy the whole block.
#ifndef FK_CONTAINERS_USED_BYTES_H
#define FK_CONTAINERS_USED_BYTES_H

#include "containers/kind.h"

/// Offsets in a block.
typedef struct fk_byte_range {
    size_t start, end;
} fk_byte_range;

/// Each has those before it too.
typedef enum fk_use {
    FK_USED_BY_STATE,   ///< All else follows from these.
    FK_USED_BY_LOOKUPS, ///< Enough to find a key, and to compare blocks.
    FK_USED_BY_ANYTHING
} fk_use;

/// Blocks of one type and size have the same number of ranges. The first has all that decides where
/// the others lie.
struct fk_used_bytes {
    fk_use use;
    size_t count;
    fk_byte_range ranges[2 * FK_MAX_COLUMNS + 6];
};

static inline void fk_add_used(fk_used_bytes *used, uint64_t start, uint64_t end) {
    used->ranges[used->count++] = (fk_byte_range){(size_t)start, (size_t)end};
}

/// The block's header is sound.
void fk_list_used_bytes(const fk_type *type, fk_bytes block, fk_use use, fk_used_bytes *used);

size_t fk_used_size(const fk_type *type, fk_bytes block);

/// Whether they are the same but for indexes and spare room. Only the header of `a` has to be
/// sound.
bool fk_state_bytes_same(const fk_type *type, fk_bytes a, fk_bytes b);

void fk_copy_used_bytes(void *copy, const fk_type *type, fk_bytes block, fk_use use);

/// fk_container_clone(), except that the other bytes of the copy are left as they were allocated.
fk_status fk_clone_used_bytes(fk_container *out, const fk_type *type, fk_allocator allocator,
                              fk_bytes block, fk_use use);

#endif
