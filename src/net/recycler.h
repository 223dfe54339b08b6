// The memory of a server or a client. Freed blocks wait in bins by size, so that a steady game asks
// nothing of the user's allocator, and all that is taken from it counts against one limit.
#ifndef FK_NET_RECYCLER_H
#define FK_NET_RECYCLER_H

#include "base/atomic.h"

#include <firkin/container.h>

#define FK_RECYCLER_SIZES 148

typedef struct fk_bin {
    struct fk_spare_block *spares;
    uint32_t population; ///< In use or spare.
    uint32_t in_use, recent_peak;
    uint32_t recent_frees : 31;
    uint32_t has_grown : 1;
} fk_bin;

typedef struct fk_recycler {
    fk_allocator source;
    size_t limit, held;
    fk_status refusal; ///< Why it last returned NULL.
    uint32_t age;
    /// Recycles something that can be done without, or returns false. It may be NULL.
    bool (*reclaim)(struct fk_recycler *memory);
    bool is_shared; ///< Threads may use it at once, so it takes the lock.
    fk_spin_lock lock;
    fk_bin bins[2 * FK_RECYCLER_SIZES]; ///< For small and for large alignments by turns.
} fk_recycler;

/// Allocates a zeroed object whose first member is its recycler, and which counts against `limit`.
fk_status fk_recycler_create(fk_recycler **memory, size_t size, fk_allocator source, size_t limit);

/// Frees that object. All blocks have been recycled.
void fk_recycler_destroy(fk_recycler *memory, size_t size);

/// Returns bytes that are aligned to 8 and not zeroed, or NULL.
void *fk_recycler_take(fk_recycler *memory, uint64_t size);
void *fk_recycler_take_zeroed(fk_recycler *memory, uint64_t size);

/// Moves the first `used` bytes of a block, which may be NULL, to one of `size`. If that gives
/// NULL, the block stays.
void *fk_recycler_regrow(fk_recycler *memory, void *block, size_t used, uint64_t size);

/// `block` may be NULL, or come from fk_recycler_allocator().
void fk_recycle(fk_recycler *memory, void *block);

fk_allocator fk_recycler_allocator(fk_recycler *memory);

/// Call it once a tick. Now and then it gets headroom for the sizes that are often freed, and gives
/// back spare blocks if many have lain idle.
void fk_recycler_age(fk_recycler *memory);

/// Lists are trimmed once in so many ticks.
#define FK_TRIM_TICKS 64

/// Shrinks a container, which may be zeroed, if it has far more room than entries.
void fk_trim_list(fk_container *container);

/// The cause of a status that came from using the recycler.
static inline fk_status fk_recycler_cause(const fk_recycler *memory, fk_status status) {
    return status == FK_NO_MEMORY && memory->refusal != FK_OK ? memory->refusal : status;
}

#endif
