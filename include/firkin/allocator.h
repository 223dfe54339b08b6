/// @file
/// The one way in which Firkin gets memory.
#ifndef FK_ALLOCATOR_H
#define FK_ALLOCATOR_H

#include <firkin/memory.h>

FK_BEGIN_C

typedef struct fk_allocator {
    /// Like `realloc`. A NULL `block` allocates and a `new_size` of 0 frees. Failure returns NULL
    /// and leaves the block untouched; shrinking never fails. `align` is a power of two, and the
    /// same in every call about one block.
    void *(*resize)(void *context, void *block, size_t old_size, size_t new_size, size_t align);
    void *context;
} fk_allocator;

/// The C library's heap, at any power-of-two alignment.
FK_API fk_allocator fk_heap(void);

/// For borrowed bytes. It never frees, and a container that would have to grow gives FK_FULL.
FK_API fk_allocator fk_no_allocator(void);

/// Returns `size` bytes that are not zeroed, or NULL. They last until fk_deallocate().
static inline void *fk_allocate(fk_allocator allocator, size_t size, size_t align) {
    return allocator.resize(allocator.context, NULL, 0, size, align);
}

/// Takes the size and alignment that the block was allocated with. `block` may be NULL.
static inline void fk_deallocate(fk_allocator allocator, void *block, size_t size, size_t align) {
    if (block) allocator.resize(allocator.context, block, size, 0, align);
}

// Private: when a block was taken from an arena, and where it ends. All 0 for another allocator.
typedef struct fk_lease {
    const struct fk_arena *outermost; // Not the allocator's own, if that one is nested.
    uint64_t outermost_epoch, epoch;
    uintptr_t end;
} fk_lease;

// Private: whether the arena of `allocator` has released any of the block since the lease began.
FK_API FK_PURE bool fk_lease_has_ended(const fk_lease *lease, fk_allocator allocator);

FK_END_C

#endif
